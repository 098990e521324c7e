"""Keeping a competition's games going: the ladder while it is open, then the final."""
