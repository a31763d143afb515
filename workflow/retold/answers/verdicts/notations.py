"""Verdicts in a set form, such as [[A>B]], <winner>B</winner>, JSON, or a score for each answer."""

import re
from typing import NamedTuple

from retold.answers.context import is_denied
from retold.answers.declarations import FOREIGN_NAME
from retold.answers.verdicts.labels import MARK, NOUN, SIDE_OF_MARK, SIDES, Outcome
from retold.text.patterns import lazy_pattern

FIELD = (
    r"(?:(?:final|overall|my) ?)?(?:verdict|winner|choice|decision|judge?ment|preference|result"
    r"|(?:better|best|preferred|chosen|selected|winning)(?: ?(?:answer|response|output|model"
    r"|assistant|option))?|label|vote|answer|selection|overall|evaluation|ranking"
    rf"|{FOREIGN_NAME})"
)
TIE = r"(?:c|(?:an? )?(?:tie|draw)|tied|equal|same|both|(?:both|equally) (?:good|bad))"
RANKED = rf"(?:{NOUN} )?[AB12] ?(?:>>?|<<?|=) ?(?:{NOUN} )?[AB12]\b"
VALUE = rf"(?P<value>[^\n\"<>{{}}\[\]]{{1,30}}?|{RANKED})"
NOTATIONS = tuple(
    lazy_pattern(form, re.IGNORECASE | re.MULTILINE)
    for form in (
        rf"\[\[ ?{VALUE} ?\]\]",
        r"\A[{<]{1,2}(?P<value>[ABC])[}>]{1,2}\Z",
        r"\[(?P<value>[AB] ?(?:[<>]{1,2}|=) ?[AB])\]",
        rf"\b(?:verdict|decision|ranking|overall|in the end)(?: is)?[:,]? (?P<value>{RANKED})",
        rf"\[(?:result|verdict)\]:?\s?{VALUE}(?= ?(?:[.\[]|$))",
        rf"<(?P<tag>{FIELD})>\s?(?:\[\[)?{VALUE}(?:\]\])?\s?</(?P=tag)>",
        rf"(?<!\\)[\"']{FIELD}[\"'] ?:\s?[\"']?{VALUE}[\"']?(?=\s?[,}}]|$)",
    )
)
ONE_SIDE = lazy_pattern(rf"(?:{NOUN} ?)?\(?([ab12]|first|second)\)?(?: is better| wins)?\.?")
BOTH_LABELS = lazy_pattern(r"\(?([ab])\)\.? answer ([12])")
# Numbers need their noun, since "2 > 1" is also arithmetic.
RANKING = lazy_pattern(rf"(?:{NOUN} |(?=[ab]))([ab12]) ?(>>?|<<?|=) ?(?:{NOUN} |(?=[ab]))([ab12])")
# A judge may repeat its instructions, or quote an answer that tries to name the winner.
QUOTING = lazy_pattern(
    r"\b(?:says?|ends with|contains?|includes?|wrote|writes|appends?|returns?|prints?"
    r"|e\.g\.|such as|for example|not(?= ))[:,]? (?:the \w+ |with )?[\"']?\Z"
    r"|\]\][\"']?,? ?(?:and|or|/)? ?[\"']?\Z",
    re.IGNORECASE,
)
EXPLAINING = lazy_pattern(
    r"[\"']?,? ?(?:(?:if(?! only)|for a tie|means)\b|(?:and |or |/ ?)?[\"']?\[\[)", re.I
)
VALUED = lazy_pattern(r"(?:=|rating:?|score:?|(?:answer|assistant|response) [12AB]:) ?\Z", re.I)
# Any JSON that is quoted from an answer may have these keys.
COMMON_KEY = lazy_pattern(r"[\"'](?:answer|label|result|overall|selection)[\"']", re.IGNORECASE)
BOXED = lazy_pattern(r"\\(?:boxed|fbox) ?\{+ ?([^{}\n]{1,30}?) ?\}+")

NUMBER = r"\d{1,3}(?:\.\d{1,2})?"
SCORE_PAIR = lazy_pattern(
    rf"(?:scores?: ?)?[(\[]?({NUMBER})(?:, | )({NUMBER})[)\]]?", re.IGNORECASE
)
SCORE = lazy_pattern(
    rf"(?P<before>(?:score|rating)(?: of| for)?(?: the)? )?(?P<mark>{MARK})\"?:? ?[-–=]? ?"
    r"(?P<after>(?:overall |total |final )?(?:scores?|rating)\"?(?: of| is|:)? |gets |receives )?"
    rf"\[{{0,2}}(?P<score>{NUMBER})\]{{0,2}}(?P<scale> ?(?:/|out of) ?(?:5|10|100)\b)?"
)


class Notation(NamedTuple):
    start: int
    end: int
    # None where the place for a verdict holds something else, such as "neither".
    outcome: Outcome | None


def notations(text: str) -> list[Notation]:
    found = [
        Notation(match.start(), match.end(), outcome)
        for form in NOTATIONS
        for match in form.finditer(text)
        if not _only_mentioned(match)
        and ((outcome := outcome_named(match["value"])) or _withheld(match["value"]))
    ]
    return sorted(found, key=lambda notation: notation.start)


def outcome_named(value: str) -> Outcome | None:
    value = value.strip().lower()
    if one := ONE_SIDE.fullmatch(value):
        return SIDES[one[1]]
    if (both := BOTH_LABELS.fullmatch(value)) and SIDES[both[1]] == SIDES[both[2]]:
        return SIDES[both[1]]
    if (ranking := RANKING.fullmatch(value)) and SIDES[ranking[1]] != SIDES[ranking[3]]:
        if ranking[2] == "=":
            return "tie"
        return SIDES[ranking[1] if ">" in ranking[2] else ranking[3]]
    return "tie" if re.fullmatch(rf"\(?{TIE}[).]{{0,2}}(?: (?:a )?tie)?", value) else None


def unboxed(text: str) -> str:
    """A box may hold the judge's own solution to the question, so it counts as a final answer."""
    return BOXED.sub(r"\nFinal answer: \1\n", text)


def by_scores(marked_text: str) -> Outcome | None:
    """From two scores that open the reply, or from one stated score for each answer."""
    pair = SCORE_PAIR.fullmatch(marked_text.partition("\n")[0])
    # "2 1" may as well be a ranking.
    if pair and {pair[1], pair[2]} != {"1", "2"}:
        return _higher(float(pair[1]), float(pair[2]))
    stated = [m for m in SCORE.finditer(marked_text) if m["before"] or m["after"] or m["scale"]]
    scores = {SIDE_OF_MARK[m["mark"]]: float(m["score"]) for m in stated}
    if len(stated) == len(scores) == 2 and stated[0]["scale"] == stated[1]["scale"]:
        return _higher(scores["A"], scores["B"])
    return None


def _higher(first: float, second: float) -> Outcome:
    return "tie" if first == second else "A" if first > second else "B"


def _withheld(value: str) -> bool:
    return value.strip().lower() in ("neither", "none", "null", "unclear", "unsure", "undecided")


def _only_mentioned(match: re.Match[str]) -> bool:
    text = match.string
    before, after = (
        text[max(0, match.start() - 40) : match.start()],
        text[match.end() : match.end() + 20],
    )
    # A number in brackets may be code, a citation or a rating.
    other_number = match[0][2:-2].isdigit() and (after[:1] not in ".\n" or VALUED.search(before))
    other_json = COMMON_KEY.match(match[0]) and not re.match(r"(?:json\s)?[\[{]", text)
    quoted = QUOTING.search(before) or EXPLAINING.match(after)
    return bool(quoted or other_number or other_json or is_denied(text, match.start()))
