"""One module a revision, named `NNNN_what.py` after its number."""
