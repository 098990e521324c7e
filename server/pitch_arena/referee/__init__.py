"""Tables, clocks and forfeits, and the service that bots dial."""
