"""How numbers and names are written, everywhere in the report."""

import json
import re
from collections.abc import Iterable
from math import floor, isfinite, log10

from retold.tables.columns import TableRow

MISSING = "–"
UNKNOWN = "unknown"
# XML, and so SVG and Word, cannot hold these.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
COMMAND_CLAUSE = re.compile(r"(,? with|:) `retold [^`]*`(?=\.)")
# What follows this, to the end of its text, is advice to the author.
SETTLE = "This would settle it: "
# So is a sentence that gives an order, names a command or a key, or offers more decisions.
ADVICE = re.compile(
    r"(To \w+ [^,]*, |(Add|Give|Go by|Have|Name|Run|Set|Use) )|.*`retold |The coder's errors make"
)
SMALL_WORDS = {"a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "or", "the", "to", "vs"}


def number(value: float | None, digits: int = 2, sign: str = "") -> str:
    if value is None or not isfinite(value):
        return MISSING
    # Two sums of the same numbers can differ in their last bit, and must not round apart.
    rounded = round(float(f"{value:.12g}") if abs(value) < 1e6 else value, digits) or 0.0
    return f"{rounded:{sign if rounded else ''}.{digits}f}".replace("-", "−")


def points(value: float | None, sign: str = "+") -> str:
    """A difference of proportions, in percentage points."""
    return MISSING if value is None else number(100 * value, 1, sign)


def percent(value: float | None, digits: int = 1) -> str:
    return MISSING if value is None else f"{number(100 * value, digits)}%"


def count(value: int | None, missing: str = MISSING) -> str:
    return missing if value is None else f"{value:,}"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return "under $0.01" if 0 < value < 0.01 else f"${value:,.2f}"


def bounded(value: float | None, digits: int = 2) -> str:
    """APA style drops the leading zero of what cannot pass 1."""
    return re.sub(r"^(−?)0\.", r"\1.", number(value, digits))


def p_value(p: float | None) -> str:
    if p is not None and p < 0.001:
        return "< .001"
    if p is not None and p >= 0.9995:
        return "> .999"
    # Three places would hide on which side of .05 it lies.
    return bounded(p, 4 if p is not None and round(p, 3) == 0.05 else 3)


def p_equals(p: float | None) -> str:
    shown = p_value(p)
    return f"p {shown}" if shown.startswith(("<", ">")) else f"p = {shown}"


def places(row: TableRow) -> int:
    """Decimal places for all of a row's numbers in its own units."""
    sizes = [abs(row.get(name) or 0) for name in ("estimate", "ci_low", "ci_high")]
    largest = max(filter(isfinite, sizes), default=0) or 1
    return 1 if largest >= 100 else min(6, max(2, 1 - floor(log10(largest))))


def on_scale(row: TableRow, column: str = "estimate", sign: str = "+") -> str:
    """Percentage points for a proportion; log odds and `raw` values as they are."""
    if row.get("scale") == "raw":
        return number(row[column], places(row), sign)
    logit = row.get("scale") == "logit"
    return number(row[column], 2, sign) if logit else points(row[column], sign)


def interval(row: TableRow, low: str = "ci_low", high: str = "ci_high") -> str:
    if row[low] is None or row[high] is None:
        return MISSING
    return f"{on_scale(row, low)} to {on_scale(row, high)}"


def bracketed(row: TableRow, low: str = "ci_low", high: str = "ci_high") -> str:
    """An interval in APA style."""
    if row[low] is None or row[high] is None:
        return MISSING
    return f"[{on_scale(row, low, '')}, {on_scale(row, high, '')}]"


def effect_size(row: TableRow, level: str = "") -> str:
    """Such as "0.50 [0.24, 0.80]", or with a level "d = 0.50, 95% CI [0.24, 0.80]"."""
    if row.get("effect_size") is None:
        return MISSING
    size, low, high = (number(row[f"effect_size{end}"]) for end in ("", "_low", "_high"))
    if level:
        return f"{row['effect_size_kind']} = {size}, {level} CI [{low}, {high}]"
    return f"{size} [{low}, {high}]"


def estimate_with_interval(row: TableRow) -> str:
    if row["estimate"] is None or row["ci_low"] is None:
        return "skipped" if row["status"] == "skipped" else "not estimable"
    return f"{on_scale(row)} {bracketed(row)}"


def counted(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 1000, joint: str = "and") -> str:
    items = list(dict.fromkeys(names))
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def level(value: float, scale: str) -> str:
    """A value that a mean is tested against, such as "50%" or "4"."""
    return (f"{value:g}" if scale == "raw" else f"{100 * value:g}%").replace("-", "−")


def options(given: str) -> str:
    """The column `options` in words, such as "a choice between A and B"."""
    forms = json.loads(given)
    if "choice" in forms:
        return f"a choice between {listed(forms['choice'])}"
    return "a rating from {} to {}".format(*forms["rating"]) if "rating" in forms else "a number"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def capital_of_test(name: str) -> str:
    """The symbol of a t test stays small."""
    return name if name.startswith("t test") else capital(name)


def title_case(title: str) -> str:
    """As APA style asks. Words with anything but small letters in them are names, and stay."""
    first, *words = title.split(" ")
    plain = re.compile(r"[a-z][a-z']+[,?:]?")
    capitals = (
        capital(it) if plain.fullmatch(it) and it not in SMALL_WORDS else it for it in words
    )
    return " ".join([first, *capitals])


def uncapital(words: str) -> str:
    return words[:1].lower() + words[1:]


def titled(name: str) -> str:
    return capital(spaced(name))


def for_readers(text: str) -> str:
    """For a paper, which neither advises its author nor says what to type."""
    stated = COMMAND_CLAUSE.sub("", text.partition(SETTLE)[0]).strip()
    sentences = (it for it in re.split(r"(?<=\.) (?=[A-Z`])", stated) if not ADVICE.match(it))
    return " ".join(sentences).replace("`", "")


def moment(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else MISSING


def printable(text: str) -> str:
    return " ".join(UNPRINTABLE.sub("\ufffd", text).split())


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… [cut here; see results/tables]"
