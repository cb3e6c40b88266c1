"""Turns parameters into an `Analysis`: the stages that run in Python, and those in the engine."""
