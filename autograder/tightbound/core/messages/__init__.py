"""What crosses between a check and student code: plain data, and handles to what stays behind."""
