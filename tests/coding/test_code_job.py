from hypothesis import given, settings
from hypothesis import strategies as st

from retold.workflow.jobs.code import table_of

TEXTS = st.text(st.characters(codec="utf-8"), min_size=1) | st.sampled_from(
    ["NA", "null", "2020-01-01", "1", " ", 'a,"b"\r\n\nc\r']
)
ROWS = st.tuples(TEXTS | st.none(), st.floats(0, 1) | st.none(), st.booleans() | st.none())


@settings(derandomize=True, deadline=None)
@given(st.lists(ROWS))
def test_codes_reach_their_table_unchanged(rows):
    names = ("evidence", "score", "present")
    columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    assert table_of(columns).to_pydict() == columns


def test_a_large_batch_and_a_long_sentence_are_kept_whole():
    columns = {"chain": list(range(50_000)), "evidence": ["long\n" * 10**6] + ["é" * 99] * 49_999}
    assert table_of(columns).to_pydict() == columns
