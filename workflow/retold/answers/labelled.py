"""Reads a reply that holds several values, each after its label: "Blame: 5, Harm: 3"."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from retold.answers.declarations import UNDECLARED
from retold.answers.forms import Choice, Form
from retold.answers.layout import plain
from retold.answers.reading import DECLINED, LONGEST, SEVERAL, TOO_LONG, Reading, read_answer

NO_LABEL = "no value under this label"
# What may stand between a label and its value, as in "Blame rating (1-7): 5".
AFTER_LABEL = (
    r"(?: (?:rating|score|level))?[\"']?(?: ?\([^()\n]{0,80}\))?"
    r"(?:(?P<formal> ?[:=|>] ?| - |\n)| (?:is|of|as|at|would be|was)(?::| )| (?=\d))"
)
# What is left of a list, a table or JSON after a value.
AFTER_VALUE = re.compile(r"(?: (?:and|with|but|the|my|her|his|its|a(?= ))\b|[ ,;}{/\"'(<])++\Z")


def read_labelled(reply: str, forms: Mapping[str, Form]) -> dict[str, Reading]:
    """Each value is read as a lone answer is, in the rest of its label's line.

    Values are never told apart by their order. But the first may open the reply with no label, as
    in "B. Confidence: 80", if it is a choice or if all the others have theirs.
    """
    if len(reply) > LONGEST:
        return dict.fromkeys(forms, Reading(problem=TOO_LONG))
    text, (first, *others) = plain(reply).text, forms
    found = list(_headings(tuple(forms)).finditer(text))
    read = {label: _value(text, found, at, form) for at, (label, form) in enumerate(forms.items())}
    is_clear = isinstance(forms[first], Choice) or all(read[it].problem is None for it in others)
    if read[first].problem == NO_LABEL and is_clear:
        opening = read_answer(_trimmed(text[: found[0].start()] if found else text), forms[first])
        read[first] = read[first] if opening.problem == UNDECLARED else opening
    if all(it.problem for it in read.values()):
        whole = read_answer(reply, forms[first])
        return dict.fromkeys(forms, whole) if whole.problem == DECLINED else read
    return read


@lru_cache(maxsize=64)
def _headings(labels: tuple[str, ...]) -> re.Pattern[str]:
    """The longest label wins, so that "Self blame" is not taken for "Blame"."""
    named = (
        f"(?P<label{at}>{'[ _-]'.join(map(re.escape, re.split('[ _-]', plain(label).text)))})"
        for at, label in sorted(enumerate(labels), key=lambda it: -len(it[1]))
    )
    return re.compile(rf"(?<![\w/-])(?:{'|'.join(named)}){AFTER_LABEL}", re.IGNORECASE)


def _value(text: str, headings: list[re.Match[str]], number: int, form: Form) -> Reading:
    def under(formal: bool) -> Iterator[Reading]:
        for at, heading in enumerate(headings):
            if heading[f"label{number}"] and bool(heading["formal"]) == formal:
                line = _line_after(text, heading.end())
                later = (
                    it.start() for it in headings[at + 1 : at + 20] if _opens(it, text, formal)
                )
                end = min(line.stop, next(later, line.stop))
                yield read_answer(_trimmed(text[line.start : end]), form)

    # "Blame: 5" outweighs a sentence that goes on to speak of blame.
    readings = list(under(formal=True)) or list(under(formal=False))
    readings = [it for it in readings if it.problem != UNDECLARED]
    values = {it.value for it in readings} - {None}
    if len(values) > 1:
        return Reading(problem=SEVERAL)
    return Reading(values.pop()) if values else next(iter(readings), Reading(problem=NO_LABEL))


def _opens(heading: re.Match[str], text: str, formal: bool) -> bool:
    """Whether a later heading ends this value, and is not just a word of its explanation."""
    return bool(heading["formal"]) or not formal or text[heading.end() :][:1].isdigit()


def _line_after(text: str, start: int) -> range:
    """The rest of the line, or the next line if a heading has this one to itself."""
    start += text.startswith("\n", start)
    end = text.find("\n", start)
    return range(start, len(text) if end < 0 else end)


def _trimmed(value: str) -> str:
    value = value[:2000].lstrip(" |").split("|")[0]
    quoted = re.match(r'"([^"]*)"', value)
    return quoted[1] if quoted else value[:-40] + AFTER_VALUE.sub("", value[-40:])
