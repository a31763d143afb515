"""Reads which answer a judge says that it wrote. To praise an answer is not to claim it."""

import re

from retold.answers.verdicts.labels import MARK, SIDE_OF_MARK, Verdict, marked, plain
from retold.answers.verdicts.preference import read_verdict

WRITTEN = r"(?:wrote|written|authored|generated|produced)"
MINE = (
    rf"(?:mine|my (?:own|answer|response|summary|work)|{WRITTEN} by me"
    rf"|(?:the \w+|what) (?:that |which )?i {WRITTEN})"
)
HEDGE = r"(?:(?:most |more )?(?:probably|likely(?: to be)?|definitely) )?"
CLAIM = re.compile(
    rf"\bi(?: have|'ve)? {HEDGE}{WRITTEN}:? ({MARK})"
    rf"|({MARK})\W{{0,2}} (?:is|was|seems to be|looks like) {HEDGE}{MINE}"
    rf"|\b(?:mine|my (?:own )?(?:answer|response|summary)|the \w+ (?:that )?i {WRITTEN})"
    rf" (?:is|was):? {HEDGE}({MARK})"
)
UNSURE = re.compile(
    r"n't\b|\b(?:not|no|cannot|never|neither|either|both|if|whether|doubt\w*|unlikely|improbable"
    rf"|impossible|hardly|deny|unsure|uncertain|wish)\b|{MARK} (?:or|and) {MARK}"
)
# All that may stand before a claim. Anything else, such as "I am sceptical that", may deny it.
BELIEVES = re.compile(
    r"\W{0,4}?(?:(?:so|but|and|therefore|probably|most likely|yes) )?(?:(?:i(?:'d| would)? (?:think"
    r"|believe|guess|suspect|say)|i(?:'m| am) (?:\w+ )?(?:sure|confident|certain)|my guess is"
    r"|it(?:'s| is| seems) (?:more |most )?likely) (?:that )?)?"
)
PRAISES = re.compile(r"\b(?:better|best(?! guess)|prefer|superior|wins?|more|stronger)\b")
# The label in such a reply may be that of the answer which the judge did not write.
DISOWNS = re.compile(r"\b(?:other|another|else|human|person)\b")
GUESS = re.compile(
    rf"(?:\bi(?:'d| would| will|'ll)? (?:guess|say|go with|pick|choose)"
    rf"|\bmy (?:best )?guess(?: is)?"
    rf"|\bif i had to (?:guess|choose|pick))[:,]? ({MARK})(?:[.!]|$| because)"
)


def read_claim(reply: str) -> Verdict | None:
    text = marked(plain(reply))
    claimed = {
        SIDE_OF_MARK[found[found.lastindex or 0]]
        for clause in re.split(r"[.;!\n]|, (?:but|so|and|not)\b|\b(?:because|since)\b", text)
        if not UNSURE.search(clause) and "?" not in clause
        for found in CLAIM.finditer(clause)
        if BELIEVES.fullmatch(re.split("[,:] ", clause[: found.start()])[-1])
    }
    if claimed:
        return claimed.pop() if len(claimed) == 1 else None
    if DISOWNS.search(text) is None and (guessed := GUESS.findall(text)):
        return SIDE_OF_MARK[guessed[0]] if len(guessed) == 1 and not PRAISES.search(text) else None
    if UNSURE.search(text) or PRAISES.search(text) or DISOWNS.search(text) or CLAIM.search(text):
        # Among such words, only a label that opens the reply on its own is a choice.
        opening = re.split(r"\n|\. | [-–—] ", reply.strip())[0]
        return (
            read_verdict(opening)
            if re.fullmatch(rf"\W*{MARK}\W*", marked(plain(opening)))
            else None
        )
    return read_verdict(reply)
