"""Game records: reading, writing and verifying them."""
