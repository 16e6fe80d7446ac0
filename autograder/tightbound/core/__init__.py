"""What the grader and the students' own checks share. It needs only NumPy, SciPy and pytest."""
