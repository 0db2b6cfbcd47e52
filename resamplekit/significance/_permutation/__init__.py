"""The permutation test."""
