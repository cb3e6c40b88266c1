"""The side-by-side benchmark. README.md, in this folder, describes its method."""
