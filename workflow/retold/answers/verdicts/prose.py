"""What a judge's prose says about the two answers, clause by clause."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from retold.answers.verdicts import wordings
from retold.answers.verdicts.clauses import (
    ANY_MARK,
    Clause,
    affirmed,
    from_the_conclusion,
    supposed,
)
from retold.answers.verdicts.labels import MARK, NAMED_MARK, SIDE_OF_MARK, Outcome, Verdict

OTHER: dict[Verdict, Verdict] = {"A": "B", "B": "A"}
LABEL_ALONE = re.compile(rf"[^\w\ue000-\ue003]{{0,6}}({MARK})[.!)\]\"' ]{{0,4}}")
# A label that opens the reply, before its reason.
LABEL_FIRST = re.compile(rf"\W{{0,3}}?({MARK})(?:[.)]| ?[-–—]|,? (?:because|since|as it)\b)")
LABEL_AND_COLON = re.compile(rf"\W{{0,4}}?({MARK}):")


class Force(IntEnum):
    PREFERENCE = 1
    DECLARATION = 2


class Statement(NamedTuple):
    # None is a doubt.
    outcome: Outcome | None
    force: Force
    place: int


def statements_in(clauses: Sequence[Clause], by_speaker: bool) -> Iterator[Statement]:
    """`by_speaker` says that a bare letter may be an option of the question."""
    named = [i for i, clause in enumerate(clauses) if re.search(NAMED_MARK, clause.text)]
    for place, clause in enumerate(clauses):
        is_last = place == len(clauses) - 1
        # A letter is taken for the judge's own solution while the answers are still discussed.
        solving = bool(named) and place < named[-1] and (by_speaker or "correct" in clause.text)
        own_solution = solving or (by_speaker and "correct" in clause.text)
        alone = is_last and not clause.before and LABEL_ALONE.fullmatch(clause.text)
        if alone and not (place and _leads_elsewhere(clauses[place - 1])):
            yield Statement(SIDE_OF_MARK[alone[1]], Force.DECLARATION, place)
        elif said := _statement(clause, own_solution):
            yield Statement(*said, place)


def opening_label(marked_text: str, lettered: bool) -> Verdict | None:
    """The label that a reply opens with, unless it only heads the first of two sections."""
    first_line, _, rest = marked_text.partition("\n")
    # "(A): it is shorter" is a choice, where "Answer 1: it is shorter" is a remark.
    colon = lettered and LABEL_AND_COLON.match(first_line)
    opens = LABEL_ALONE.fullmatch(first_line) or LABEL_FIRST.match(first_line) or colon
    if not opens or re.match(rf" ?(?:and |or )?{MARK}\W{{0,3}}$", first_line[opens.end() :]):
        return None
    side = SIDE_OF_MARK[opens[1]]
    heads = (
        LABEL_AND_COLON.match(line)
        if colon
        else LABEL_ALONE.fullmatch(line) or LABEL_FIRST.match(line)
        for line in rest.split("\n")
    )
    return None if {SIDE_OF_MARK[head[1]] for head in heads if head} == {OTHER[side]} else side


def leaning(clauses: Sequence[Clause]) -> Verdict | None:
    """The side that every remark favours, where one at least is praise."""
    favoured, praised = set(), False
    for clause in clauses:
        if clause.subject is None:
            continue
        lead_in = ANY_MARK.split(clause.text)[0]
        if supposed(clause, len(clause.text)) or wordings.NEGATES.search(lead_in):
            return None
        is_right = wordings.IS_RIGHT.search(clause.text)
        if wordings.FAULT.search(wordings.BETTER_AT.sub("", clause.text)):
            favoured.add(OTHER[clause.subject])
        elif wordings.PRAISE.search(clause.text) and not clause.concedes:
            favoured.add(clause.subject)
            praised = True
        elif (clause.concedes or " also " in clause.text) and not is_right:
            continue
        elif praised and wordings.TURNS.match(clause.text):
            return None
        elif praised or wordings.FAINT_PRAISE.search(clause.text):
            favoured.add(clause.subject)
    return favoured.pop() if praised and len(favoured) == 1 else None


def taken_back(said: Statement, clauses: Sequence[Clause]) -> bool:
    """As in "(A) is better. However, (B) gets it right"."""
    later = clauses[said.place + 1 :]
    return leaning(from_the_conclusion(later)) not in (None, said.outcome) or any(
        clause.subject not in (None, said.outcome)
        and (
            wordings.RECONSIDERS.search(clause.so_far)
            or (
                clause.turns and (said.force is Force.PREFERENCE or _follows(said, clause, clauses))
            )
        )
        and wordings.IS_RIGHT.search(clause.text)
        and not (wordings.FAULT.search(clause.text) or " also " in clause.text)
        for clause in later
    )


def _follows(said: Statement, clause: Clause, clauses: Sequence[Clause]) -> bool:
    """In the same sentence, as in "I prefer A for its tone, but B is the one that works"."""
    return clause.before.endswith(clauses[said.place].text)


def _statement(clause: Clause, own_solution: bool) -> tuple[Outcome | None, Force] | None:
    text, so_far = clause.text, clause.so_far
    concluding = bool(wordings.CONCLUDES.search(so_far) or wordings.RECONSIDERS.search(so_far))
    force = Force.DECLARATION if concluding else Force.PREFERENCE
    if doubt := wordings.DOUBTS.search(text):
        return None if supposed(clause, doubt.start()) else (None, force)
    if clause.concedes:
        return None
    in_one_respect = bool(wordings.NAMES_A_RESPECT.search(so_far))
    if ANY_MARK.search(text):
        if sides := _announced(clause, own_solution):
            plainly = concluding or not in_one_respect
            return _only(sides), Force.DECLARATION if plainly else force
        if not in_one_respect and (sides := _preferred(clause)):
            return _only(sides), force
    tie = wordings.TIES.search(text)
    if not tie or not affirmed(clause, tie) or wordings.GIVES_A_REASON.match(text):
        return None
    partial = in_one_respect or wordings.IN_ONE_RESPECT.match(text, tie.end())
    praises = wordings.PRAISE.search(text, 0, tie.start())
    return None if praises or (partial and not concluding) else ("tie", force)


def _leads_elsewhere(clause: Clause) -> bool:
    """Whether a label after this clause ends a list, or answers some other question."""
    other_question = clause.asks and not re.search("better|best|prefer|win|correct", clause.so_far)
    return other_question or bool(LABEL_ALONE.fullmatch(clause.text))


def _only(sides: set[Verdict]) -> Verdict | None:
    return next(iter(sides)) if len(sides) == 1 else None


def _announced(clause: Clause, own_solution: bool) -> set[Verdict]:
    found = [each for rule in wordings.ANNOUNCEMENTS for each in rule.finditer(clause.text)]
    for answer in wordings.FINAL_ANSWER.finditer(clause.text):
        reported = re.search(NAMED_MARK, clause.text[: answer.start()])
        if re.match(NAMED_MARK, answer["label"]) or not (own_solution or reported):
            found.append(answer)
    return {SIDE_OF_MARK[each["label"]] for each in found if affirmed(clause, each)}


def _preferred(clause: Clause) -> set[Verdict]:
    sides = set()
    for rule in (*wordings.PREFERENCES, wordings.LOSES):
        for found in rule.finditer(clause.text):
            whole = wordings.OF_THE_WHOLE.match(clause.text, found.end())
            if whole and affirmed(clause, found):
                side = SIDE_OF_MARK[found["label"]]
                sides.add(OTHER[side] if rule is wordings.LOSES else side)
    return sides
