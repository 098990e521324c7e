"""Hosted competitions: accounts, submissions, the scheduling loop and the Arena service."""
