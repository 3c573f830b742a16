"""A rulebook told to players in sentences and tables, with none of its TOML."""
