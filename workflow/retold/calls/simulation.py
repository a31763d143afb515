"""What the kinds' simulated replies share."""

import math
import random
from functools import lru_cache

from retold.calls.records import Call


def chance(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def lasting_deviate(call: Call, *subject: object) -> float:
    """A standard normal that is the same whenever this subject comes up in the study."""
    return _deviate(repr((call.request.settings["seed"], *subject)))


@lru_cache(maxsize=4096)
def _deviate(seed: str) -> float:
    return random.Random(seed).gauss()
