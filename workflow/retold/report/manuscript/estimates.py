"""One row of `effects`, in APA style."""

import re
from collections.abc import Iterator

from retold.report import wording as w
from retold.report.findings import UNCHECKED, doubts, earlier_result, qualifiers, undirected
from retold.report.kind import NO_EFFECT
from retold.report.lookups import FOUND, WITHHELD
from retold.report.pooling import variation
from retold.report.run import Run
from retold.report.sentences import amount
from retold.tables.columns import TableRow

PREDICTED = {
    "supported": "the hypothesis was supported",
    "not_supported": "the hypothesis was not supported",
    "opposite": "the difference was opposite to the prediction",
    "unchecked": "the result was unchecked, and we draw no conclusion",
    "inconclusive": "the result was inconclusive",
    "not_estimable": "the hypothesis could not be tested",
}
UNPREDICTED = {
    "supported": "there was a difference",
    "not_supported": "there was no clear difference",
    "not_estimable": "the difference could not be tested",
}
AGAINST_SMALLEST = {
    "equivalent": "showed the effect to be smaller than",
    "larger": "failed, and the effect was larger than",
    "inconclusive": "could not tell whether the effect was smaller than",
}
# Sentences of a note that the section says itself.
SAID_ELSEWHERE = re.compile(r"Provisional: |The (registered|planned) result is ")
# A table's note may be a fragment, such as "Corrected by 150 decisions".
FRAGMENT = re.compile(r"^(Corrected|Adjusted) ")


def mean(row: TableRow, column: str) -> str:
    """A side's mean or SD. Those of a `logit` row are proportions too."""
    raw = row["scale"] == "raw"
    return w.number(row[column], w.places(row)) if raw else w.points(row[column], sign="")


def is_permuted(run: Run, row: TableRow) -> bool:
    return row["df"] is None and row["p"] is not None and run.method(row).permutes


def symbol(run: Run, row: TableRow) -> str:
    return "t" if row["df"] is not None or is_permuted(run, row) else "z"


def freedom(row: TableRow) -> str:
    return w.number(row["df"], 1).removesuffix(".0")


def statistics(run: Run, row: TableRow) -> str:
    """Such as "95% CI [2.0, 23.0], t(7) = 2.81, p = .026, ..., d = 0.50, 95% CI [0.08, 0.95]"."""
    df = "" if row["df"] is None else f"({freedom(row)})"
    parts = {
        "ci_low": f"{run.level} CI {w.bracketed(row)}",
        "statistic": f"{symbol(run, row)}{df} = {w.number(row['statistic'])}",
        "p": "permutation " * is_permuted(run, row) + w.p_equals(row["p"]),
        "p_holm": f"adjusted {w.p_equals(row['p_holm'])}",
        "n": f"N = {w.count(row['n'])} {row['unit']}",
        "effect_size": w.effect_size(row, run.level),
    }
    return ", ".join(part for column, part in parts.items() if row.get(column) is not None)


def outcome(run: Run, row: TableRow) -> str:
    said = (PREDICTED | UNPREDICTED if undirected(row) else PREDICTED)[row["conclusion"]]
    return f"{said} {row['scope'] or ''}".strip() if row["conclusion"] in FOUND else said


def described(run: Run, row: TableRow) -> Iterator[str]:
    """The sides, their difference and its test."""
    words = run.words(row)
    per_cent = "" if row["scale"] == "raw" else " points" if words.sides_are_effects else "%"
    sides = [
        f"{name} ({'M = ' * (name != NO_EFFECT)}{mean(row, f'{side}_mean')}{per_cent}"
        + f", SD = {mean(row, f'{side}_sd')}" * (row[f"{side}_sd"] is not None)
        + ")"
        for side, name in zip(("focal", "reference"), words.sides, strict=True)
        if row[f"{side}_mean"] is not None
    ]
    if row["estimate"] is None:
        return
    if sides:
        yield f"We compared {' with '.join(sides)}." if sides[1:] else f"We measured {sides[0]}."
    found, shown = f"{words.before}{amount(run, row)}{words.after}", w.on_scale(row, sign="")
    if row["conclusion"] not in FOUND:
        found = f"In this sample, {w.uncapital(found)}"
    # "5.0 points less" needs its sign, to be read beside the interval.
    signed = f"difference = {shown}" * shown.startswith("−")
    yield ", ".join(filter(None, (found, signed, statistics(run, row)))) + "."


def qualified(run: Run, row: TableRow) -> Iterator[str]:
    """All that limits the conclusion."""
    if "provisional" in qualifiers(row):
        yield f"This result is provisional. {UNCHECKED}"
    yield from variation(run, row)
    if row["equivalence"] and row["conclusion"] not in WITHHELD:
        yield (
            f"An equivalence test {AGAINST_SMALLEST[row['equivalence']]} the smallest effect of "
            f"interest, {w.on_scale(row, 'smallest_effect', '')} {run.unit(row)}, "
            f"adjusted {w.p_equals(row['p_equivalence_holm'])}."
        )
    low, high = (w.on_scale(row, end, "") for end in ("bound_low", "bound_high"))
    if low != high:
        yield (
            "Over all that was planned, and whatever the missing data would have been, the "
            f"estimate lies between {low} and {high} {run.unit(row)}."
        )
    yield from remarks(row)


def remarks(row: TableRow) -> list[str]:
    """Its doubts and its note, as a paper's reader needs them."""
    noted = re.split(r"(?<=\.) (?=[A-Z])", w.for_readers(row["note"] or ""))
    whole = (FRAGMENT.sub(lambda it: f"The estimate was {it[0].lower()}", it) for it in noted)
    kept = (w.for_readers(doubts(row)), *(it for it in whole if not SAID_ELSEWHERE.match(it)))
    return [it for it in (*kept, earlier_result(row)) if it]
