"""The program that plays a `Bot` over the wire. Authors never import it, and it is not public."""
