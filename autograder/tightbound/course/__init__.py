"""A course's files, settings and late policy."""
