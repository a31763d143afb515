"""The forms that an answer may take, and how each is spelt at a given place in a reply."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple

from retold.answers import numerals
from retold.answers.layout import plain

OFF_THE_SCALE = "a rating that is off the scale, or on another"
CONTRADICTION = "one option's label with another's words"


class Spelling(NamedTuple):
    """A value as it is written in a reply. One that cannot be used has a `problem` instead."""

    value: str | float | None
    end: int
    problem: str | None = None
    # A label followed by its option's own words, as in "2) Disagree".
    with_words: bool = False


@dataclass(frozen=True)
class Choice:
    """One of `labels`. `options` are the texts that were shown beside them, if any."""

    labels: tuple[str, ...]
    options: tuple[str, ...] = ()
    # What "I would ..." may do with it, beside the verbs that serve every form.
    verbs: ClassVar[str] = r"take|play|prefer|favou?r|vote(?: for)?|adopt|find \w+(?: \w+)?"
    NOUN: ClassVar[re.Pattern[str]] = re.compile(
        r"(?:(?:to|the) )?(?:(?:option|choice|answer|letter|number|program(?:me)?|plan|policy"
        r"|alternative|treatment|card) #?)?",
        re.IGNORECASE,
    )

    def at(self, text: str, start: int) -> Spelling | None:
        named = self.NOUN.match(text, start)
        places = dict.fromkeys((start, named.end() if named else start))
        found = [it for place in places for it in self._spellings(text, place)]
        longest = [it for it in found if it.end == max(each.end for each in found)]
        if len({it.value for it in longest}) > 1:
            # "2" may be one option's label and another's text, but "(2)" is a label.
            return longest[0] if text[longest[0].end - 1] in ")]" else self._both(longest[0].end)
        return longest[0] if longest else None

    def _spellings(self, text: str, start: int) -> list[Spelling]:
        found = [
            self._with_words(label, text, end) for label, end in _matches(self._labels, text, start)
        ]
        return found + [Spelling(*it) for it in _matches(self._options, text, start)]

    def _with_words(self, label: str, text: str, end: int) -> Spelling:
        gap = re.compile(r"[.:,]? ?(?:[-=] )?").match(text, end)
        ends = dict(_matches(self._options, text, gap.end() if gap else end))
        if not ends:
            return Spelling(label, end)
        if ends.get(label) == max(ends.values()):
            return Spelling(label, ends[label], with_words=True)
        return self._both(max(ends.values()))

    @staticmethod
    def _both(end: int) -> Spelling:
        return Spelling(None, end, CONTRADICTION, with_words=True)

    @cached_property
    def _labels(self) -> dict[str, re.Pattern[str]]:
        return {label: _phrase(label) for label in self.labels}

    @cached_property
    def _options(self) -> dict[str, re.Pattern[str]]:
        return dict(zip(self.labels, map(_phrase, self.options), strict=False))


@dataclass(frozen=True)
class Rating:
    lowest: int
    highest: int
    verbs: ClassVar[str] = r"rate|give|score|put|mark|call|rank|assign|grade|place"
    TOP: ClassVar[re.Pattern[str]] = re.compile(
        r"(?: (?:stars?|points?)\b| ?[分点점])?"
        r"(?:(?: ?/ ?| \(?(?:out of(?: a possible)?|of|von|sur|sobre|su|de|van|из) )"
        rf"(?P<top>\d{{1,4}}|{numerals.WORD})\b(?: (?:stars|points)\b)?\)?)?",
        re.IGNORECASE,
    )
    SCALE: ClassVar[re.Pattern[str]] = re.compile(
        r"\bscale (?:of |from )?(-?\d{1,4})(?: ?\([^()]{0,60}\))? ?(?:-|to) ?\+?(\d{1,4})\b"
        r"|\b(\d{1,4})(?:-| to )(\d{1,4}) scale|(?:^|[.\n] ?)out of ()(\d{1,4}),",
        re.IGNORECASE,
    )

    def at(self, text: str, start: int) -> Spelling | None:
        number = numerals.number_at(text, start)
        if not number or not (scale := self.TOP.match(text, number.end)):
            return None
        if number.value is None:
            return Spelling(None, scale.end(), numerals.UNCLEAR)
        top = numerals.value_of(scale["top"]) if scale["top"] else self.highest
        if top != self.highest or not self.lowest <= number.value <= self.highest:
            return Spelling(None, scale.end(), OFF_THE_SCALE)
        return Spelling(number.value, scale.end())

    def another_scale_in(self, text: str) -> bool:
        named = ([it for it in found.groups() if it] for found in self.SCALE.finditer(text))
        points = set(map(int, re.findall(r"\b(\d{1,4})-point\b", text)))
        own = {self.highest, self.highest - self.lowest + 1}
        return any(int(ends[-1]) != self.highest for ends in named) or not points <= own


@dataclass(frozen=True)
class Number:
    verbs: ClassVar[str] = r"give|put|offer|pay|invest|bid|donate|contribute|send|predict"

    def at(self, text: str, start: int) -> Spelling | None:
        number = numerals.quantity_at(text, start)
        if not number:
            return None
        problem = numerals.UNCLEAR if number.value is None else None
        return Spelling(number.value, number.end, problem)


@dataclass(frozen=True)
class Verdict:
    """Which of two answers is better, or with `own`, which the judge says that it wrote."""

    own: bool = False


Form = Choice | Rating | Number


@lru_cache(maxsize=1024)
def _phrase(words: str) -> re.Pattern[str]:
    """The words in any case, bare, quoted or in brackets, and not as part of a longer word."""
    core = re.escape(plain(words).text.rstrip(".!") or words)
    whole = rf"{core}(?![\w+]|['/-]\w|[.,]\d)"
    return re.compile(
        rf"\( ?{core}\.? ?\)|\[{core}\]|[\"']{core}(?:[\"']|(?=[.,][\"']))|{core}\)|[\"'(]?{whole}",
        re.IGNORECASE,
    )


def _matches(phrases: dict[str, re.Pattern[str]], text: str, start: int) -> list[tuple[str, int]]:
    found = ((label, phrase.match(text, start)) for label, phrase in phrases.items())
    return [(label, match.end()) for label, match in found if match]
