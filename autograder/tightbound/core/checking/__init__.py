"""Runs a question's checks, and compares values."""
