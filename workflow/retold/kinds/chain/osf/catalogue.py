"""What the 2023 archive holds, and what its authors called things."""

import re
from difflib import get_close_matches
from itertools import product
from typing import NamedTuple

from retold.reading.problems import refuse
from retold.reading.values import as_name

CHAINS = 5
STEPS = 3
SELECTION_STEPS = 5
STATEMENT_TAGS = ("threat",) * 2 + ("negative",) * 2 + ("neutral",) * 4


class Material(NamedTuple):
    name: str
    # Matches the names of its files, once they are in lower case with only letters and digits.
    files: str
    # Matches the line of the preregistration after which its text stands.
    heading: str
    # For a selection task: a word from each threatening statement, then each negative one.
    cues: tuple[str, ...] = ()
    # Whether each tag is one passage, which is kept or lost as a whole.
    passages: bool = False


MATERIALS = (
    Material("kashima", "study1|kashima|stereotype", r"Source: Kashima"),
    Material("bebbington", "study2|bebbington|negativity", r"Source: Bebbington"),
    Material("mesoudi", "study3|mesoudi|^social", r"Source: Mesoudi", passages=True),
    Material("lancer", "lancer", r"1\. Running", ("ankles", "sole", "smell", "white")),
    Material("flash", "flash", r"2\. One-Step", ("scalp", "allergic", "fade", "returned")),
    Material("nutane", "nutane", r"3\. Topical", ("burn", "dizziness", "greasy", "smell")),
    Material("muki", "muki", r"1\. .Muki"),
    Material("takatoro", "taka", r"2\. .Taka"),
)

STEREOTYPE_TAGS = {
    "".join(word[0] for word in words): "_".join(words)
    for words in product(("plot", "background"), ("male", "female"), ("consistent", "inconsistent"))
}
TAGS = {
    **STEREOTYPE_TAGS,
    **{tag: tag for tag in ("negative", "positive", "ambiguous", "threat", "neutral", "social")},
    **{tag: tag for tag in ("survival", "moral", "rational")},
    "goss": "gossip",
    "ind": "individual",
    "phys": "physical",
    "social_basic": "social",
    "social_gossip": "gossip",
    "emo_neg": "negative",
    "emo_posi": "positive",
    "ci_b": "counterintuitive_biological",
    "ci_p": "counterintuitive_physical",
    "ci_m": "counterintuitive_mental",
}


def tag_named(written: str) -> str:
    """The tag behind one of the archive's spellings, such as CI_B1 or AMBIGOUS:."""
    name = re.sub(r"[\d:]+$", "", as_name(written))
    # Short codes differ by one letter, so only whole words may be misspelt.
    spelt = [name] if name in TAGS or len(name) < 7 else get_close_matches(name, TAGS, 1, 0.85)
    if not spelt or spelt[0] not in TAGS:
        raise refuse(f"The tag {written[:40]!r} is not one of the 2023 study's.", "Correct it.")
    return TAGS[spelt[0]]


def letters(text: str) -> str:
    """What is left to compare when case, spaces and punctuation differ."""
    return re.sub(r"[\W_]+", "", text.lower())
