"""Starts Python bots quickly, by forking a process that has loaded the SDK and gRPC already.

That process holds nothing of the arena's or of any bot's. Sandboxed bots never come from it.
"""
