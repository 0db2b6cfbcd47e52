"""The wild bootstrap-t test of a least-squares fit."""
