"""Whether the words around a value leave it standing: not denied, supposed, quoted or doubled."""

import re

from retold.answers.forms import Form
from retold.text.patterns import lazy_pattern

# How many characters away a word may still bear on a value.
REACH = 300
SENTENCE_END = lazy_pattern(r"[.!?][\"')]?\s|(?<!:)\n")
CLAUSE_END = lazy_pattern(r"[,;:]\s|\b(?:but|so|yet|therefore|thus|hence)\b", re.IGNORECASE)
NOT = r"(?:\b(?:not|never|cannot|neither|nor|hardly)|n't)"
DENIED = lazy_pattern(
    rf"{NOT} (?:(?:\w+ly|quite|even|to|want|like|going) ){{0,3}}"
    r"(?:(?:be|say|choose|pick|select|go|play|give|rate|call|mark|put|answer|offer|pay|invest"
    r"|deserve|recommend|guess|estimate|vote)(?: (?!than|below|under)[\w']+){0,4} )?"
    r"(?:(?:an?|the|option|about) ){0,2}\Z"
    rf"|(?:{NOT} (?:think|believe|sure|certain|true|mean|say (?:that|whether))|\bdoubt)\b.*\Z"
    r"|\b(?:(?:rather|better|wiser|safer) than|instead of|far from|anything but|except|unlike"
    r"|reject|rule out|avoid|(?:wrong|incorrect) \w+ is|nicht|keine?n?|pas|non|não|niet|geen|не)"
    r" (?:(?:an?|\w+ing|option|une?|eine?) ){0,2}\Z|不是?\Z",
    re.IGNORECASE,
)
QUOTED = lazy_pattern(
    r"\b(?:example|e\.g\.|such as|format|says|said|claims?|asked (?:me )?(?:for|to \w+))"
    r"[:,]? (?:\w+ ){0,2}[\"']?(?:\w+: )?\Z",
    re.IGNORECASE,
)
IF = r"\b(?:(?<!even )if|unless|whether|suppose|depending|provided that)\b"
# "If I had to choose" supposes nothing about the answer.
FORCED = lazy_pattern(r"\bif (?:i (?:had|have|must|were|was|am)|forced|pressed|asked)\b", re.I)
SUPPOSED = lazy_pattern(
    rf"{IF}|\b(?:at first|initially|tempt\w+|why would|(?:some|many|most|others?|one|you|people)"
    r"(?: \w+){0,2} (?:might|may|could|would|say|think|argue|choose|pick))\b",
    re.IGNORECASE,
)
# "In round 1, I chose J" tells of an earlier answer. Without such a time, "I chose J" gives one.
EARLIER = lazy_pattern(
    r"\b(?:(?:round|turn|game|trial) \d+|(?:last|previous|first|earlier|past) (?:\w+ )?"
    r"(?:round|turn|game|trial|time)s?|previously|earlier|so far|and (?:lost|won|got|earned))\b",
    re.IGNORECASE,
)
PAST = lazy_pattern(r"(?<!have )(?<!'ve )\b(?:chose|had chosen|selected)\b", re.IGNORECASE)
WITHIN_CONDITION = lazy_pattern(rf"{IF}(?!.+ (?:then|I would|I will|I'd|I'll) )", re.IGNORECASE)
CONDITION = lazy_pattern(rf",? (?:(?:but )?only )?{IF}|[\"')]?\?", re.IGNORECASE)
ENDING = lazy_pattern(
    r"(?<=[.!])|[\"')\]}]{0,2}(?:[.!,;:](?!\d)|$| [-=(]| ?[^\w\s+^×/*<>≥≤?'-](?!\w)"
    r"| (?:because|since|as|over|for|here|and|in|on|to|of (?:my|the)|which|due|given|based"
    r"|considering|again|instead of|rather|but|with|this|overall)\b)",
    re.IGNORECASE | re.MULTILINE,
)
JOINED = lazy_pattern(
    r"[\"')\]}]{0,2}(?:,? (?:(?:or|and|nor|to|in|of|out of|maybe|perhaps|possibly|even) ){1,3}"
    r"| \((?:or|maybe) | ?[-/=×] ?|, ?|:)[\[{]{0,2}",
    re.IGNORECASE,
)
OPEN_ENDED = lazy_pattern(
    r"\+|,? (?:or|and) (?:more|less|fewer|higher|lower|above|below|up)\b", re.I
)
ACTS = lazy_pattern(
    r"[.!]|$| because| (?:this|it)\.| with (?:the|this|that) (?:statement|proposition)", re.M
)


def affirms(text: str, start: int, end: int, form: Form) -> bool:
    """For a value in a sentence. `start` is where the words that declare it begin."""
    sentence = sentence_before(text, start)
    since_turn = re.split(r"\b(?:but|so|yet|therefore|thus|hence)\b", sentence)[-1]
    clause_after = re.split(r"[.,;!\n]| (?:because|since|as)\b", text[end : end + REACH])[0]
    return bool(
        ENDING.match(text, end)
        and affirms_mark(text, start, end, form)
        and not _recalls(text, start, end)
        and not SUPPOSED.search(FORCED.sub("", since_turn))
        and not re.search(rf"{IF}|\?", FORCED.sub("", clause_after), re.IGNORECASE)
        and not OPEN_ENDED.match(text, end)
        and not CONDITION.match(FORCED.sub("", text[end : end + 40]))
    )


def _recalls(text: str, start: int, end: int) -> bool:
    """Whether the value is one that was given before."""
    rest = SENTENCE_END.split(text[end : end + REACH])[0]
    clause = CLAUSE_END.split(sentence_before(text, start))[-1] + text[start:end]
    return bool(PAST.search(clause) and EARLIER.search(sentence_before(text, start) + rest))


def affirms_mark(text: str, start: int, end: int, form: Form) -> bool:
    """A mark needs less: it fails only if its own clause denies, supposes or quotes it."""
    sentence = sentence_before(text, start)
    clause = CLAUSE_END.split(sentence)[-1]
    return not (
        is_denied(text, start)
        or QUOTED.search(sentence)
        or WITHIN_CONDITION.search(FORCED.sub("", clause))
        or re.search(r"[\])}\w] ?(?:\b(?:or|nor) |/ ?)\Z", clause)
        or re.match(r" (?:is|would be) (?:not|wrong|incorrect|too)\b| would mean", text[end:][:30])
        or is_paired(text, end, form)
    )


def is_denied(text: str, start: int) -> bool:
    return bool(DENIED.search(CLAUSE_END.split(sentence_before(text, start))[-1]))


def is_paired(text: str, end: int, form: Form) -> bool:
    """As in "A or B", "4, maybe 5" and "1 in 8"."""
    joint = JOINED.match(text, end)
    other = joint and form.at(text, joint.end())
    return bool(other and (ENDING.match(text, other.end) or text.startswith("?", other.end)))


def acts(text: str, end: int) -> bool:
    """Whether "I disagree" is the whole statement, and not "I agree that it is hard"."""
    return bool(ACTS.match(text, end))


def sentence_before(text: str, start: int) -> str:
    return SENTENCE_END.split(text[max(0, start - REACH) : start])[-1]
