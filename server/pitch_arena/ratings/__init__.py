"""Standings by TrueSkill, settled over all the games at once."""
