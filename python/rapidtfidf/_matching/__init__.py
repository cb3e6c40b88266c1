"""Fuzzy joins and de-duplication."""
