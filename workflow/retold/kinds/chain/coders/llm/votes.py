"""From each model's answer to one code, and the chance that a person would agree."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from retold.kinds.chain.coding.chances import chance, log_odds
from retold.kinds.chain.coding.records import Claim, Code

MISSING = Code(None)
# The log odds that a person codes a claim as present: for each unit of a vote's margin, and for a
# vote that is split, since models say "present" too readily. See benchmarks/coder/calibration.py.
VOTE_SLOPE, SPLIT_VOTE = 2.7, -1.0
# And for each unit of the log odds that a model gives to Yes. See benchmarks/coder/yes_no.py.
TOKEN_SLOPE = 0.5
# Large models are all but certain of every answer, and are wrong far more often than that.
SUREST_TOKEN = 0.999


def vote(codes: Sequence[Code], claim: Claim) -> Code:
    """A majority of all the models decides. Without one, the code is missing.

    A model's code has a score if the probability of its answer is known.
    """
    ayes = [code for code in codes if code.present]
    noes = [code for code in codes if code.present is False]
    if max(len(ayes), len(noes)) * 2 <= len(codes):
        return MISSING
    given = [code.score for code in ayes + noes if code.score is not None]
    if len(given) == len(ayes + noes):
        score = fmean(given)
        probability = chance(TOKEN_SLOPE * log_odds(score, SUREST_TOKEN))
    else:
        score = len(ayes) / len(ayes + noes)
        probability = vote_probability(len(ayes), len(noes))
    if len(noes) > len(ayes):
        return Code(False, score, probability=round(probability, 3))
    reading, votes = Counter(code.resolution for code in ayes).most_common(1)[0]
    resolution = reading if votes * 2 > len(ayes) else "ambiguous"
    return Code(
        True,
        score,
        resolution if claim.ambiguous else None,
        ayes[0].evidence,
        round(probability, 3),
    )


def vote_probability(ayes: int, noes: int) -> float:
    return chance(VOTE_SLOPE * margin(ayes, noes) + SPLIT_VOTE * bool(ayes and noes))


def margin(ayes: int, noes: int) -> float:
    """Between -1 and 1. Models share their errors, so each further vote adds less."""
    return (ayes - noes) / (ayes + noes + 1)
