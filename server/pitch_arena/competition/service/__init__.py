"""The server that entrants reach: its gRPC services, and what they refuse."""
