"""A judge's prose as clauses, each with the answer that it is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from retold.answers.verdicts import wordings
from retold.answers.verdicts.labels import MARK, NAMED_MARK, SIDE_OF_MARK, Verdict

# How many characters away a word such as "not" or "if" may still bear on a choice.
REACH = 300
ANY_MARK = re.compile(MARK)
# A heading such as "Verdict:" belongs with the line below it.
HEADING = re.compile(
    r"\b(verdict|winner|decision|judge?ment|conclusion|final answer|choice|is)(?::|(?<!is))\n"
)


class Clause(NamedTuple):
    text: str
    # The sentence up to this clause.
    before: str
    asks: bool
    subject: Verdict | None

    @property
    def so_far(self) -> str:
        return f"{self.before} {self.text}"

    @property
    def concedes(self) -> bool:
        """After a remark on one answer, "while" sets the other beside it, and concedes nothing."""
        contrasts = self.text.startswith("while") and ANY_MARK.search(self.before)
        return bool(wordings.CONCEDES.match(self.text)) and not contrasts

    @property
    def turns(self) -> bool:
        return bool(wordings.TURNS.match(self.text) or wordings.TURNS.match(self.before))


def clauses_of(marked_text: str, by_speaker: bool) -> list[Clause]:
    text = wordings.COMPARED_WITH.sub(rf"\1 {wordings.RIVAL}", HEADING.sub(r"\1: ", marked_text))
    found: list[Clause] = []
    mark = ""
    for sentence in filter(None, wordings.SENTENCE_BREAK.split(text)):
        before = ""
        for part in wordings.CLAUSE_BREAK.split(sentence):
            if mark and (pronoun := wordings.PRONOUN.match(part)):
                part = pronoun[1] + mark + part[pronoun.end() :]
            marks = re.findall(NAMED_MARK if by_speaker else MARK, part)
            if marks or not before:
                mark = marks[0] if len({SIDE_OF_MARK[each] for each in marks}) == 1 else ""
            found.append(Clause(part, before, sentence.endswith("?"), SIDE_OF_MARK.get(mark)))
            before = f"{before} {part}"[-REACH:]
    return found


def from_the_conclusion(clauses: Sequence[Clause]) -> Sequence[Clause]:
    starts = [i for i, clause in enumerate(clauses) if wordings.CONCLUDES.match(clause.text)]
    return clauses[starts[-1] :] if starts else ()


def affirmed(clause: Clause, found: re.Match[str]) -> bool:
    start = found.start("label" if found.re.groupindex else 0)
    lead_in = clause.text[max(0, start - REACH) : start]
    sequel = clause.text[found.end() : found.end() + REACH]
    one_of_a_pair = re.search(rf"(?:{MARK} and|\bor) \Z", lead_in[-8:])
    negated = wordings.NEGATES.search(re.split(r"[,:]| and ", lead_in)[-1])
    conditional = wordings.CONDITIONAL.search(wordings.FORCED.sub("", sequel))
    return not (one_of_a_pair or negated or conditional or supposed(clause, start))


def supposed(clause: Clause, position: int) -> bool:
    lead_in = clause.text[max(0, position - REACH) : position]
    if wordings.REPORTS.search(lead_in):
        return True
    if not re.match(r"(?:but|so|yet|therefore|thus|hence)\b", clause.text):
        lead_in = f"{clause.before} {lead_in}"
    return clause.asks or bool(wordings.SUPPOSES.search(wordings.FORCED.sub("", lead_in)))
