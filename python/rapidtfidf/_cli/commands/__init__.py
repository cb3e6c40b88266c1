"""One module for each command: options in, a call of the library, and rows or a file out."""
