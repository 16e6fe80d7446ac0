"""What staff enter: the marks sheets and the sheet of overrides."""
