"""A fitted pipeline as plain data, which the engine runs from text to label."""
