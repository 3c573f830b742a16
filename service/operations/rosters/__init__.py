"""A realm's list of characters: searching it, publishing it, and loading it from a file."""
