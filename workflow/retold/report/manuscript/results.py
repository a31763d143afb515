"""The results section: one test for each hypothesis. Each number is a value in a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from retold.report import wording as w
from retold.report.comparable import between_cells
from retold.report.figures.gallery import Picture
from retold.report.findings import qualifiers, undirected
from retold.report.lookups import WITHHELD, grouped, having, in_order
from retold.report.manuscript import estimates
from retold.report.manuscript.blocks import Block, Heading, opening, with_references
from retold.report.manuscript.hypotheses import condition, heading
from retold.report.manuscript.numbering import Numbering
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
    run: Run,
    tables: Sequence[Table],
    figures: Mapping[str, Sequence[Picture]],
    numbering: Numbering,
) -> list[Block]:
    """The first table is that of the hypotheses."""
    tests, *further = tables
    table = numbering.add(tests).label if tests.rows else ""
    drawn = figures["findings"] if all("png" in it.files for it in figures["findings"]) else []
    estimates = [numbering.add(it).number for it in drawn]
    others: list[Table | Picture] = [*(it for it in further if it.rows), *own_figures(run, figures)]
    said = [*signposts(run, table, estimates), *map(numbering.signpost, others)]
    blocks = [*opening("Results", run), " ".join([*said, *conventions(run), *registration(run)])]
    for name in run.study.experiments:
        blocks += experiment(run, name, table)
    return [*with_references(blocks, run), *numbering.to_print()]


def own_figures(run: Run, figures: Mapping[str, Sequence[Picture]]) -> list[Picture]:
    """Each kind's chief figures, if they fit on a page."""
    by_name = {picture.name: picture for part in figures.values() for picture in part}
    wanted = (kind.results_figure for kind in run.kinds)
    parts = [name for it in wanted for name in ([it] if isinstance(it, str) else it)]
    named = (
        [by_name[it]] if it in by_name else figures.get(it, ())
        for it in ("pooled", *parts, "units")
    )
    names = dict.fromkeys(it.name for own in named for it in own)
    return [by_name[it] for it in names if "." not in it and f"{it}.2" not in by_name]


def signposts(run: Run, table: str, figures: Sequence[int]) -> Iterator[str]:
    if not run.primary:
        yield "No hypothesis was tested."
    if table:
        yield f"{table} gives the test of each hypothesis."
    if figures[1:]:
        joint = "to" if figures[2:] else "and"
        yield f"Figures {figures[0]} {joint} {figures[-1]} show the estimates."
    elif figures:
        yield f"Figure {figures[0]} shows the estimates."


def conventions(run: Run) -> Iterator[str]:
    if not run.primary:
        return
    if any(it["p"] is not None and not it["primary"] for it in run.rows("effects")):
        yield "Other tests, which decide nothing, are in the supplement."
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


def experiment(run: Run, name: str, table: str) -> Iterator[Block]:
    yield Heading(2, w.capital(run.label(name)))
    own, declared = having(run.primary, experiment=name), run.study.experiments[name].tests()
    # A kind may measure contrasts that the config does not name. The table is enough for those.
    aside = [it for it in own if declared and it["contrast"] not in declared]
    titles = w.listed(w.uncapital(run.title(it)) for it in aside)
    further = f"{table} also gives these exploratory contrasts: {titles}."
    yield " ".join([*missing(run, name), *[further] * bool(aside and table)])
    for rows in in_order([it for it in own if it not in aside]):
        yield Heading(3, heading(run, rows[0]))
        yield from hypothesis(run, rows, table)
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


def hypothesis(run: Run, rows: list[TableRow], table: str) -> Iterator[str]:
    first, kind, many = rows[0], run.kind_of(rows[0]), len(rows) > IN_PROSE
    parts = [summed_up(run, rows, table)] if many else [result(run, it) for it in rows]
    yield " ".join([*introduced(run, first), *parts[0]])
    yield from (" ".join(part) for part in parts[1:])
    unlike = list(between_cells(run, rows))
    if many:
        del unlike[1:]
    else:
        registered = filter(None, (same_test(row, run.rows("registered")) for row in rows))
        yield from (" ".join(as_registered(run, row)) for row in registered)
    if compared := " ".join(filter(None, map(w.for_readers, (*kind.comparisons(rows), *unlike)))):
        yield compared


def introduced(run: Run, row: TableRow) -> Iterator[str]:
    tests = run.study.experiments[row["experiment"]].tests()
    if statement := tests.get(row["contrast"], Hypothesis()).statement.strip():
        yield f"The hypothesis was: “{statement.rstrip('.')}.”"
    elif not undirected(row):
        before, after, *_ = run.words(row)
        ways = PREDICTIONS[row["direction"]][row["scale"] == "raw" or before.endswith(" was ")]
        yield f"The hypothesis was that {w.uncapital(before)}{ways}{after}."
    if row["exploratory"]:
        yield "This analysis is exploratory."


def result(run: Run, row: TableRow) -> Iterator[str]:
    yield f"For {condition(run, row)}, {estimates.outcome(run, row)}."
    yield from estimates.described(run, row)
    yield from estimates.qualified(run, row)


def as_registered(run: Run, row: TableRow) -> Iterator[str]:
    result = "confirmatory result" if run.context.registration else "result that counts"
    yield (
        f"The {result} is that of the design as it was {planned(run)}. There, for "
        f"{condition(run, row)}, {estimates.outcome(run, row)}."
    )
    yield from estimates.described(run, row)
    yield from estimates.qualified(run, row)


def summed_up(run: Run, rows: list[TableRow], table: str) -> Iterator[str]:
    tally = Counter(estimates.outcome(run, row) for row in rows)
    parts = (f"in {count:,} {said}" for said, count in tally.items())
    yield f"Of {len(rows):,} conditions, {w.listed(parts)}{f' (see {table})' * bool(table)}."
    if provisional := sum("provisional" in qualifiers(row) for row in rows):
        yield f"In {provisional:,} the result is provisional, as people have not checked the codes."
    if any(row["conclusion"] in WITHHELD for row in rows):
        yield "The notes under the table say why."
