"""The supplement: every other test, table and figure, the prompts and the stimuli."""

from collections.abc import Iterator, Sequence

from retold.report import wording as w
from retold.report.figures.gallery import Picture
from retold.report.kind import Stimulus
from retold.report.manuscript.blocks import Block, Heading, Quotation, opening, with_references
from retold.report.manuscript.estimates import is_permuted
from retold.report.manuscript.hypotheses import PERMUTED, condition, statistic, statistic_title
from retold.report.manuscript.numbering import Numbering
from retold.report.manuscript.prompts import BRACES, quoted, sent_prompts
from retold.report.run import Run
from retold.report.tabular.effects import HOLM, units_note
from retold.report.tabular.table import Table, shown, tabulate, units
from retold.report.tabular.tidying import for_paper, tidied
from retold.tables.columns import TableRow

# Word slows down past these. The rest are in results/figures/ and in the study's archive.
MOST_FIGURES, MOST_STIMULI, MOST_ROWS = 24, 400, 1000


def other_tests(run: Run) -> Table:
    """Every test that was made of a hypothesis, and does not decide it."""
    rows = [
        other | {"decided_by": row["coder"]}
        for row in run.cell_tests
        for other in run.alternatives(row)
        if not other["primary"] and other["p"] is not None
    ]

    def name(row: TableRow) -> str:
        coder = f" (coder: {run.relabelled(row['coder'])})" * (row["coder"] != row["decided_by"])
        odds = ", in log odds" * (row["scale"] == "logit")
        return f"{w.capital_of_test(run.method(row).name)}{odds}{coder}"

    methods = dict.fromkeys(run.kind_of(it).methods.get(it["method"]) for it in rows)
    return tabulate(
        "other-tests",
        "Other tests of the hypotheses",
        rows,
        {
            "Hypothesis": lambda row: (
                f"{w.capital(run.label(row['experiment']))}: {run.title(row)}"
            ),
            "Condition": lambda row: condition(run, row),
            "Test": name,
        },
        {
            "Difference": lambda row: w.on_scale(row, sign=""),
            f"{run.level} CI": w.bracketed,
            statistic_title(run, rows): statistic,
            "p": shown("p", w.p_value),
            "Adjusted p": shown("p_holm", w.p_value),
            "N": units,
        },
        "None of these tests decides a hypothesis.",
        units_note(run, (it for it in rows if it["scale"] != "logit")),
        HOLM,
        PERMUTED * any(is_permuted(run, row) for row in rows),
        *(f"The {it.name} {it.fault}." for it in methods if it and it.fault),
        headings=2,
    )


def supplement(run: Run, tables: Sequence[Table], pictures: Sequence[Picture]) -> list[Block]:
    """Takes the tables and figures that the methods and the results have not printed."""
    numbering = Numbering("S")
    printable = [it for it in pictures if "png" in it.files][:MOST_FIGURES]
    parts: dict[str, list[Block]] = {
        "Tables": [numbering.add(it) for it in tables if len(it.rows) <= MOST_ROWS],
        "Figures": [numbering.add(it) for it in printable],
        "Prompts": [BRACES, *quoted(run, sent)] if (sent := sent_prompts(run)) else [],
        "Stimuli": [*stimuli(run, numbering)],
    }
    contents = [f"{it.label}. {it.title}" for it in numbering.to_print()]
    contents += [title for title in ("Prompts", "Stimuli") if parts[title]]
    blocks = [*opening("Supplementary Material", run), Heading(2, "Contents")]
    blocks.append(Quotation("\n".join(contents), literal=False))
    omitted = [f"exports/{it.name}.md" for it in tables if len(it.rows) > MOST_ROWS]
    omitted += [f"figures/{it.name}.svg" for it in pictures if it not in printable]
    if omitted:
        blocks.append(f"Too long to print, and in the study's archive: {w.listed(omitted, 12)}.")
    for title, own in parts.items():
        blocks += [Heading(2, title, new_page=True), *own] if own else []
    return with_references(blocks, run)


def stimuli(run: Run, numbering: Numbering) -> Iterator[Block]:
    given = [it for kind in run.kinds for it in kind.stimuli()]
    groups: dict[str, list[Stimulus]] = {}
    for it in dict.fromkeys(it for it in given if isinstance(it, Stimulus)):
        groups.setdefault(it.group, []).append(it)
    for group, own in groups.items():
        yield Heading(3, group)
        yield from (Quotation(it.text, it.title) for it in own[:MOST_STIMULI])
        if len(own) > MOST_STIMULI:
            yield f"The other {len(own) - MOST_STIMULI:,} are in the study's archive."
    for table in (for_paper(tidied(it)) for it in given if isinstance(it, Table)):
        if len(table.rows) > MOST_ROWS:
            yield f"Too long to print, and in the study's archive: {w.uncapital(table.title)}."
        elif table.rows:
            yield numbering.add(table)
