"""The toolkit that a game is written with. It knows no game, and no way in."""
