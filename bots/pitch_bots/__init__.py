"""The house bots, written on the SDK alone."""
