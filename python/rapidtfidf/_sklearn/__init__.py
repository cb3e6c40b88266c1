"""Reads and rebuilds scikit-learn's models."""
