"""The house bots, written on the public SDK alone."""
