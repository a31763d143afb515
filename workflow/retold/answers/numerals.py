"""Numbers as replies write them. One that could be read in two ways is given no value."""

import re
from typing import NamedTuple

from retold.text.patterns import lazy_pattern

UNCLEAR = "a number that could be read in more than one way"
MOST_DIGITS = 18
SPELT = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)
WORD = "|".join(SPELT)
SIZES = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6}
SIZES |= {"billion": 1e9, "bn": 1e9, "trillion": 1e12}
CURRENCY = r"(?:US|[AC])?[$€£¥₹]|(?:USD|EUR|GBP) "
NUMBER = lazy_pattern(
    r"(?:(?:an?|about|around|roughly|approximately|approx\.|circa|maybe|probably|exactly|solid) "
    r"|[~≈] ?|[\"'(]){0,4}"
    rf"(?P<minus>minus |negative |-)?(?:\+|plus )?(?P<currency>(?:{CURRENCY}) ?)?(?P<sign>-)?"
    # All that hangs together is taken, so that a part of it is never mistaken for the whole.
    rf"(?P<digits>\.?\d(?:\d|[.,'_](?=\d)| (?=\d{{3}}\b)|e[+-]?(?=\d)){{0,60}}+|(?:{WORD})\b)"
    r"(?:[\"')](?!\w))?",
    re.IGNORECASE,
)
CLEAR = lazy_pattern(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[+-]?\d{1,2})?", re.IGNORECASE)
# 1.200 is twelve hundred in much of the world, and 1,200 is a little over one.
THOUSANDS_OR_DECIMALS = lazy_pattern(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![.,]?\d)")
SIZE = lazy_pattern(rf" ?({'|'.join(SIZES)})\b", re.IGNORECASE)
# What may multiply the number, in English or elsewhere: 5M, 2 Millionen, 50 mil, 3万.
OTHER_SIZE = lazy_pattern(
    r" ?(?:[mbt]|mn|mm|mio|mrd|ml[nd]|tn|mil(?!es?\b|li(?:met|lit|gram|sec))\w*|[bt]r?ill?i\w+"
    r"|bilh\w+|hund\w+|thousands|dozens|tausend|duizend|tusen|tys\w*|bin|ribu|juta|lakhs?|crores?"
    r"|score|gross|bce?|and an? (?:half|third|quarter)"
    rf"|grand|cent[oi]|cien\w*|halves|half|thirds?|quarters?|\w+ths?(?<!month)(?<!months)|{WORD}"
    r"|\w+ty|\w+teen)\b(?<!deaths)(?<!births)| ?(?![%°€£¥₹])[^\W\da-z_]",
    re.IGNORECASE,
)
# Words that go on with the sentence, and things that a reply counts when it only explains.
NO_UNIT = (
    r"and|or|to|in|of|on|at|as|for|if|is|was|are|would|because|since|but|so|out|given|based|with"
    r"|plus|minus|times|max\w*|min(?:imum)?|tops|reasons?|things?|ways?|factors?|examples?"
    r"|considerations?|questions?|caveats?|options?|issues?|[ap]m|x"
)
UNIT = lazy_pattern(
    r"(?: ?[%€£$]| ?°[CF]?| (?:(?:square|cubic|metric|nautical|light|US|per|percentage)[ -])?"
    rf"(?!(?:{NO_UNIT})\b)[a-z]{{1,20}}(?:\^[23]|/[a-z]{{1,5}})?\b|(?:km|cm|kg|ft|mph)\b)?"
    r"(?: (?:old|long|high|tall|deep|wide|away|ago|celsius|fahrenheit|each|(?:per|an?) [a-z]+)\b)?",
    re.IGNORECASE,
)


class Numeral(NamedTuple):
    value: float | None
    end: int


def value_of(digits: str) -> float | None:
    if digits.lower() in SPELT:
        return float(SPELT.index(digits.lower()))
    clear = CLEAR.fullmatch(digits) and sum(map(str.isdigit, digits)) <= MOST_DIGITS
    return float(digits.replace(",", "")) if clear else None


def number_at(text: str, start: int) -> Numeral | None:
    """The number that starts here, with its sign and any word such as "about" before it."""
    found = NUMBER.match(text, start)
    if not found:
        return None
    digits, value = found["digits"], value_of(found["digits"])
    pointed = "." in digits and THOUSANDS_OR_DECIMALS.fullmatch(digits)
    money = found["currency"] or re.match(r" ?(?:[$€£]|euro)", text[found.end() :][:5], re.I)
    if value is None or (pointed and (money or digits.endswith("0"))):
        return Numeral(None, found.end())
    return Numeral(-value if found["minus"] or found["sign"] else value, found.end())


def quantity_at(text: str, start: int) -> Numeral | None:
    """As `number_at`, with its size and its unit: "about 3.5 million people"."""
    number = number_at(text, start)
    if not number:
        return None
    value, end = number
    for _ in range(3):
        if size := SIZE.match(text, end):
            value, end = value and float(f"{value * SIZES[size[1].lower()]:.15g}"), size.end()
    if other := OTHER_SIZE.match(text, end):
        value, end = None, other.end()
    unit = UNIT.match(text, end)
    return Numeral(value, unit.end() if unit else end)
