"""Batches on other processes and other machines. Only the coordinator knows the store or the key."""
