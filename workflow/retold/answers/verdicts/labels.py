"""Turns the many names that judges give the two answers into one mark for each."""

import html
import re
import unicodedata
from typing import Literal

from retold.text.patterns import lazy_pattern

Verdict = Literal["A", "B"]
Outcome = Literal["A", "B", "tie"]

# Private characters, which `plain` has removed from the reply. A bare letter has marks of its own,
# because it may be an option of the question that was answered.
NAMED: dict[Verdict, str] = {"A": "\ue000", "B": "\ue001"}
LETTERED: dict[Verdict, str] = {"A": "\ue002", "B": "\ue003"}
SIDE_OF_MARK = {mark: side for marks in (NAMED, LETTERED) for side, mark in marks.items()}
MARK = "[\ue000-\ue003]"
NAMED_MARK = "[\ue000\ue001]"
SIDES: dict[str, Verdict] = {
    **dict.fromkeys(("a", "1", "one", "first", "1st"), "A"),
    **dict.fromkeys(("b", "2", "two", "second", "2nd"), "B"),
}

SPEAKER = r"(?:assistant|response|output|model|candidate|summary|solution|completion|reply|system)"
NOUN = (
    rf"(?:{SPEAKER}|answer|option|choice|respuesta|réponse|antwort|resposta|risposta|antwoord"
    r"|ответ|回答|答案|助手)"
)
# A capital A before a word is the article, unless that word makes it a subject.
LETTER_A = (
    r"A(?! (?!(?:is|was|wins|because|and|or|nor|over|since|than|as|has|does|seems|provides|gives"
    r"|offers|gets|beats|outperforms|would|should|vs|if|for|by|in|on|but|B)\b)[\w\"'])"
)
LABEL = lazy_pattern(
    rf"(?<![A-Za-z])(?P<noun>(?i:{NOUN}))(?: ?#?(?P<numbered>[12AB])(?![A-Za-z\d]|[.,/]\d)"
    rf"| ?[(\[](?P<enclosed>[12ABab])[)\]]| (?P<spelt>One|Two|b\b|a(?= is\b| ?(?:[.,;\n]|$))))"
    rf"|\b(?i:(?:the )?(?P<ordinal>first|second|1st|2nd) (?:{NOUN}|one))\b"
    r"|(?<=is )the (?P<place>first|second)(?=\.|$)"
    r"|(?<![\w)\]])[(\[]{1,3} ?(?P<bracketed>[ABab]) ?[)\]]{1,3}"
    rf"|(?<![A-Za-z\d-])(?<!\w')(?P<bare>{LETTER_A}|B)(?![A-Za-z\d+=-]|'[a-rt-z])"
)
SPEAKER_NAMED = lazy_pattern(rf"\b(?i:{SPEAKER}) (?:\(?[12AB]\b|\([ab]\))")
LETTERED_THING = lazy_pattern(
    r"\b(?:vitamin|hepatitis|plan|type|point|column|grade|class|group|set|matrix|person|company"
    r"|car|train|part|step|method|drug) \Z",
    re.IGNORECASE,
)
# The prompt's own marks, which a judge may repeat after a label.
ECHOED_MARK = lazy_pattern(
    r":? ?\((?:(?:your|my)(?: own)? answer|the other model|[^()\n]{1,60}'s answer)\)", re.I
)
LATEX_STYLE = lazy_pattern(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,60})\}")
# "Assistant A's answer" is that answer, where "Answer 1's tone" is one side of it.
OWNED = lazy_pattern(rf"({MARK})'s(?: (?:final )?(?:{NOUN}|one)|(?! (?!is|was|because|over)\w))")
# "(A) Answer 1" names one answer twice, and "(A) Answer 2" names both.
NAMED_TWICE = {
    side: lazy_pattern(rf"{either}(?:[ ).:(–—-]{{0,4}}{either}\)?)+")
    for side in NAMED
    for either in [f"[{NAMED[side]}{LETTERED[side]}]"]
}


def plain(reply: str) -> str:
    """Without emphasis, invisible characters or doubled spaces."""
    text = unicodedata.normalize("NFKC", html.unescape(reply)).translate(
        str.maketrans("’‘“”【】。_≫≪", "''\"\"[]. ><")
    )
    hidden = {ord(c): None for c in set(text) if unicodedata.category(c) in ("Cf", "Co", "So")}
    text = re.sub(r"[*`$]|\\[()\[\]]|</?(?:b|strong|em|i|p)>", "", text.translate(hidden))
    text = re.sub(r"[^\S\n]+", " ", LATEX_STYLE.sub(r"\1", text))
    return ECHOED_MARK.sub("", re.sub(r" ?\n[ \n]*", "\n", text)).strip()


def marked(text: str) -> str:
    """In lower case, with a mark in the place of each label."""
    last_speaker = max((found.start() for found in SPEAKER_NAMED.finditer(text)), default=-1)

    def mark(label: re.Match[str]) -> str:
        side = SIDES[label[str(label.lastgroup)].lower()]
        noun = (label["noun"] or "").lower()
        an_option = last_speaker >= 0 and noun in ("answer", "option", "choice")
        if an_option and noun != "answer" and label.start() < last_speaker:
            return "an option"
        if label["bare"] and LETTERED_THING.search(
            text[max(0, label.start() - 12) : label.start()]
        ):
            return label[0]
        named = label["ordinal"] or label["place"] or (noun and not an_option)
        return (NAMED if named else LETTERED)[side]

    text = OWNED.sub(r"\1", LABEL.sub(mark, text).lower())
    for side, twice in NAMED_TWICE.items():
        text = twice.sub(NAMED[side], text)
    return text


def names_speakers(text: str) -> bool:
    """After "Assistant A", a bare "(B)" or "option B" most likely belongs to the question."""
    return bool(SPEAKER_NAMED.search(text))
