"""Options that speak of other options, and so cannot change places freely."""

import re
from collections.abc import Sequence
from functools import lru_cache

# "None of the above" and its like mean the same while they stay after the others.
OF_THOSE_BEFORE = re.compile(
    r"(?<!\bor )(?<!\band )\babove\W*$|\bthe (?:above|preceding|foregoing|others)\b(?![ -]av)"
    r"|\b(?:previous|other|above|listed|these) (?:\w+ )?(?:options|answers|choices|alternatives)\b"
    r"|^(?:none|all|both|neither|either|any|other|something else)"
    r"(?: (?:one )?of (?:these|those|them|the two)| equally| (?:is|are) \w+| \(.*\))?\W*$"
    r"|genannten|obigen|ci-dessus|précédentes|anteriores|precedenti|bovenstaande|以上[都皆均]",
    re.IGNORECASE,
)
BY_PLACE = re.compile(
    r"\bthe (?:former|latter)\W*$|\bof the (?:below|following)\W*$"
    r"|\b(?:first|second|third|last|next|previous) (?:option|answer|choice|alternative)"
    r"|\bthe (?:first|last) (?:two|three)(?: only)?\W*$|\bfirst (?:and|or|nor) (?:the )?second\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=100_000)
def movable(text: str, options: tuple[str, ...], labels: tuple[str, ...]) -> int:
    """How many options, from the first, can be rotated with no change of meaning. 1 means none.

    It is 2 for "A torch", "A map", "None of the above", and 1 if the last is "Both A and B".
    """
    # Options that are labels themselves, as "1. 1" and "2. 2" are, would be shown as "1. 2".
    echoed = {it.casefold() for it in options} & {it.casefold() for it in labels}
    if options and (echoed or _names_a_place(text, options, labels)):
        return 1
    shown = options or labels
    fixed = (at for at, option in enumerate(shown) if OF_THOSE_BEFORE.search(option))
    return max(1, next(fixed, len(shown)))


def _names_a_place(text: str, options: Sequence[str], labels: Sequence[str]) -> bool:
    label = rf"(?<![\w/.$'’-])(?:{'|'.join(map(re.escape, labels))})(?![\w/%'’-]|[.,]\d)"
    listing = rf"{label}\W*(?:(?:,|&|\+|and|or|nor|und|et|y)\W*{label}\W*)+"
    called = rf"\b(?:option|answer|choice|as) \(?{label}(?! \w)|\boption {label}"
    if any(BY_PLACE.search(it) or re.search(f"{listing}|{called}", it, re.I) for it in options):
        return True
    # As in "Programme B". "Answer A or B" only lists the labels, and "A" or "I" may be a word.
    rest = "\n".join([re.sub(listing, " ", text), *options])
    return any(
        len(found) == 1 and found.isupper() and found not in "AI"
        for found in re.findall(label, rest)
    ) or any(re.search(r"\w A\b|^A only", it) for it in options if "A" in labels)
