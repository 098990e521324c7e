"""The fitted tables. benchmarks/fit_master.py writes weights.npz, and benchmarks/sparring.py club.npz."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from pitch_bots.master.bits import Array
from pitch_bots.master.policy import Company, Policy
from pitch_sdk import Rules

WEIGHTS = Path(__file__).with_name("weights.npz")
CLUB = WEIGHTS.with_name("club.npz")


def has_practised(rules: Rules) -> bool:
    return rules == Rules(max_hands=rules.max_hands)


def policy_name(rules: Rules) -> str:
    table = (
        "teams" if rules.teams else "two" if rules.players == 2 else "few" if rules.players <= 4 else "many"
    )
    return f"policy {table} {'any time' if rules.trump_any_time else 'follow'}"


def odds_name(rules: Rules) -> str:
    return f"odds {rules.sides} {'bid out' if rules.going_out == 'bid_out' else 'race'}"


@lru_cache
def knowledge_for(rules: Rules) -> tuple[Policy, Array]:
    """The rollout policy, and each side's odds of winning by the scores."""
    with np.load(WEIGHTS) as fitted:
        return Policy(fitted[policy_name(rules)]), np.exp(fitted[odds_name(rules)])


@lru_cache
def company_for(rules: Rules) -> Company:
    """The styles of card play that are known: the rollout policy's and, if practised, a club player's."""
    with np.load(WEIGHTS) as fitted, np.load(CLUB) as club:
        return Company(fitted[policy_name(rules)], *[club["policy"]] * has_practised(rules))
