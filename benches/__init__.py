"""The benchmark: rapidtfidf against other libraries. README.md describes the method."""
