"""The Long March: a game master's missions, with infantry, tanks, guns and planes."""
