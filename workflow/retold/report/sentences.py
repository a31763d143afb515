"""An estimate in words: what was found, and how sure that is."""

from collections.abc import Iterator, Sequence

from retold.report import wording as w
from retold.report.lookups import FOUND, WITHHELD, RunTables
from retold.report.pooling import variation
from retold.report.run import Run
from retold.tables.columns import TableRow


def amount(run: Run, row: TableRow) -> str:
    """Such as "12.5 percentage points more"."""
    size = w.on_scale(row, sign="")
    ways = ("higher", "lower") if row["scale"] == "raw" else ("more", "less")
    return f"{size.lstrip('−')} {run.unit(row)} {ways[size.startswith('−')]}"


def claim(run: Run, row: TableRow, size: str = "") -> str:
    """With no statistics, and no full stop. It reaches no further than the test does."""
    words = run.words(row)
    sentence = f"{words.before}{size or amount(run, row)}{words.after}"
    scope = row["scope"] if row["conclusion"] in FOUND else "in this sample"
    return f"{w.capital(scope)}, {w.uncapital(sentence)}" if scope else sentence


def found(run: Run, row: TableRow) -> str:
    adjusted = w.p_equals(row["p_holm"])
    return f"{claim(run, row)} ({run.level} interval {w.interval(row)}; adjusted {adjusted})."


def in_brief(run: Run, rows: Sequence[TableRow]) -> str:
    """For one hypothesis in one or more cells, which have the same conclusion."""
    row = rows[0]
    if row["conclusion"] == "not_estimable":
        return "The data allow no test."
    low, high = (pick(rows, key=lambda it: it["estimate"]) for pick in (min, max))
    near, far = (amount(run, it) for it in sorted((low, high), key=lambda it: abs(it["estimate"])))
    size = far if near == far else f"{near.split()[0]} to {far}"
    if near.split()[-1] != far.split()[-1]:
        size = f"between {amount(run, low)} and {amount(run, high)}"
    doubt = row["conclusion"] == "not_supported" and row["equivalence"] != "equivalent"
    ending = ", but the test cannot rule out chance." if doubt else "."
    return f"{claim(run, row, size)}{ending} {size_of_effect(run, row, tested=False)}".strip()


def size_of_effect(run: Run, row: TableRow, tested: bool = True) -> str:
    """Against the smallest effect that would matter; blank if none was declared."""
    if not row["equivalence"] or row["conclusion"] in WITHHELD:
        return ""
    size = f"{w.on_scale(row, 'smallest_effect', '')} {run.unit(row)}"
    least = f"{size}, the least that would matter"
    test = f" (equivalence test, adjusted {w.p_equals(row['p_equivalence_holm'])})" * tested
    if row["equivalence"] == "larger":
        return f"The effect is larger than {least}."
    if row["equivalence"] == "inconclusive":
        cannot = "The data cannot" if row["caution"] else "There is too little data to"
        return f"{cannot} tell whether the effect reaches {least}{test}."
    if row["conclusion"] == "not_supported":
        return f"There is no effect of this size: the data rule out {least}{test}."
    return f"The effect is smaller than {least}{test}."


def certainty(run: Run, row: TableRow) -> str:
    return " ".join(filter(None, (of_the_test(run, row), size_of_effect(run, row))))


def of_the_test(run: Run, row: TableRow) -> str:
    low, high = row["ci_low"], row["ci_high"]
    if low is None or high is None:
        return "There is no interval, so the size of the effect is unknown."
    # An end that is printed as zero does not exclude zero.
    nearest = w.on_scale(row, "ci_low" if low > 0 else "ci_high")
    clear_of_zero = (low > 0 or high < 0) and bool(nearest.strip("0."))
    if row["conclusion"] != "not_supported":
        return "" if clear_of_zero else "The interval is wider than the test, and reaches zero."
    if row["equivalence"] == "equivalent":
        return ""
    if clear_of_zero:
        return (
            "The unadjusted interval excludes zero, but the adjusted test, which decides, is not "
            f"passed at {run.study.analysis.alpha:g}. This does not show that there is no effect."
        )
    return (
        "Chance could explain that. It does not show that there is no effect: the data fit any "
        f"difference from {w.interval(row)} {run.unit(row)}."
    )


def disagrees(run: RunTables, row: TableRow, other: TableRow) -> bool:
    """One method finds a difference and the other does not, or they find opposite ones."""
    if row["p_holm"] is None or other["p_holm"] is None:
        return False
    first, second = (
        (it["estimate"] > 0) if it["p_holm"] <= run.study.analysis.alpha else None
        for it in (row, other)
    )
    return bool(first != second)


def notes(run: Run, row: TableRow, others: list[TableRow]) -> Iterator[str]:
    kind = run.kind_of(row)
    if row["note"]:
        yield row["note"]
    yield from variation(run, row)
    yield from kind.notes(row)
    for other in others if row["conclusion"] not in FOUND else ():
        if not disagrees(run, row, other):
            continue
        finds = other["p_holm"] <= run.study.analysis.alpha
        way = "above" if other["estimate"] > 0 else "below"
        outcome = f"finds a difference {way} zero" if finds else "finds no clear difference"
        method = run.method(other)
        fault = f" It {method.fault}." if finds and method.fault else ""
        yield f"The methods disagree: the {method.name} {outcome}, but it does not decide.{fault}"
