"""Loading the weights that the scripts in training/ have fitted."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from pitch_bots.master.rollout_policy import PolicyBySeat, RolloutPolicy
from pitch_sdk import Rules
from pitch_sdk.batch.actions import Array

ROLLOUT_FILE = Path(__file__).with_name("rollout_weights.npz")
IMITATION_FILE = Path(__file__).with_name("imitation_weights.npz")
NETWORK_FILE = Path(__file__).with_name("network_weights.npz")


def has_networks(rules: Rules) -> bool:
    return rules == Rules(max_hands=rules.max_hands)


def policy_name(rules: Rules) -> str:
    size = "two" if rules.players == 2 else "few" if rules.players <= 4 else "many"
    table = "teams" if rules.teams else size
    return f"policy {table} {'any time' if rules.trump_any_time else 'follow'}"


def odds_name(rules: Rules) -> str:
    return f"odds {rules.sides} {'bid out' if rules.going_out == 'bid_out' else 'race'}"


@lru_cache
def rollout_policy_for(rules: Rules) -> RolloutPolicy:
    return RolloutPolicy(_load(ROLLOUT_FILE, policy_name(rules)))


@lru_cache
def odds_for(rules: Rules) -> Array:
    """Each side's odds of winning, by the scores."""
    return np.asarray(np.exp(_load(ROLLOUT_FILE, odds_name(rules))))


@lru_cache
def styles_for(rules: Rules) -> PolicyBySeat:
    """The known styles of play: the rollout policy and, under the default rules, an imitation of steady."""
    styles = [_load(ROLLOUT_FILE, policy_name(rules))]
    if has_networks(rules):
        styles.append(_load(IMITATION_FILE, "policy"))
    return PolicyBySeat(*styles)


def _load(file: Path, name: str) -> Array:
    with np.load(file) as fitted:
        return np.asarray(fitted[name])


@lru_cache
def network_weights() -> dict[str, dict[str, Array]]:
    networks: dict[str, dict[str, Array]] = {}
    with np.load(NETWORK_FILE) as fitted:
        for key, values in fitted.items():
            network, part = key.split("/")
            networks.setdefault(network, {})[part] = values.astype(np.float32)
    return networks
