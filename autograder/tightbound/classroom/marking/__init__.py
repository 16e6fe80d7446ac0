"""The marking page: a small local web server over a graded class and its sheets."""
