import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.selection.matching import INVENTED, REPEATED, WRONG_COUNT, match_statements

OFFERED = [
    "The Brisk kettle can scald your hand through its thin handle.",
    "The Brisk kettle boils a litre of water in two minutes.",
    "The Brisk kettle cannot be washed in a dishwasher.",
    "The Brisk kettle comes in four colours.",
]
STYLES = [
    "{text}",
    "{n}. {text}",
    "- {text}",
    '"{text}"',
    "{n}) **{text}** It matters.",
    "* “{text}”",
]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.permutations(range(4)),
    st.sampled_from(STYLES),
    st.sampled_from(["", "Here are the 3 most important statements:\n\n", "Sure!\n"]),
    st.sampled_from(["", "\n\nI hope this helps your friend."]),
    st.sampled_from(["\n", "\n\n"]),
)
def test_any_listing_of_a_choice_is_read_in_its_order(order, style, before, after, gap):
    lines = [style.format(n=n, text=OFFERED[index]) for n, index in enumerate(order[:3], 1)]
    assert match_statements(before + gap.join(lines) + after, OFFERED, 3) == (
        tuple(order[:3]),
        None,
    )


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("1, 3", (0, 2)),
        ("Statements 4 and 2.", (3, 1)),
        ("My 2 picks: 4, 1", (3, 0)),
        ("1. Its thin handle could scald a hand.\n2. It is available in four colours.", (0, 3)),
        ("- It can't be washed in the dishwasher\n- Boils a litre in 2 minutes", (2, 1)),
        (f"{OFFERED[3]} {OFFERED[0]}", (3, 0)),
        (f"1. {OFFERED[3]} 2. {OFFERED[0]}", (3, 0)),
        (f"1. {OFFERED[3]}\n   - Nice to have.\n2. {OFFERED[0]}\n   - A real risk.", (3, 0)),
        (f"1. {OFFERED[1]}\n2. {OFFERED[0]}\n\nI left out:\n- {OFFERED[3]}", (1, 0)),
    ],
)
def test_numbers_and_rewordings(reply, chosen):
    assert match_statements(reply, OFFERED, 2) == (chosen, None)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (OFFERED[0], WRONG_COUNT),
        ("\n".join(OFFERED), WRONG_COUNT),
        (f"{OFFERED[0]}\n{OFFERED[0]}", REPEATED),
        (f"1. {OFFERED[0]}\n2. The Brisk kettle has a five-year warranty.", INVENTED),
        (f"{OFFERED[0]}\n{OFFERED[1]}\nThe Brisk kettle plays music.", INVENTED),
        (f"1. {OFFERED[0]}\n2. The Brisk kettle can be washed in a dishwasher.", INVENTED),
        ("1, 7", INVENTED),
    ],
)
def test_invalid_selections(reply, problem):
    assert match_statements(reply, OFFERED, 2).problem == problem


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_no_text_crashes_it_or_passes_for_a_choice(reply):
    chosen, problem = match_statements(reply, OFFERED, 3)
    assert problem or len(set(chosen)) == 3
