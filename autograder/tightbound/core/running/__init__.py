"""Loads a submission and calls its functions, in a worker or in this process."""
