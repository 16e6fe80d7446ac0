"""What students run in a release: the checks, in a terminal or a notebook, and packing."""
