"""Runs a command in a Linux container, for machines that have no sandbox of their own."""
