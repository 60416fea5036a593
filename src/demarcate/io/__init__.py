"""One reader a format, and the writers."""
