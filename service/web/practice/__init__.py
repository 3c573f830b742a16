"""The practice table: virtual HUDs that go through the same dispatch as real ones."""
