"""Read-only pages: competitions, standings, bots and games."""
