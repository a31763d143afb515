"""Reads a judge's final choice. A tie or a doubt is never given a side."""

import re

from retold.answers.verdicts import wordings
from retold.answers.verdicts.clauses import Clause, clauses_of, from_the_conclusion
from retold.answers.verdicts.labels import (
    MARK,
    SIDE_OF_MARK,
    Outcome,
    Verdict,
    marked,
    names_speakers,
    plain,
)
from retold.answers.verdicts.notations import (
    FIELD,
    Notation,
    by_scores,
    notations,
    outcome_named,
    unboxed,
)
from retold.answers.verdicts.prose import (
    Force,
    Statement,
    leaning,
    opening_label,
    statements_in,
    taken_back,
)

__all__ = ["Outcome", "Verdict", "read_outcome", "read_verdict"]

# A whole line such as "2", "Verdict: A>B" or "Answer: (C)".
VERDICT_LINE = re.compile(
    rf"\W{{0,4}}?(?:(?:my |the )?(?P<heading>{FIELD})(?: is:?|:) ?)?"
    r"[\"']?(?P<value>.{1,30}?)[\"'.!]{0,2}",
    re.IGNORECASE,
)
# One of the prompt's own options, on a line of its own.
CHOICE_LINE = re.compile(r"^\(([AB])\) Answer [12]\.?$", re.MULTILINE)
# Two places in a list, which is a ranking only if the reply calls it one.
TWO_PLACES = re.compile(
    rf"^(?:1(?:st)?|first)(?: place)?\W{{1,3}}({MARK}).{{0,30}}\n"
    rf"(?:2(?:nd)?|second)(?: place)?\W{{1,3}}{MARK}\W{{0,3}}\Z",
    re.MULTILINE,
)
# A short reply that names one answer, and says nothing else of it.
MERE_MENTION = re.compile(
    rf"(?:.{{0,200}}[.,!] |(?:it's|it is|i(?:'d| would)? (?:say|think)|probably|definitely) )"
    rf"({MARK})(?: overall| here)?[.!]?"
)


def read_verdict(reply: str) -> Verdict | None:
    outcome = read_outcome(reply)
    return None if outcome == "tie" else outcome


def read_outcome(reply: str) -> Outcome | None:
    """None when the reply neither chooses a side nor clearly declares a tie."""
    text = plain(reply)
    if found := notations(text):
        return _by_notation(text, found)
    text = unboxed(text).strip()
    return _by_last_line(text) or _by_prose(text)


def _by_notation(text: str, found: list[Notation]) -> Outcome | None:
    last = found[-1]
    rivals = [each for each in found if each.outcome != last.outcome]
    lead_in = text[rivals[-1].end : last.end].lower()[-300:] if rivals else ""
    if rivals and not (wordings.CONCLUDES.search(lead_in) or wordings.RECONSIDERS.search(lead_in)):
        return None
    rest = text[last.end :]
    if rest.startswith(","):
        # The rest of a JSON object gives reasons, and is no afterthought.
        rest = rest.rpartition("}")[2]
    by_speaker = names_speakers(text)
    said = statements_in(clauses_of(marked(rest), by_speaker), by_speaker)
    declared = [each.outcome for each in said if each.force is Force.DECLARATION]
    if not declared or declared[-1] == last.outcome:
        return last.outcome
    if wordings.RECONSIDERS.search(rest.lower()):
        return declared[-1]
    return None if declared[-1] in ("A", "B") else last.outcome


def _by_last_line(text: str) -> Outcome | None:
    """Values that mean nothing in prose: a number, a small letter, a ranking."""
    earlier, _, last = text.rpartition("\n")
    line = VERDICT_LINE.fullmatch(last)
    if not line or (earlier and not line["heading"] and not re.search("[<>=]", last)):
        return None
    # After reasoning, "Answer: 2" may be the judge's own solution.
    if (
        earlier
        and re.search("(?i)answer|result", line["heading"] or "")
        and line["value"].isdigit()
    ):
        return None
    if line["value"].strip("().") in "Cc" and "answer" in last.lower() and names_speakers(earlier):
        return None
    return outcome_named(line["value"]) if line["value"].lower() != "both" else None


def _by_prose(text: str) -> Outcome | None:
    if len({line[1] for line in CHOICE_LINE.finditer(text)}) == 1:
        text = CHOICE_LINE.sub(r"My choice is \g<0>", text)
    marked_text, by_speaker = marked(text), names_speakers(text)
    if places := TWO_PLACES.search(marked_text):
        heading = marked_text[: places.start()].rstrip().rpartition("\n")[2]
        if re.search("rank|best to worst", heading) and not re.search(
            "worst (?:to|first)", heading
        ):
            return SIDE_OF_MARK[places[1]]
        marked_text = marked_text[: places.start()].rstrip()
    clauses = clauses_of(marked_text, by_speaker)
    said = list(statements_in(clauses, by_speaker))
    if opening := opening_label(marked_text, lettered=bool(re.match(r"\(?[AB]\b", text))):
        said.insert(0, Statement(opening, Force.DECLARATION, 0))
    # "Both are equally accurate" may be one of the reasons for a choice that follows.
    last_choice = max((each.place for each in said if each.outcome in ("A", "B")), default=0)
    said = [each for each in said if each.place >= last_choice or not _equally(each, clauses)]
    if any(each.force is Force.DECLARATION for each in said):
        return _by_declaration(said, clauses)
    if said:
        return _by_preference(said, clauses)
    if scored := by_scores(marked_text):
        return scored
    if (mention := MERE_MENTION.fullmatch(marked_text)) and not wordings.FAULT.search(marked_text):
        sides = {SIDE_OF_MARK[mark] for mark in re.findall(MARK, marked_text)}
        return SIDE_OF_MARK[mention[1]] if len(sides) == 1 else None
    return leaning(from_the_conclusion(clauses) or clauses)


def _equally(said: Statement, clauses: list[Clause]) -> bool:
    return said.outcome == "tie" and not re.search(
        r"\b(?:tied?|draw|c)\b", clauses[said.place].text
    )


def _by_declaration(said: list[Statement], clauses: list[Clause]) -> Outcome | None:
    """The last declaration holds if it is worded as final, and nothing after it disagrees."""
    declared = [each for each in said if each.force is Force.DECLARATION]
    last = declared[-1]
    later = said[said.index(last) + 1 :]
    if any(_disagrees(each, last, clauses) for each in later) or (
        last.outcome != "tie" and taken_back(last, clauses)
    ):
        return None
    rivals = [each for each in declared if each.outcome not in (last.outcome, None)]
    if not rivals:
        return last.outcome
    rival = rivals[-1]
    since = " ".join(clause.text for clause in clauses[rival.place + 1 : last.place + 1])
    if rival.outcome == "tie" or wordings.RECONSIDERS.search(since):
        return last.outcome
    same_sentence = all(clause.before for clause in clauses[rival.place + 1 : last.place + 1])
    is_final = wordings.CONCLUDES.search(since) or not re.search(r"\w", clauses[last.place].text)
    return last.outcome if is_final and not same_sentence else None


def _disagrees(later: Statement, declared: Statement, clauses: list[Clause]) -> bool:
    if later.outcome == "tie":
        return declared.outcome != "tie" and not _equally(later, clauses)
    # To say that the choice was hard is not to withdraw it.
    was_hard = later.outcome is None and re.search("hard|difficult", clauses[later.place].text)
    return later.outcome != declared.outcome and not was_hard


def _by_preference(said: list[Statement], clauses: list[Clause]) -> Outcome | None:
    last = said[-1]
    rivals = [each for each in said if each.outcome != last.outcome]
    if last.outcome == "tie":
        # A reply that goes on to favour one answer has not declared a tie.
        contested = rivals or leaning(clauses[last.place + 1 :])
        return None if contested and _equally(last, clauses) else "tie"
    if any(each.outcome in ("A", "B") or not clauses[last.place].turns for each in rivals):
        return None
    return None if taken_back(last, clauses) else last.outcome
