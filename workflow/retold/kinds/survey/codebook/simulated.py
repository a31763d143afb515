"""A simulated model's open answers, and a simulated coder that misses the indirect ones.

A reply names its true code, so that a person can check the coder. The coder sees only the reply.
It is uneven between conditions if one of them has more indirect replies, as a real coder may be.
"""

import random
import re
from collections.abc import Sequence

TRUE_CODE = re.compile(r"(plainly fits|only hints at) the code “(.+)”")


def simulated_reply(label: str, indirect: float, rng: random.Random) -> str:
    """`indirect` is the chance that it only hints at its code."""
    how = "only hints at" if rng.random() < indirect else "plainly fits"
    return f"Simulated answer {rng.randrange(10**9)} {how} the code “{label}”."


def simulated_code(text: str, labels: Sequence[str], errors: float, rng: random.Random) -> str:
    """A hint is taken for the first code. `errors` is the chance of any wrong code."""
    if found := TRUE_CODE.search(text):
        label = found[2] if found[1] == "plainly fits" and found[2] in labels else labels[0]
    else:
        named = (it for it in labels if re.search(rf"\b{re.escape(it)}\b", text))
        label = next(named, labels[-1])
    return rng.choice([it for it in labels if it != label]) if rng.random() < errors else label
