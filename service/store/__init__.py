"""Every Redis key, read and write. Nothing outside this package talks to Redis."""
