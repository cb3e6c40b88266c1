"""From parameters to an `Analysis`: the stages that run in Python, and those in the engine."""
