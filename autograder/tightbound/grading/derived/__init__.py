"""The checks that the kit writes itself, so that a question can stand in one place."""
