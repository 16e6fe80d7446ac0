"""Who it is from: class lists, and the matching of work to students."""
