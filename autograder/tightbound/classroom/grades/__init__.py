"""What the work earns: stored results, lateness, changes and copies."""
