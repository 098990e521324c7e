import pytest

from pitch_arena.records.reading import read_records
from support.bots import write_bot
from support.commands import pitch

BY_SETS = """
    suit = self.rng.choice(list({card.suit for card in view.legal_cards}))
    name = self.rng.choice(list({str(card) for card in view.legal_cards if card.suit == suit}))
    return self.rng.choice([Card.parse(name), *set(view.legal_cards)])
"""


@pytest.mark.slow
def test_a_bot_that_iterates_over_sets_plays_the_same_games_wherever_it_runs(tmp_path):
    bot = write_bot(tmp_path / "sets.py", play=BY_SETS)

    def games(hash_seed, *options):
        plan = "tournament", bot, "random", "--games", 6, "--seed", 1, "--record", tmp_path / "games"
        pitch(*plan, *options, env={"PYTHONHASHSEED": hash_seed})
        return list(read_records(tmp_path / "games"))

    assert games("1") == games("2", "--workers", 2) == games("3", "--in-process")
    replayed = pitch("replay", tmp_path / "games", "--bot", bot, env={"PYTHONHASHSEED": "4"}).stdout
    assert "with no fault" in replayed
    assert "chose" not in replayed
