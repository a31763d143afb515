"""Cuts a sentence into clauses that can each stand alone. In doubt, it is left whole.

The rules know English. In other languages, only a semicolon makes a cut.
"""

import re

from retold.text.words import words

IRREGULAR = (
    "ate|became|began|blew|bought|broke|brought|built|came|caught|chose|drank|drew|drove|fell|felt"
    "|fled|flew|forgot|fought|found|gave|got|grew|heard|held|hid|hit|kept|knew|led|left|lost|made"
    "|met|paid|put|ran|rang|rode|rose|said|sang|sank|sat|saw|sent|shook|slept|sold|spent|spoke"
    "|stole|stood|struck|swam|thought|threw|told|took|tore|went|wept|woke|won|wore|wrote"
)
PAST = rf"(?:[a-z]{{2,}}[a-df-z]ed|{IRREGULAR})"
HELPER = r"(?:is|are|was|were|has|have|had|did|does|could|would|will|can|must|might)(?:n['’]t)?"
VERB = re.compile(rf"\b(?:{PAST}|{HELPER})\b")
PRONOUN = r"(?:I|[Ww]e|[Hh]e|[Ss]he|[Tt]hey)"
DETERMINER = r"(?i:the|an?|his|her|their|its|my|our|two|three|four|five|several|many|some)"
NOUN = rf"(?:{DETERMINER}(?: [\w'’-]+){{1,3}}?|[A-Z][\w'’]+(?: [A-Z]\w+)?)"
JOINT = re.compile(r"[;；] ?|,? (?:and then|and|but|so|yet|because|although|whereas) |, then ")
OWN_SUBJECT = re.compile(rf"{PRONOUN} |(?:it|there|nobody|everyone|{NOUN}) {VERB.pattern}")
SURE_CLAUSE = re.compile(rf"{PRONOUN} |{NOUN} {PAST} (?:the|an?|his|her|their|its|him|them|it)\b")
SHARED_SUBJECT = re.compile(rf"(?:[^,]{{1,60}}, )?({PRONOUN}|{NOUN}) {PAST}\b")
# After one of these, what follows may be only supposed, reported, or about someone else.
EMBEDDING = re.compile(
    r"\b(?:if|unless|whether|that|who|which|said|told|thought|hoped|feared|claimed|not)\b|n['’]t\b",
    re.IGNORECASE,
)
OPENS_SUBORDINATE = re.compile(r"(?:When|While|After|Before|As|Although|Because|Since)\b[^,]*$")
ENCLOSED = re.compile(r"""["“„«][^"”“»]*(?:["”“»]|$)|(?<!\w)['‘].*?(?:['’](?!\w)|$)|\([^()]*\)""")
FEWEST_WORDS = 3


def clauses(sentence: str) -> list[str]:
    found, start, subject = [], 0, ""
    # Speech and asides are never cut.
    masked = ENCLOSED.sub(lambda enclosed: "_" * len(enclosed[0]), sentence)
    for joint in JOINT.finditer(masked):
        before, after = subject + masked[start : joint.start()], masked[joint.end() :]
        if (lent := _subject_for(before, joint[0], after)) is not None:
            found.append(subject + sentence[start : joint.start()])
            start, subject = joint.end(), lent
    if not found:
        return [sentence]
    return [_as_sentence(clause) for clause in (*found, subject + sentence[start:])]


def _subject_for(before: str, joint: str, after: str) -> str | None:
    """None for no cut. Otherwise, the subject that the next clause borrows, if it needs one."""
    if min(len(words(before)), len(words(after))) < FEWEST_WORDS:
        return None
    if joint[0] in ";；":
        return ""
    if not VERB.search(before) or EMBEDDING.search(before) or OPENS_SUBORDINATE.match(before):
        return None
    if "so" in joint and re.search(r"\b(?:would|could|might|can)\b", after):  # an aim, not a fact
        return None
    # With no comma, "met Bo and the man rescued at sea" could be a list.
    plain_list = joint == " and " and not SURE_CLAUSE.match(after)
    if not plain_list and (own := OWN_SUBJECT.match(after)) and not EMBEDDING.search(own[0]):
        return ""
    shared = SHARED_SUBJECT.match(before)
    if shared and re.match(rf"{PAST} ", after) and not re.search(rf"\b{HELPER}\b", before):
        # In "looked tired and worried about it", the two words are not two events.
        return None if re.search(rf"\b{PAST}$", before) else f"{shared[1]} "
    return None


def _as_sentence(clause: str) -> str:
    clause = clause.strip(" ,")
    stop = "." if clause[-1].isalnum() and " " in clause else ""
    return clause[0].upper() + clause[1:] + stop
