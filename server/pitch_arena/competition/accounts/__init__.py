"""Who the entrants are, and how they prove it."""
