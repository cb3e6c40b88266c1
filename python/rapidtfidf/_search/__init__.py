"""Exact search and matching: an index of documents, and the nearest rows of two matrices."""
