"""The parts of the offline coder that need no model."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.coders.offline import identity
from retold.kinds.chain.coders.offline.signals import ENTAILMENT, TRACING, WORDING
from retold.kinds.chain.coders.offline.weights import shipped_weights
from retold.kinds.chain.coding.notation import spell_out
from retold.text.passages import best_nearby, windows

seeded = settings(derandomize=True, database=None, deadline=None)
BY_ID = {"1": "BUY; OLA; RYE-LOAF", "2": "HUNGRY, OLA", "3": "BECAUSE, 1, 2"}


@pytest.mark.parametrize(
    ("written", "spelt"),
    [
        ("BUY; OLA; RYE-LOAF", "ola buy rye loaf"),
        ("BECAUSE, 1, 2", "ola buy rye loaf because ola hungry"),
        ("SAY, BAKER, 2", "baker say ola hungry"),
        ("AGE, OLA, 40", "ola age 40"),
        ("Ola, the rower, sang", "Ola, the rower, sang"),
        ("STOP, THIEF!", "STOP, THIEF!"),
    ],
)
def test_notation_is_spelt_out(written, spelt):
    assert spell_out(written, BY_ID).text == spelt


@seeded
@given(st.lists(st.text("AB012;,- ", max_size=12), min_size=3, max_size=3))
def test_any_notation_keeps_its_letters_even_with_circular_references(claims):
    by_id = {str(number): text for number, text in enumerate(claims)}
    for text in claims:
        assert set(text) & set("AB") <= set(spell_out(text, by_id).text.upper())


@seeded
@given(st.lists(st.integers(1, 120), max_size=60))
def test_windows_hold_every_piece_and_every_neighbouring_pair(lengths):
    pieces = [f"w{index} " * length for index, length in enumerate(lengths)]
    found = list(windows(pieces))
    for index in range(len(pieces)):
        assert any(set(pieces[index : index + 2]) <= set(window) for window in found)
    assert all(len(" ".join(window).split()) <= 850 for window in found)


@seeded
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 4)), min_size=1, max_size=20))
def test_best_nearby_matches_its_definition(cells):
    values, position = np.array([c[0] for c in cells]), np.cumsum([c[1] for c in cells])
    expected = (values * np.exp(-np.abs(position[:, None] - position) / 5)).max(1)
    assert best_nearby(values, position, 5) == pytest.approx(expected, abs=1e-6)


def test_shipped_weights_hold_only_signals_and_never_count_one_against_a_claim():
    weights = shipped_weights()
    for cascade, more in ((weights.with_story, TRACING), (weights.without_story, ())):
        assert set(cascade.screen.slopes) == {*WORDING, *more}
        assert set(cascade.final.slopes) == {*cascade.screen.slopes, *ENTAILMENT}
        assert min(*cascade.screen.slopes.values(), *cascade.final.slopes.values()) >= 0
    assert weights.format == 3


def test_identity_follows_the_weights(tmp_path, monkeypatch):
    before = identity.identity()
    changed = tmp_path / "weights.json"
    changed.write_bytes(identity.WEIGHTS_FILE.read_bytes().replace(b"1", b"2"))
    monkeypatch.setattr(identity, "WEIGHTS_FILE", changed)
    assert [key for key, value in identity.identity().items() if value != before[key]] == [
        "weights"
    ]


def test_importing_the_coder_loads_no_heavy_library():
    script = "import sys, retold.kinds.chain.coders.offline.coder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"tokenizers", "scipy"} & set(loaded)
