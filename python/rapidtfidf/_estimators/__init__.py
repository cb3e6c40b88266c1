"""The six classes. Each holds parameters and one model, and speaks scikit-learn's protocol."""
