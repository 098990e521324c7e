"""The strongest house bot. docs/house-bots.md describes its search."""

from pitch_bots.master.bot import Master

__all__ = ["Master"]
