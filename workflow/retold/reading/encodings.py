"""Bytes to text. Where the encoding is in doubt the file is refused, never guessed at."""

import codecs
import re
import unicodedata
from pathlib import Path

from retold.errors import Problem, RetoldError

SAVE_AS_UTF8 = "Save it again as UTF-8 (in Excel, 'CSV UTF-8')."
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Almost any bytes decode as Windows-1252. They were meant so only if each word's accented
# letters belong to one of the languages that it was made for.
WESTERN_ALPHABETS = tuple(
    frozenset(letters + "µªº")
    for letters in (
        "àâæçéèêëîïôœùûüÿ",
        "áéíñóúü",
        "àáâãçéêíóôõúü",
        "àèéìíïòóùúç",
        "äöüßé",
        "åæøé",
        "åäöéšž",
        "áðéíóúýþæö",
    )
)
SYMBOL_IN_WORD = re.compile(r"[a-z][ƒ†‡ˆ‰˜¡¢£¤¥¦§¨©¬¯±³¶¸¹¼½¾¿×÷][a-z]")
UTF8_SEQUENCE = re.compile(rb"[\xc2\xc3][\x80-\xbf]|[\xe2-\xef][\x80-\xbf]{2}")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def decode(content: bytes, path: Path) -> str:
    encoding = _declared_encoding(content)
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        if encoding or UTF8_SEQUENCE.search(content):
            cause = "The file is damaged, or mixes two text encodings."
            raise RetoldError(Problem(cause, SAVE_AS_UTF8, path, line)) from None
        text = _decode_windows(content, path, line)
    text = text.removesuffix("\x1a")  # the end-of-file mark of old Windows programs
    if found := CONTROL.search(text):
        cause = f"This is not plain text: it holds the control character {found[0]!r}."
        line = text.count("\n", 0, found.start()) + 1
        raise RetoldError(Problem(cause, "Remove it, and save the file as UTF-8.", path, line))
    return text


def clean(text: str) -> str:
    """One spelling for line ends, spaces and accents, with no byte-order mark."""
    text = text.replace("\ufeff", "").replace("\u00a0", " ").replace("\u202f", " ")
    if "\r" in text:
        text = re.sub(r"\r+\n|\r", "\n", text)
    return unicodedata.normalize("NFC", text)


def _declared_encoding(content: bytes) -> str | None:
    """What a byte-order mark says or, without one, the places of the zero bytes."""
    for mark, encoding in MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:4096]
    zeros = [start[place::4].count(0) for place in range(4)]
    if sum(zeros) <= len(start) // 50:
        return None
    if len(start) // 4 == zeros[3] and zeros[2] > zeros[3] / 2 and zeros[1] > zeros[0]:
        return "utf-32-le" if content[2:4] == b"\0\0" else "utf-16-le"
    if content[:2] == b"\0\0":
        return "utf-32-be"
    return "utf-16-le" if zeros[1] + zeros[3] > zeros[0] + zeros[2] else "utf-16-be"


def _decode_windows(content: bytes, path: Path, line: int) -> str:
    text = content.decode("cp1252", errors="replace")
    words = {word for word in text.split() if not word.isascii()}
    if odd := sorted(word for word in words if not _is_western(word)):
        cause = (
            "The file's text encoding is unclear. It is not UTF-8, and Windows-1252 gives "
            f"{odd[0][:30]!r}.{_likely_encoding(content)}"
        )
        raise RetoldError(Problem(cause, SAVE_AS_UTF8, path, line))
    return text


def _is_western(chunk: str) -> bool:
    if "\ufffd" in chunk or SYMBOL_IN_WORD.search(chunk):
        return False
    for word in re.findall(r"[^\W\d_²³¹¼½¾]+", chunk):
        accented = [letter for letter in word.lower() if not letter.isascii()]
        if not any(alphabet.issuperset(accented) for alphabet in WESTERN_ALPHABETS):
            return False
        if len(accented) == len(word) > 3 or re.search("[a-z][À-ÞŠŒŽŸ]", word):
            return False
    return True


def _likely_encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(content[:100_000], cp_exclusion=["cp1252"]).best()
    return f" It may be {best.encoding}." if best and best.coherence else ""
