"""Erasing an avatar, and taking their key and names out of what others keep."""
