"""Cells as people type them. A bad value raises a problem that has no place yet."""

import re
import unicodedata
from typing import Literal

from retold.reading.problems import refuse

Resolution = Literal["negative", "positive", "ambiguous"]

# A spreadsheet writes TRUE and FALSE in its user's language.
YES = {"1", "x", "y", "yes", "t", "true", "present", "✓", "✔", "☑", "✅"}
YES |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
NO = {"0", "n", "no", "f", "false", "absent"}
NO |= {"falsch", "faux", "falso", "onwaar"}
# How R, pandas and Excel write a missing value.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null"}
# What a program leaves in place of a text that it has lost. Spreadsheets translate their errors.
LOST = re.compile(
    r"NA|<NA>|NA_character_|NaN|nan|\$ERROR\$|#N/A|#NV|#[¡¿]?[A-ZÄÖÜ/0_]{2,14}[!?]|Err:5\d\d"
)
# What people and statistics programs type for a participant who gave nothing.
NO_REPLY = {"none", "nil", "missing", "no_response", "no_answer", "no_data", "blank", "empty"}
NO_REPLY |= {"deleted", "removed", "undefined", "n.a", "-9", "-99", "-999", "99", "999", "9999"}
RESOLUTIONS: dict[str, Resolution] = {
    "negative": "negative",
    "neg": "negative",
    "resolved_negative": "negative",
    "positive": "positive",
    "pos": "positive",
    "resolved_positive": "positive",
    "ambiguous": "ambiguous",
    "still_ambiguous": "ambiguous",
    "neutral": "ambiguous",
    "neither": "ambiguous",
}
# Letters and digits typed in full width, and the space that has no width.
AS_TYPED = {code + 0xFEE0: chr(code) for code in range(128) if chr(code).isalnum()} | {0x200B: ""}
MAX_WHOLE_NUMBER = 10**12
# Three digits after a point or comma could be thousands or decimals, so they do not match.
NUMBER = re.compile(r"\+?\d{1,12}(?:[.,](?!\d{3}$)\d{1,15})?(?:e\+?\d{1,2})?")


def as_name(text: str) -> str:
    """Lower case, with _ for spaces and hyphens: the one spelling of a tag."""
    plain = text.translate(AS_TYPED).lower()
    return re.sub(r"[\s_\-‐-―]+", "_", plain).strip("_")


def as_signed_name(text: str) -> str:
    """As `as_name`, but -10 is not 10, and CS- is not CS."""
    signs = r"(?:^|(?<=[\s_(:=]))[-‐-―](?![\s_])|[-‐-―](?=[-‐-―]*$)|−"
    return as_name(re.sub(signs, "−", text.strip())).replace("−", "-")


def as_id(text: str) -> str:
    """An id, without the .0 that some programs add to a number."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def as_episode(text: str) -> str:
    """One spelling for a name in any case, and for a number such as R's 1e+00."""
    name = as_id(text.translate(AS_TYPED)).casefold()
    number = _whole(name) if "e+" in name else None
    return name if number is None else str(number)


def is_missing(text: str) -> bool:
    return _plain(text) in MISSING


def is_lost(text: str) -> bool:
    return bool(LOST.fullmatch(text))


def is_placeholder(text: str) -> bool:
    """Whether a transcript's cell stands for no retelling: NA, #NAME?, -99, [missing] or a dash."""
    if len(text) > 40:
        return not any(character.isalnum() for character in text)
    bare = _plain(text).strip("[]()<>*.\"'\\ ").replace(" ", "_")
    return (
        is_lost(text)
        or is_missing(text)
        or bare in MISSING | NO_REPLY
        or text == "\\N"
        or bool(re.fullmatch(r"[-−]\d+([.,]0+)?|9{2,}[.,]0+", text))
        or not any(character.isalnum() for character in text)
    )


def parse_mark(text: str, column: str = "present") -> bool | None:
    """Yes or no; None for a blank, which is not a no."""
    mark = _plain(text)
    if mark in MISSING:
        return None
    if (number := _whole(mark)) is not None:
        mark = str(number)
    if mark in YES or mark in NO:
        return mark in YES
    raise refuse(
        f"The {column} cell holds {text[:40]!r}, which is neither yes nor no.",
        "Write 1, x or yes; or 0 or no; or leave it blank.",
    )


def parse_whole_number(text: str, column: str, minimum: int = 0) -> int:
    number = _whole(_plain(text))
    if number is None or number < minimum:
        raise refuse(
            f"The {column} cell holds {text[:40]!r}." if text else f"The {column} cell is blank.",
            f"Write a whole number from {minimum} up, in plain digits.",
        )
    return number


def parse_resolution(text: str) -> Resolution | None:
    name = as_name(text)
    if is_missing(text) or name == "absent":
        return None
    if name not in RESOLUTIONS:
        cause = f"The resolution {text[:40]!r} is not known."
        raise refuse(cause, "Write negative, positive or ambiguous, or leave it blank.")
    return RESOLUTIONS[name]


def _whole(text: str) -> int | None:
    if not NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return int(number) if number.is_integer() and number < MAX_WHOLE_NUMBER else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower().removesuffix("\ufe0f")
