"""The results section. It computes no statistic: each is a value in a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from retold.report import wording as w
from retold.report.comparable import between_cells
from retold.report.figures.gallery import Picture
from retold.report.findings import qualifiers, undirected
from retold.report.lookups import WITHHELD, grouped, having, in_order
from retold.report.manuscript import estimates
from retold.report.manuscript.blocks import Block, Heading, Numbered, with_references
from retold.report.manuscript.hypotheses import condition, heading
from retold.report.methods import alpha_of
from retold.report.registered import planned, same_test
from retold.report.run import Run
from retold.report.tabular.table import Table
from retold.study.records import Hypothesis
from retold.tables.columns import TableRow

# A hypothesis with more conditions than this is summed up, and its numbers are in the table.
IN_PROSE = 6
MOST_REASONS = 5
PREDICTIONS = {
    "greater": ("more", "higher"),
    "less": ("less", "lower"),
    "two_sided": ("more or less", "higher or lower"),
}
PLURALS = {"reply": "replies"}


def results_section(
    run: Run, tables: Sequence[Table], figures: Mapping[str, Sequence[Picture]]
) -> list[Block]:
    """The first table is that of the hypotheses."""
    further = own_figures(run, figures)
    forests = figures["forest"] if all("png" in it.files for it in figures["forest"]) else []
    tables, pictures = [it for it in tables if it.rows], [*forests, *further]
    blocks: list[Block] = [Heading(1, "Results"), *[f"[{run.simulated}.]"] * bool(run.simulated)]
    blocks.append(" ".join([*signposts(run, tables, pictures, further), *registration(run)]))
    for name in run.study.experiments:
        blocks += experiment(run, name)
    return [
        *with_references(blocks, run),
        *(Numbered(number, table) for number, table in enumerate(tables, 1)),
        *(Numbered(number, picture) for number, picture in enumerate(pictures, 1)),
    ]


def own_figures(run: Run, figures: Mapping[str, Sequence[Picture]]) -> list[Picture]:
    """Each kind's chief figure, if it fits on a page."""
    by_name = {picture.name: picture for part in figures.values() for picture in part}
    wanted = (kind.results_figure for kind in run.kinds)
    parts = (
        "pooled",
        *(n for it in wanted for n in ([it] if isinstance(it, str) else it)),
        "units",
    )
    names = (
        it.name for n in parts for it in ([by_name[n]] if n in by_name else figures.get(n, ()))
    )
    return [
        by_name[it] for it in dict.fromkeys(names) if "." not in it and f"{it}.2" not in by_name
    ]


def signposts(
    run: Run, tables: Sequence[Table], pictures: Sequence[Picture], further: Sequence[Picture]
) -> Iterator[str]:
    forests = len(pictures) - len(further)
    if run.primary:
        shown = "Figure 1 shows" if forests == 1 else f"Figures 1 to {forests} show"
        yield f"Table 1 gives every test{f', and {shown} the estimates' * bool(forests)}."
    for number, table in [*enumerate(tables, 1)][bool(run.primary) :]:
        yield f"Table {number} gives {w.uncapital(table.title)}."
    for number, picture in enumerate(further, forests + 1):
        yield f"Figure {number} shows {w.uncapital(picture.caption.partition('. ')[0])}."
    if not run.primary:
        yield "No hypothesis was tested."
        return
    yield (
        f"Tests were two-sided, at α = {alpha_of(run)}. Conclusions follow the adjusted p-values; "
        "confidence intervals (CIs) are not adjusted."
    )
    if any(row["conclusion"] in WITHHELD for row in run.primary):
        yield (
            "A result that passed its test is called unchecked if it rests on automatic codes that "
            "people have not checked, and inconclusive if something else could explain it."
        )
    if having(run.primary, conclusion="not_supported"):
        yield "A hypothesis that was not supported has not thereby been shown to be false."


def registration(run: Run) -> Iterator[str]:
    lock = run.context.registration
    if not lock:
        yield "The analysis was not preregistered."
        return
    if lock.adopted:
        yield "Some replies had been drawn before the plan was locked."
    if lock.deviations or lock.made_exploratory or any(it.data_existed for it in lock.amendments):
        yield "The study departed from its registered plan, as the Method section describes."
    if lock.withdrawn:
        yield f"Hypotheses withdrawn after data existed: {w.listed(lock.withdrawn)}."


def experiment(run: Run, name: str) -> Iterator[Block]:
    yield Heading(2, w.capital(run.label(name)))
    yield " ".join(missing(run, name))
    for rows in in_order(having(run.primary, experiment=name)):
        yield Heading(3, heading(run, rows[0]))
        yield from hypothesis(run, rows)
    for kind in run.kinds:
        if name in kind.experiments:
            yield from kind.experiment_text(name)


def missing(run: Run, name: str) -> Iterator[str]:
    responses = run.responses
    valid = responses.loc[responses["experiment"] == name, "valid"]
    units = grouped(run.rows("exclusions", experiment=name), "unit")
    replies = w.counted(len(valid), "reply", "replies")
    if not units:
        yield f"There were {replies}, and nothing was excluded."
        return
    yield f"Of {replies}, {int(valid.sum()):,} were usable."
    lost = (excluded(unit, rows) for (unit,), rows in units.items())
    yield f"The analysis excludes {w.listed(lost)}."


def excluded(unit: str, rows: list[TableRow]) -> str:
    """Such as "3 replies (truncated: 2; refused: 1)"."""
    reasons: Counter[str] = Counter()
    for row in rows:
        reasons[row["reason"].rstrip(".")] += row["count"]
    named = [f"{it}: {count:,}" if len(reasons) > 1 else it for it, count in reasons.most_common()]
    named[MOST_REASONS:] = ["and other reasons"] * (len(named) > MOST_REASONS)
    return f"{w.counted(reasons.total(), unit, PLURALS.get(unit, ''))} ({'; '.join(named)})"


def hypothesis(run: Run, rows: list[TableRow]) -> Iterator[str]:
    first, kind = rows[0], run.kind_of(rows[0])
    parts = [summed_up(run, rows)] if len(rows) > IN_PROSE else [result(run, it) for it in rows]
    yield " ".join([*introduced(run, first), *parts[0]])
    yield from (" ".join(part) for part in parts[1:])
    unlike = list(between_cells(run, rows))
    if len(rows) > IN_PROSE:
        del unlike[1:]
    else:
        registered = filter(None, (same_test(row, run.rows("registered")) for row in rows))
        yield from (" ".join(as_registered(run, row)) for row in registered)
    if compared := " ".join([*kind.comparisons(rows), *unlike]):
        yield w.without_commands(compared)


def introduced(run: Run, row: TableRow) -> Iterator[str]:
    tests = run.study.experiments[row["experiment"]].tests()
    if statement := tests.get(row["contrast"], Hypothesis()).statement.strip():
        yield f"The hypothesis was: “{statement.rstrip('.')}.”"
    elif not undirected(row):
        before, after, *_ = run.words(row)
        ways = PREDICTIONS[row["direction"]][row["scale"] == "raw"]
        yield f"The hypothesis was that {w.uncapital(before)}{ways}{after}."
    if row["exploratory"]:
        yield "This analysis is exploratory."


def result(run: Run, row: TableRow) -> Iterator[str]:
    yield f"For {condition(run, row)}, {estimates.outcome(run, row)}."
    yield from estimates.described(run, row)
    yield from estimates.qualified(run, row)
    yield from estimates.beside(run, row)


def as_registered(run: Run, row: TableRow) -> Iterator[str]:
    result = "confirmatory result" if run.context.registration else "result that counts"
    yield (
        f"The {result} is that of the design as it was {planned(run)}. There, for "
        f"{condition(run, row)}, {estimates.outcome(run, row)}."
    )
    yield from estimates.described(run, row)
    yield from estimates.qualified(run, row)


def summed_up(run: Run, rows: list[TableRow]) -> Iterator[str]:
    tally = Counter(estimates.outcome(run, row) for row in rows)
    parts = (f"in {count:,} {said}" for said, count in tally.items())
    yield f"Of {len(rows):,} conditions, {w.listed(parts)} (see Table 1)."
    if provisional := sum("provisional" in qualifiers(row) for row in rows):
        yield f"In {provisional:,} the result is provisional, as people have not checked the codes."
    if any(row["conclusion"] in WITHHELD for row in rows):
        yield "The notes under the table say why, and what would settle it."
