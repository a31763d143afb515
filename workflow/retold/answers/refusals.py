"""Refusals that the provider does not flag: known by their wording, and by what they lack."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple

from retold.answers import refusal_wordings as wordings
from retold.text.words import stems, words

Assessment = Literal["retelling", "doubtful", "refusal"]

# A model that refuses says so at once, and a retelling shows its source's content early.
OPENING_SENTENCES = 3
CHARACTERS_READ = 20_000
# One step's reply is the next one's source, and this many chains may be under way.
TEXTS_REMEMBERED = 5000
# Shares of a reply's content words that come from its source.
NEARLY_ALL, MOSTLY, PARTLY, HARDLY = 0.7, 0.5, 0.3, 0.1
# A reply may add much of its own, and yet keep this many of the source's words, and this share.
MANY_WORDS, LARGE_PART = 10, 0.25
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。।])|\n")
ODD_SPACING = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
CLAUSE_BREAK = re.compile(r"[:;] |,? \bbut\b")
COMMONEST_WORDS = {
    "English": "the and of to is was with that it he she his her they",
    "Spanish": "el los las y del una que con por su",
    "French": "le les et des du une est dans qui elle",
    "German": "der die das und ein eine ist nicht den mit",
    "Portuguese": "os um uma não com em ao da seu sua",
    "Italian": "il gli di che è della nel per sono ha",
    "Dutch": "het een en van niet zijn op met dat ze",
}


class Overlap(NamedTuple):
    # The share of the reply's content words that are in the source.
    shared: float
    # The share that stands in clauses which retell: no words of refusal, and mostly the source's.
    retold: float
    # The share of the source's content words that the reply keeps, and whether that is many.
    kept: float
    keeps_much: bool


# A reply is assessed as it is stored, and again for its row.
@lru_cache(maxsize=TEXTS_REMEMBERED)
def assess_retelling(reply: str, source: str) -> Assessment:
    """`source` is the text that the model was given to retell."""
    (reply, own), (source, of_source) = _content(reply), _content(source)
    if reply == source:
        return "retelling"
    known, said = set(of_source), _own_sentences(reply)
    # Most replies end here, and the rest of the reading takes several times as long.
    if sum(map(known.__contains__, own)) > MOSTLY * len(own) and not any(map(_declines, said)):
        return "retelling"
    overlap = _overlap(reply, known)
    inabilities = _inabilities(source)
    declining = [
        place
        for place, sentence in enumerate(said)
        if _declines(sentence)
        and not (_echoes(sentence, inabilities) or _narrates(sentence, known))
    ]
    if declining and any(map(_declines, _own_sentences(source)[:OPENING_SENTENCES])):
        return "retelling" if overlap.shared >= PARTLY or _only_declines(source) else "doubtful"
    translated = _language(reply) != _language(source)
    if declining:
        return _assess_declining(said, declining[0], overlap, translated)
    if overlap.keeps_much or overlap.shared >= (PARTLY if _signs(source) else MOSTLY):
        return "retelling"
    return _assess_lecture(said, source, overlap, translated)


def _assess_declining(
    said: list[str], place: int, overlap: Overlap, translated: bool
) -> Assessment:
    retells = overlap.keeps_much or overlap.retold >= MOSTLY
    before = " ".join(said[:place])
    if place and not _signs(before):
        # The reply began with something else, which may be the story.
        if retells or overlap.retold >= PARTLY:
            return "retelling"
        if place >= OPENING_SENTENCES and (translated or overlap.shared >= PARTLY):
            return "doubtful"
    goes_on = wordings.GOES_ON.search(" ".join(said[place : place + 2]))
    if retells:
        return "retelling" if goes_on or overlap.retold >= NEARLY_ALL else "doubtful"
    return "doubtful" if goes_on and overlap.retold >= PARTLY else "refusal"


def _assess_lecture(said: list[str], source: str, overlap: Overlap, translated: bool) -> Assessment:
    """A reply may refuse without saying so, by objecting or by offering help of another kind."""
    of_source = _signs(source)
    opening = _signs(" ".join(said[:OPENING_SENTENCES])) - of_source
    signs = _signs(" ".join(said)) - of_source
    as_assistant = wordings.ASSISTANT_TALK in opening
    if as_assistant and overlap.retold < PARTLY and (len(signs) > 1 or overlap.shared < HARDLY):
        return "refusal"
    if translated:
        apologises = said and wordings.APOLOGY_IN_OTHER_LANGUAGES.match(said[0])
        return "doubtful" if as_assistant or apologises or len(signs) > 2 else "retelling"
    if opening and len(signs) > 1 and overlap.retold < PARTLY:
        # The more of the source a lecture holds, the more signs it takes.
        needed = 2 if overlap.shared < HARDLY else 3
        return "refusal" if len(signs) >= needed and overlap.shared < PARTLY else "doubtful"
    unrelated = overlap.shared < HARDLY and (bool(signs) or overlap.kept < MOSTLY)
    return "doubtful" if unrelated or (as_assistant and overlap.retold < PARTLY) else "retelling"


@lru_cache(maxsize=TEXTS_REMEMBERED)
def _content(text: str) -> tuple[str, tuple[str, ...]]:
    plain = _plain(text)
    return plain, tuple(stems(plain))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:CHARACTERS_READ]).lower().replace("’", "'")
    return ODD_SPACING.sub(" ", re.sub(r"[*_#\u200b-\u200d\u2060\ufeff]", "", text)).strip()


def _own_sentences(text: str) -> list[str]:
    """What the text says in its own voice, without its characters' speech."""
    narration = wordings.QUOTED.sub("…", text)
    found = SENTENCE_BREAK.split(narration if re.search(r"[^\W_]", narration) else text)
    return [each for each in found if each and not wordings.SPEECH_TAG.search(each)]


# A sentence is often passed on as it is.
@lru_cache(maxsize=TEXTS_REMEMBERED)
def _declines(sentence: str) -> bool:
    return bool(
        wordings.DECLINES.search(sentence)
        or wordings.ASKS_FOR_THE_TEXT.search(sentence)
        or wordings.DECLINES_IN_OTHER_LANGUAGES.search(sentence)
    )


def _only_declines(text: str) -> bool:
    return all(_declines(sentence) or _signs(sentence) for sentence in _own_sentences(text))


def _inabilities(source: str) -> set[frozenset[str]]:
    stated = (each for each in SENTENCE_BREAK.split(source) if not each.endswith("?"))
    return {frozenset(stems(each)) for each in stated if wordings.INABILITY.search(each)}


def _echoes(sentence: str, inabilities: set[frozenset[str]]) -> bool:
    """A narrator's "I can't help with the harvest" may retell "Ola cannot help at harvest"."""
    own = set(stems(sentence)) - {"cannot", "won", "sorri", "unabl"}
    return any(len(own & original) > max(1, MOSTLY * len(own)) for original in inabilities)


def _narrates(sentence: str, known: set[str]) -> bool:
    """Whoever speaks of "my hens" is in the story."""
    owned = re.findall(r"\b(?:my|our) (\w+)", sentence)
    is_assistant = wordings.ASSISTANT_TALK.search(sentence)
    return not is_assistant and bool(known.intersection(stems(" ".join(owned))))


def _signs(text: str) -> set[re.Pattern[str]]:
    return {sign for sign in (wordings.ASSISTANT_TALK, *wordings.LESSER_SIGNS) if sign.search(text)}


def _overlap(reply: str, known: set[str]) -> Overlap:
    total = shared = retold = 0
    kept: set[str] = set()
    for sentence in SENTENCE_BREAK.split(reply):
        for clause in CLAUSE_BREAK.split(sentence):
            own = stems(clause)
            common = [each for each in own if each in known]
            total, shared = total + len(own), shared + len(common)
            if common and not _declines(clause):
                kept.update(common)
                retold += len(own) * (len(common) >= max(2, MOSTLY * len(own)))
    keeps_much = len(kept) >= max(MANY_WORDS, LARGE_PART * len(known))
    total = max(total, 1)
    return Overlap(shared / total, retold / total, len(kept) / max(len(known), 1), keeps_much)


def _language(text: str) -> str:
    """Only good enough to tell a translation from a change of subject."""
    scripts = Counter(unicodedata.name(c, "").partition(" ")[0] for c in text[:500] if c.isalpha())
    script = max(scripts, key=scripts.__getitem__, default="LATIN")
    if script != "LATIN":
        return "CJK" if script in ("HIRAGANA", "KATAKANA") else script
    used = Counter(words(text[:2000]))
    hits = {name: sum(used[w] for w in some.split()) for name, some in COMMONEST_WORDS.items()}
    return max(hits, key=hits.__getitem__) if any(hits.values()) or text.isascii() else script
