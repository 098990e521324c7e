"""A bot's way into a competition: taking it in, checking it, and keeping its code and logs."""
