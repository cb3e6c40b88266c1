"""From parameters to an `Analysis`, and from what users pass to documents."""
