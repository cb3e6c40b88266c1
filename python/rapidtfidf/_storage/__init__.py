"""Model files: their layout, and the checks on what they hold. See docs/file-format.md."""
