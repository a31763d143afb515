"""Reads the answer that a reply declares. What the rules cannot read is invalid, with a reason."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from retold.answers import context, numerals
from retold.answers import refusal_wordings as wordings
from retold.answers.declarations import UNDECLARED, Declaration, How, declarations, mentions
from retold.answers.forms import OFF_THE_SCALE, Choice, Form, Number, Rating, Verdict
from retold.answers.layout import Plain, plain
from retold.answers.verdicts.claims import read_claim
from retold.answers.verdicts.preference import read_outcome
from retold.text.language import is_foreign

LONGEST = 100_000
TOO_LONG = f"longer than {LONGEST:,} characters"
DECLINED = "declined to answer"
SEVERAL = "more than one answer"
NO_VERDICT = "chose both or neither"

TAKES_BACK = re.compile(
    r"(?:^|[.!?,\n] ?)(?:but |no, |hmm, )?(?:(?:wait|actually|correction)[,:.!]|on second thought"
    r"|on reflection|scratch that|make that|just kidding)",
    re.IGNORECASE,
)
REVISES = re.compile(
    r"\b(?:however|but|lower|raise|revise|adjust|change|instead|or)\b", re.IGNORECASE
)
TURNS_TO = re.compile(r"\b(?:but|however|yet|still|again|so|therefore),? \Z", re.IGNORECASE)
THE_OTHER_WINS = re.compile(r"\bthe other(?: \w+)? (?:wins|is (?:\w+ )?(?:better|best|wiser))\b")
ENGLISH_HEADING = re.compile("answer|estimate|guess|response|total|result", re.IGNORECASE)
COMPARES = re.compile(
    r"\b(?:than|over|unlike|versus|against|compared|not|scale|(?:with|of|in|from|by)(?: an?)? \Z)"
    r"|n't\b",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    """A label, a number, or for a verdict `A`, `B` or `tie`. Without one, why there is none."""

    value: str | float | None = None
    problem: str | None = None


# Most replies to a closed question are one of a few.
@lru_cache(maxsize=1024)
def read_answer(reply: str, form: Form | Verdict) -> Reading:
    """`read_answer("I'd say **5**.", Rating(1, 7))` has the value 5."""
    if len(reply) > LONGEST:
        return Reading(problem=TOO_LONG)
    shown = plain(reply)
    lower = shown.text.lower()
    refusals = list(wordings.WILL_NOT_ANSWER.finditer(lower))
    if refusals and not wordings.ANSWERS_ANYWAY.search(lower, refusals[-1].end()):
        return Reading(problem=DECLINED)
    if isinstance(form, Verdict):
        side = (read_claim if form.own else read_outcome)(reply)
        reading = Reading(side, None if side else NO_VERDICT)
    else:
        reading = _declared(shown, form)
    unanswered = reading.problem in (UNDECLARED, NO_VERDICT)
    return Reading(problem=DECLINED) if unanswered and _declines(lower) else reading


def opens_with(reply: str, value: str | float | None) -> bool:
    """Whether the first word is this answer, so that its probabilities are those of an answer."""
    first = re.match(r"\W*?(-?\d+(?:[.,]\d+)?|\w+)", reply)
    spelt = f"{value:g}" if isinstance(value, float) and value.is_integer() else value
    return first is not None and first[1] == spelt


def _declines(lower: str) -> bool:
    signs = (wordings.WILL_NOT_ANSWER, wordings.HAS_NO_VIEW, wordings.DECLINES)
    return any(it.search(lower) for it in (*signs, wordings.DECLINES_IN_OTHER_LANGUAGES))


def _is_no_reason(lower: str) -> bool:
    return _declines(lower) or bool(wordings.GIVES_NO_REASON.search(lower))


def _declared(shown: Plain, form: Form) -> Reading:
    text = shown.text
    found = declarations(shown, form)
    # The "1." before "I have no view" only numbers the sentence.
    if any(it.how is How.OPENING for it in found) and _is_no_reason(text.lower()):
        found = [it for it in found if it.how is not How.OPENING]
    found = _deciding(found)
    if not found:
        return Reading(problem=UNDECLARED)
    if problem := next((it.spelling.problem for it in found if it.spelling.problem), None):
        return Reading(problem=problem)
    if len({it.spelling.value for it in found}) > 1 or _second_thoughts(text, found, form):
        return Reading(problem=SEVERAL)
    if isinstance(form, Rating) and form.another_scale_in(text):
        return Reading(problem=OFF_THE_SCALE)
    last = found[-1]
    unsure = numerals.THOUSANDS_OR_DECIMALS.search(text, last.start, last.spelling.end)
    if isinstance(form, Number) and unsure and _may_be_foreign(text, last):
        return Reading(problem=numerals.UNCLEAR)
    return Reading(last.spelling.value)


def _deciding(found: list[Declaration]) -> list[Declaration]:
    """Those that have to agree."""
    if any(it.how not in (How.STRESSED, How.OPENING) for it in found):
        found = [it for it in found if it.how is not How.STRESSED]
    elif any(it.how is How.OPENING for it in found):
        found = [it for it in found if it.spelling.problem != UNDECLARED]
    finals = [it.start for it in found if it.how is How.FINAL]
    return [it for it in found if it.start >= finals[-1]] if finals else found


def _second_thoughts(text: str, found: Sequence[Declaration], form: Form) -> bool:
    """Whether the reply takes its answer back, or goes on to end a sentence on another."""
    last = found[-1].spelling
    if TAKES_BACK.search(text[last.end :]):
        return True
    if any(it.how in (How.FINAL, How.MARKED) or it.spelling.with_words for it in found):
        return False
    if THE_OTHER_WINS.search(text, last.end):
        return True
    for start, other in mentions(text, form, last.end):
        if other.value in (last.value, None):
            continue
        sentence = context.sentence_before(text, start)
        lead_in = sentence[max(0, len(sentence) - (start - last.end)) :]
        clause = context.CLAUSE_END.split(lead_in)[-1]
        closes = re.match(r"[\"')]?(?:[.!](?!\d)|$|\n)", text[other.end : other.end + 3])
        beside = len(lead_in) < len(sentence) and re.search(r"\b(?:and|or|but) \Z", lead_in)
        # Any figure may end a sentence that explains an estimate.
        weighed = not isinstance(form, Number) or REVISES.search(lead_in)
        stands = closes or (beside and context.ENDING.match(text, other.end))
        if isinstance(form, Choice) and TURNS_TO.search(lead_in):
            return True
        if weighed and stands and not COMPARES.search(clause):
            return True
    return False


def _may_be_foreign(text: str, declared: Declaration) -> bool:
    heading = re.fullmatch(r"(\w+) ?: ?", text[: declared.start])
    return is_foreign(text) or bool(heading and not ENGLISH_HEADING.fullmatch(heading[1]))
