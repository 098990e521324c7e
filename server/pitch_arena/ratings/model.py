"""The rating model, which is the `trueskill` package's."""

import warnings

import numpy as np
from numpy.typing import NDArray

# One of its docstrings has an invalid escape, of which Python warns whenever it compiles the package.
with warnings.catch_warnings(action="ignore"):
    from trueskill import Rating, TrueSkill

__all__ = ["MODEL", "Floats", "Rating", "TrueSkill", "win_corrections"]

Floats = NDArray[np.float64]

MODEL = TrueSkill(tau=0, draw_probability=0)
"""A bot's skill does not change, and a game that nobody won is not rated."""

# In standard deviations. `w_win` raises beyond about 38 either way, and above 10 a win changes nothing.
_LEADS = np.linspace(-30, 10, 4001)
# The package takes one number at a time. Logarithms keep the tiny values of likely wins accurate.
_LOG_V = np.log([MODEL.v_win(lead, draw_margin=0) for lead in _LEADS.tolist()])
_LOG_W = np.log([MODEL.w_win(lead, draw_margin=0) for lead in _LEADS.tolist()])


def win_corrections(leads: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's v and w, for winners who were expected to lead by this many standard deviations."""
    v = np.exp(np.interp(leads, _LEADS, _LOG_V))
    w = np.exp(np.interp(leads, _LEADS, _LOG_W))
    below_table = np.maximum(_LEADS[0] - leads, 0)  # there, v is a straight line
    return v + below_table, w
