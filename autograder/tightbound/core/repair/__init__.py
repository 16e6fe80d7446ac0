"""Finds the faulty line: by small edits that mend the student's code, and by its values."""
