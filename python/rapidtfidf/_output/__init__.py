"""Rows as users get them: scipy matrices, pandas tables and keywords."""
