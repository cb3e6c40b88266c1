"""Model files: their layout, and the checks on what they hold. See docs/model-files.md."""
