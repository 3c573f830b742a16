"""What staff take in-world to build HUDs from."""
