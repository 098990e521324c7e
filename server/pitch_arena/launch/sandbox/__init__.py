"""Runs a submitted bot where it can harm nobody, on bubblewrap."""
