"""Runs a submission's top level as Python would at home. In grading, this is inside a worker."""
