"""Reads the user's files into batches of records. What could be misread is refused."""
