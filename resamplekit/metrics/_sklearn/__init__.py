"""scikit-learn's own metrics, run on our kernels."""
