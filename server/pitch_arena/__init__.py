"""The Pitch Arena referee, tournaments and command line."""
