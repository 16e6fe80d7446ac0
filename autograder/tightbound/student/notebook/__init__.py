"""The notebook, which needs no file beside it: its checks, written answers and upload."""
