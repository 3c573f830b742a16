"""A realm's own rulebook as a system like any other: its commands, menus, words and sheet."""
