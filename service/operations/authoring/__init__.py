"""The systems that a realm writes for itself, as rulebooks."""
