"""The side-by-side benchmark. docs/performance.md describes its method."""
