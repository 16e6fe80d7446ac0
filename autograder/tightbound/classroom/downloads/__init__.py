"""What came in: a platform's download, read into attempts."""
