"""Chooses, reads and parses the work that was handed in. Nothing here runs it."""
