"""A realm's changes to the settings of a system."""
