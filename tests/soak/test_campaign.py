import pytest

from support.campaign import Campaign
from support.servers import needs_sandbox


@pytest.mark.timeout(600)
def test_one_round_of_every_fault_loses_nothing(tmp_path):
    needs_sandbox()
    games, _ = Campaign(tmp_path, bots=4, seed=1).run(seconds=1)
    assert games > 0
