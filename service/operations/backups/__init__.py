"""Taking a backup, checking one, restoring it, and taking a restore back."""
