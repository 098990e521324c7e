from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pitch_sdk.bot import NotAMove
from pitch_sdk.bridge.lines import read_answer, read_bid, read_card, read_plain_answers
from pitch_sdk.cards import DECK

spaces = st.text(" \t", min_size=1, max_size=3)
pieces = st.sampled_from(
    [b"move", b" ", b"17", b"-", b"0", b"10", b"JS", b"\r", b"\0", b"\xff", "٣".encode()]
)
any_bytes = st.binary() | st.lists(pieces | st.binary(max_size=3), max_size=8).map(b"".join)


@given(
    st.integers(1, 2**53),
    st.sampled_from(DECK),
    st.sampled_from(
        [str, str.lower, lambda name: name.replace("T", "10"), lambda name: name.replace("H", "♥")]
    ),
    st.sampled_from(["move", "MOVE", " move", "\ufeffmove"]),
    spaces,
    st.sampled_from(["\n", "\r\n", " \n"]),
)
def test_a_card_is_read_however_it_is_spelt_and_spaced(turn, card, spell, start, gap, end):
    read_turn, word = read_answer(f"{start}{gap}{turn}{gap}{spell(str(card))}{end}".encode())
    assert (read_turn, read_card(word)) == (turn, card.code)


@given(any_bytes)
def test_any_line_is_an_answer_of_three_words_or_is_not_one(line):
    if answer := read_answer(line):
        first, turn, word = line.removeprefix(b"\xef\xbb\xbf").split()
        assert (first.lower(), int(turn), word) == (b"move", *answer)


@given(any_bytes.filter(lambda word: word.split() == [word]))
def test_any_word_is_a_move_that_fits_the_wire_or_is_refused_in_words(word):
    assert read_answer(b"move 17 " + word + b"\n") == (17, word)
    with suppress(NotAMove):
        assert abs(read_bid(word)) < 2**31
    with suppress(NotAMove):
        assert 0 <= read_card(word) < 52


@pytest.mark.parametrize("line", [b"move JS", b"JS", b"best move 17 JS", b"move 17 JS or AS", b"move -1 JS"])
def test_a_line_that_only_looks_like_an_answer_is_not_one(line):
    assert read_answer(line + b"\n") is None


def test_a_bid_is_a_number_or_pass_and_never_a_card():
    assert [read_bid(word) for word in (b"0", b"pass", b"PASS", b"4")] == [0, 0, 0, 4]
    for read, word in (read_bid, b"JS"), (read_bid, b"2.5"), (read_bid, b"9" * 30), (read_card, b"3"):
        with pytest.raises(NotAMove, match=f"'{word[:20].decode()}' is not a"):
            read(word)


answers = st.tuples(
    st.sampled_from([b"", b"\n", b"x"]),
    st.sampled_from([b"1", b"2", b"02", b"3"]),
    st.sampled_from([b"0", b"4", b"JS", b"2C", b"js", b"10"]),
    st.sampled_from([b"\n", b"\r\n", b" "]),
)


@given(st.lists(answers, min_size=1, max_size=3))
@example([(b"\n", b"1", b"4", b"\n"), (b"\n", b"2", b"JS", b"\n")])
@example([(b"", b"1", b"JS", b"\n")])
@example([(b"", b"2", b"4", b"\n")])
def test_answers_read_together_mean_what_they_do_one_by_one(parts):
    printed = b"".join(b"%bmove %b %b%b" % each for each in parts)
    if moves := read_plain_answers(printed, [1, 2], [True, False]):
        alone = [read_answer(line) for line in printed.splitlines() if line]
        assert [turn for turn, _ in alone] == [1, 2][: len(moves)]
        assert moves == [read(word) for read, (_, word) in zip((read_bid, read_card), alone, strict=False)]


def test_a_starters_answers_are_read_together():
    assert read_plain_answers(b"\nmove 7 4\n\nmove 8 2C\n", [7, 8, 9], [True, False, False]) == [4, 0]
