"""The staff console. It calls the same operations as the admin API."""
