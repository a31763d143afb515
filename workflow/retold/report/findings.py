"""Each hypothesis with its results, as the cards of the report give them."""

from dataclasses import dataclass, replace

from retold.report import wording as w
from retold.report.comparable import between_cells, between_cells_in_brief
from retold.report.kind import Method
from retold.report.lookups import grouped, having
from retold.report.run import Run
from retold.report.sentences import certainty, found, notes
from retold.study.records import Hypothesis
from retold.tables.columns import TableRow

CONCLUSIONS = {
    "supported": "Supported",
    "not_supported": "Not supported",
    "opposite": "Opposite to the prediction",
    "unchecked": "Unchecked",
    "inconclusive": "Inconclusive",
    "not_estimable": "Not estimable",
}
# With no predicted direction, an exploratory contrast has nothing to support.
OPEN_CONCLUSIONS = {"supported": "Difference found", "not_supported": "No clear difference"}
UNCHECKED = "It rests on automatic codes that people have not checked."
PREDICTIONS = {"greater": "above zero", "less": "below zero", "two_sided": "not zero, either way"}


@dataclass(frozen=True)
class Result:
    """One hypothesis in one cell."""

    cell: str
    verdict: str
    qualifiers: list[str]
    found: str
    certainty: str
    notes: list[str]
    # The primary row, then the methods that stand beside it.
    methods: list[TableRow]

    @property
    def row(self) -> TableRow:
        return self.methods[0]


@dataclass(frozen=True)
class Finding:
    experiment: str
    title: str
    statement: str
    definition: str
    exploratory: bool
    demoted: bool
    results: list[Result]
    # Those that hold for each of several results.
    notes: list[str]
    comparisons: list[str]
    # A warning, if its cells are decided by different coders or methods.
    unlike: str
    crossed: bool


def findings(run: Run) -> list[Finding]:
    """The stated hypotheses come first. A contrast can be exploratory for one model alone."""
    groups = grouped(run.primary, "experiment", "contrast", "exploratory").values()
    return sorted((finding(run, rows) for rows in groups), key=lambda it: it.exploratory)


def finding(run: Run, rows: list[TableRow]) -> Finding:
    first, registration = rows[0], run.context.registration
    experiment, contrast = first["experiment"], first["contrast"]
    results = [result(run, row) for row in rows]
    shared = [
        it for it in results[0].notes if results[1:] and all(it in r.notes for r in results[1:])
    ]
    changed = registration.made_exploratory if registration else ()
    every = having(run.primary, experiment=experiment, contrast=contrast)
    comparisons = [*between_cells(run, every), *run.kind_of(first).comparisons(every)]
    return Finding(
        run.relabelled(experiment),
        run.title(first),
        run.study.experiments[experiment].tests().get(contrast, Hypothesis()).statement,
        definition(run, first),
        bool(first["exploratory"]),
        bool(first["exploratory"]) and f"{experiment}/{contrast}" in changed,
        [replace(it, notes=[note for note in it.notes if note not in shared]) for it in results],
        shared,
        comparisons if first["exploratory"] == max(it["exploratory"] for it in every) else [],
        between_cells_in_brief(run, every),
        len(every) > 1,
    )


def definition(run: Run, row: TableRow) -> str:
    predicted = f"Predicted: {PREDICTIONS[row['direction']]}."
    if undirected(row):
        predicted = "No direction was predicted."
    return f"{run.words(row).definition} {predicted}".strip()


def undirected(row: TableRow) -> bool:
    return bool(row["exploratory"]) and row["direction"] == "two_sided"


def verdict(row: TableRow) -> str:
    names = CONCLUSIONS | OPEN_CONCLUSIONS if undirected(row) else CONCLUSIONS
    return names[row["conclusion"]]


def qualifiers(row: TableRow) -> list[str]:
    """What must go with the verdict, wherever it appears."""
    nothing_found = row["conclusion"] == "not_supported"
    holds = {
        "no effect of this size": nothing_found and row["equivalence"] == "equivalent",
        "provisional": nothing_found and row["provisional"],
        "exploratory": row["exploratory"],
    }
    return [word for word, true in holds.items() if true]


def scoped_verdict(row: TableRow) -> str:
    """Such as "Supported, in items like these"."""
    return ", ".join(filter(None, (verdict(row), row["scope"])))


def qualified_verdict(row: TableRow) -> str:
    """Such as "Supported, in items like these (exploratory)"."""
    said, words = scoped_verdict(row), ", ".join(qualifiers(row))
    return f"{said} ({words})" if words else said


def doubts(row: TableRow) -> str:
    """Why a conclusion is withheld or an effect may be hidden, and what would settle it."""
    unchecked = UNCHECKED if row.get("conclusion") == "unchecked" else ""
    settle = row.get("would_settle") and w.SETTLE + row["would_settle"]
    return " ".join(filter(None, (unchecked, row["caution"], settle)))


def earlier_result(row: TableRow) -> str:
    """What an earlier release concluded from the same data, where that is not today's word."""
    if row.get("earlier_conclusion") in (None, row.get("conclusion")):
        return ""
    said = f"retold {row['earlier_release']} had concluded “{w.spaced(row['earlier_conclusion'])}”"
    if row["earlier_p_holm"] is not None:
        estimate, p = w.on_scale(row, "earlier_estimate"), w.p_equals(row["earlier_p_holm"])
        said += f" ({estimate}, adjusted {p})"
    return f"By its own rules, {said}."


def result(run: Run, row: TableRow) -> Result:
    estimable, others = row["conclusion"] != "not_estimable", run.kind_of(row).companions(row)
    return Result(
        run.cell_label(row),
        verdict(row),
        qualifiers(row),
        found(run, row) if estimable else f"This could not be tested. {row['note']}",
        certainty(run, row) if estimable else "That is no evidence for or against the hypothesis.",
        list(notes(run, row, others)) if estimable else [],
        [row, *others],
    )


def methods_used(run: Run) -> dict[str, Method]:
    """By their names in the tables; those that decide come first."""
    used: dict[str, Method] = {}
    for row in (*run.primary, *run.rows("effects")):
        if row["status"] != "skipped" and row["method"] not in used and run.method(row).answer:
            used[row["method"]] = run.method(row)
    return used
