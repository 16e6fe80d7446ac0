"""What goes out: pages, tables and the files to upload to a platform."""
