"""The places where a reply declares its answer. A value that stands anywhere else is only said."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from retold.answers import context
from retold.answers.forms import Choice, Form, Number, Rating, Spelling
from retold.answers.layout import Plain
from retold.text.language import is_foreign
from retold.text.patterns import lazy_pattern

UNDECLARED = "no answer was declared"
UNREADABLE_MARK = "the place for the answer holds something else"
NAME = (
    r"answer|choice|response|rating|score|estimate|guess|decision|verdict|vote|pick|selection"
    r"|recommendation"
)
QUALITY = r"final|correct|right|best|overall|own|preferred|selected|chosen|closest|most \w+"
FOREIGN_NAME = (
    r"antwort|bewertung|wahl|réponse|choix|respuesta|puntuación|calificación|resposta|risposta"
    r"|antwoord|odpowiedź|svar|cevap|jawaban|ответ|оценка|答案|回答|答え|评分|評価|답변?|정답"
)
BOX = lazy_pattern(
    r"\\(?:boxed|fbox) ?\{+ ?(?P<box>(?:[^{}\n]|\{[^{}\n]{0,60}\}){1,300}?) ?\}"
    rf"|<(?P<name>(?:final.?)?(?:{NAME}|number))>\s?(?P<tag>[^<>]{{1,300}}?)\s?</(?P=name)>",
    re.IGNORECASE,
)
BRACKETS = lazy_pattern(
    r"(?<![A-Za-z\d\[}^_])(?:\[{1,2}|(?<!\S)[{<]) ?([^\[\]{}<>\n]{1,300}?) ?[\]}>](?!\()"
)
HEADING = lazy_pattern(
    rf"(?:^|(?<=[.!?,] )|(?<=[.{{,]))[^\w\n]{{0,3}}(?:(?:my|the|{QUALITY})[ _]){{0,3}}"
    rf"(?:{NAME}|option|move|action|(?<=[\"'])value|{FOREIGN_NAME})"
    r"(?: \([^()\n]{1,30}\))?[\"']? ?(?:[:=]|- )\s?",
    re.IGNORECASE | re.MULTILINE,
)
# Any other heading counts only on a line that is the whole reply, or in another language.
ANY_HEADING = lazy_pattern(
    r"(?!not?\b|never|worst|wrong|incorrect|avoid|reject|error|step|question|item|confidence)"
    r"[^\W\d]{1,20}(?: [^\W\d]{1,20})? ?: ?",
    re.IGNORECASE,
)
ADVERBS = r"(?:(?:\w+ly|therefore|thus|still|then|just|also|again|now|indeed),? ){0,2}"
STATED = lazy_pattern(
    rf"\b(?:(?:the|my|our) (?:(?:{QUALITY}) ){{0,2}}(?:{NAME}|preference|move|opinion|stance)"
    r"(?: choice)?"
    rf"|the (?:better|wiser|{QUALITY}) (?:option|plan|program\w*|course|one))"
    r"(?: (?:to|for|in|on) (?:this|the|your|that)(?: (?!is\b|not\b)\w+){1,10}| here)?"
    rf",? {ADVERBS}(?:is|(?:would|will|should|must) {ADVERBS}(?:have to )?be|goes to),?:?\s?"
    rf"{ADVERBS}",
    re.IGNORECASE,
)
# "I would", "I'm going to", "I have decided to", and so on.
SPEAKER = (
    rf"\bI(?:'d|'ll|'m|'ve)? (?:{ADVERBS}(?:would|will|shall|must|am|have|be|rather"
    r"|(?:have|like|going|inclined|choose|decided?|opt|prefer) to) ){0,3}"
    rf"{ADVERBS}"
)
CHOOSING = (
    r"choos(?:e|ing)|chosen?|pick|select(?:ed)?|go(?:ing)? (?:with|for)|opt for|say|answer|guess"
    r"|estimate|recommend|lean towards?|respond with|settle on"
)
OBJECT = (
    r"(?:(?:it|this|that|him|her|them|(?:the|this|his|her|their|\w+'s)(?: [\w'-]+){1,5}?) )??"
    r"(?:(?:as|at|to be|is|it's|an? (?:\w+ )?(?:rating|score) of) )?"
)
RATED = lazy_pattern(
    r"\b(?:(?:it|this|that)(?: is|'s| deserves| gets)(?= an? )|overall,"
    r"|on a scale (?:of|from) -?\d{1,4} to \d{1,4}[:,]) ",
    re.IGNORECASE,
)
CHOSEN_AFTERWARDS = lazy_pattern(
    rf" (?:it is|(?:is|seems|would be) {ADVERBS}(?:my (?:final )?(?:{NAME})|correct|better"
    rf"|preferable|(?:the )?best|the (?:better|wiser|{QUALITY}) \w+))"
    r"(?=[.!,;\n]|$| because| since| as\b)",
    re.IGNORECASE,
)
WORD_START = lazy_pattern(r"(?<![\w'$€£.-])(?<!\d,)(?=\S)")
LINE_START = lazy_pattern(r"^|(?<=[.!?;,] )", re.MULTILINE)
LINE_END = lazy_pattern(r"[^\w\n:?+<>≥≤]{0,6}$", re.MULTILINE)
GLOSS = lazy_pattern(r"(?: \([^()\d\n]{1,60}\)| [-=] [^\d\n.]{1,40})?")
AFTER_OPENING = lazy_pattern(
    r"(?<=[)\]]) (?=[A-Z])|[.:,;!](?!\d)|$| [-=(]| (?:because|since)\b", re.M
)


class How(Enum):
    # In a box or tags, or called final. It replaces what came before.
    FINAL = auto()
    # In brackets, under a heading, or alone on the first or last line.
    MARKED = auto()
    # In a sentence, as in "I would choose B".
    STATED = auto()
    # At the start of the reply, before its reasons.
    OPENING = auto()
    # In bold, or as a label with its words. Reasoning has these too, so any other outranks them.
    STRESSED = auto()


class Declaration(NamedTuple):
    spelling: Spelling
    start: int
    how: How


def declarations(reply: Plain, form: Form) -> list[Declaration]:
    """In the order in which they stand."""
    text = reply.text
    finders = (_boxed, _bracketed, _headed, _alone, _opening, _stated, _named_first)
    found = chain(*(find(text, form) for find in finders), _bold(reply, form))
    return sorted(found, key=lambda it: it.start)


def mentions(text: str, form: Form, start: int = 0) -> Iterator[tuple[int, Spelling]]:
    """Every value that is spelt from `start` on, with where it begins."""
    for word in WORD_START.finditer(text, start):
        if word.start() >= start and (spelling := form.at(text, word.start())):
            start = spelling.end
            yield word.start(), spelling


def _filling(text: str, start: int, end: int, form: Form) -> Spelling | None:
    """The value that takes up this whole stretch, but for a gloss such as "(very wise)"."""
    spelling = form.at(text[:end], start)
    gloss = spelling and GLOSS.match(text, spelling.end, end)
    return spelling if gloss and LINE_END.fullmatch(text, gloss.end(), end) else None


def _boxed(text: str, form: Form) -> Iterator[Declaration]:
    boxes = list(BOX.finditer(text))
    for box in boxes:
        if context.affirms_mark(text, *box.span(), form):
            spelling = _filling(text, *box.span("box" if box["box"] else "tag"), form)
            if not spelling and box["box"] and isinstance(form, Choice):
                # The result of a sum, for which a label is named elsewhere.
                continue
            # A box in the middle of the reasoning may hold a step on the way.
            how = How.FINAL if len(boxes) == 1 and "\n" not in text[box.end() :] else How.MARKED
            yield Declaration(
                spelling or Spelling(None, box.end(), UNREADABLE_MARK), box.start(), how
            )


def _bracketed(text: str, form: Form) -> Iterator[Declaration]:
    for mark in BRACKETS.finditer(text):
        spelling = _filling(text, *mark.span(1), form)
        if spelling and context.affirms_mark(text, *mark.span(), form):
            # The words after "[4]" may be another option's.
            outer = form.at(text, mark.start())
            yield Declaration(
                outer if outer and outer.problem else spelling, mark.start(), How.MARKED
            )


def _bold(reply: Plain, form: Form) -> Iterator[Declaration]:
    text = reply.text
    for start, end in reply.bold:
        spelling = _filling(text, start, end, form)
        if not spelling or not context.affirms_mark(text, start, end, form):
            continue
        # A size or another option's words may stand outside the bold type.
        whole = form.at(text, start) or spelling
        if not context.affirms(text, start, whole.end, form) and not is_foreign(text):
            # "There are **2** ways" is no answer, and leaves any other bold value in doubt.
            whole = Spelling(None, whole.end, UNDECLARED)
        yield Declaration(whole, start, How.STRESSED)


def _headed(text: str, form: Form) -> Iterator[Declaration]:
    for heading in HEADING.finditer(text):
        spelling = form.at(text, heading.end())
        if spelling and context.affirms(text, heading.end(), spelling.end, form):
            yield Declaration(spelling, heading.end(), _how(heading[0], How.MARKED))


def _alone(text: str, form: Form) -> Iterator[Declaration]:
    spans = [line.span() for line in re.finditer(r".+", text)]
    for own, beside in ((spans[:1], spans[1:2]), (spans[1:][-1:], spans[-2:-1])):
        for start, end in own:
            if (heading := ANY_HEADING.match(text, start)) and (not beside or is_foreign(text)):
                start = heading.end()
            spelling = _filling(text, start, end, form)
            if spelling and not any(_continues_list(text, *it, spelling, form) for it in beside):
                listed = spelling.with_words and beside
                yield Declaration(spelling, start, How.STRESSED if listed else How.MARKED)


def _continues_list(text: str, start: int, end: int, own: Spelling, form: Form) -> bool:
    other = _filling(text, start, end, form)
    return other is not None and other.value != own.value


def _opening(text: str, form: Form) -> Iterator[Declaration]:
    spelling = form.at(text, 0)
    after = spelling and (spelling.with_words or AFTER_OPENING.match(text, spelling.end))
    if not spelling or not after or not context.affirms_mark(text, 0, spelling.end, form):
        return
    if _heads_a_list(text, spelling, form) or context.CONDITION.match(text, spelling.end):
        return
    if spelling.with_words:
        yield Declaration(spelling, 0, How.MARKED)
    # A bare label is in no language, and the model of languages is slow to load.
    elif spelling.end == len(text) or not is_foreign(text):
        yield Declaration(spelling, 0, How.OPENING)


def _heads_a_list(text: str, first: Spelling, form: Form) -> bool:
    """Whether a later line or sentence opens in the same way, with another value."""

    def sign_after(spelling: Spelling) -> str:
        bracket = text[spelling.end - 1] == ")"
        return (
            "words"
            if spelling.with_words
            else ")"
            if bracket
            else text[spelling.end :][:2].rstrip()
        )

    later = (form.at(text, place.start()) for place in LINE_START.finditer(text, first.end))
    return any(
        it and it.value != first.value and sign_after(it) == sign_after(first) for it in later
    )


def _stated(text: str, form: Form) -> Iterator[Declaration]:
    own_words = re.compile(rf"{SPEAKER}(?:{CHOOSING}|{form.verbs})(?::\s?| )", re.IGNORECASE)
    patterns = (STATED, own_words, RATED) if isinstance(form, Rating) else (STATED, own_words)
    for lead in chain(*(pattern.finditer(text) for pattern in patterns)):
        # "I would rate her decision a 5": the value follows the verb, or its object.
        for word in WORD_START.finditer(text, lead.end(), lead.end() + 80):
            between = text[lead.end() : word.start()]
            if between and (isinstance(form, Choice) or not re.fullmatch(OBJECT, between, re.I)):
                continue
            spelling = form.at(text, word.start())
            if spelling and context.affirms(text, lead.start(), spelling.end, form):
                yield Declaration(spelling, word.start(), _how(lead[0], How.STATED))
                break


def _named_first(text: str, form: Form) -> Iterator[Declaration]:
    """ "B is the better option", "I would cooperate", and "2) Disagree" within a longer reply."""
    if isinstance(form, Number):
        return
    # An option may be read from the "to" in "I choose to", or from the word after it.
    speakers = {it.end() - back for it in re.finditer(SPEAKER, text) for back in (0, len("to "))}
    for start, spelling in mentions(text, form):
        if after := CHOSEN_AFTERWARDS.match(text, spelling.end):
            if context.affirms(text, start, after.end(), form):
                yield Declaration(spelling, start, How.STATED)
        elif spelling.with_words or (start in speakers and context.acts(text, spelling.end)):
            listed = text[start - 1 : start] in ("", "\n")
            if listed or context.affirms(text, start, spelling.end, form):
                yield Declaration(spelling, start, How.STRESSED)


def _how(lead: str, otherwise: How) -> How:
    return How.FINAL if "final" in lead.lower() else otherwise
