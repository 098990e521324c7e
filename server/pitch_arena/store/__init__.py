"""Where competitions and their games are kept: SQLite by default, or PostgreSQL."""
