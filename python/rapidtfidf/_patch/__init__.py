"""Speeds up scikit-learn's own four classes in place."""
