"""What the 2023 study's own data do and do not establish, for a study that holds them."""

from collections.abc import Iterator

from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.published import PUBLISHED
from retold.report import wording as w
from retold.report.lookups import cell_of, having
from retold.tables.columns import TableRow

# The paper gives three places, and cuts some off where it could round.
SAME_ESTIMATE = 0.001


def reanalysis(run: ChainRun) -> Iterator[str]:
    rows = [r for r in run.primary if r["model"] in run.original_models and run.is_published(r)]
    if not rows:
        return
    yield f"{reproduced(run, rows)} {deciders(run, rows)}"
    # With the paper's own model or the chains deciding, nothing is known of kinds of content.
    if any(row["method"] in ("paper", "chains") for row in rows):
        return
    supported = having(rows, conclusion="supported")
    if held := " ".join(established(run, rows, supported)):
        yield f"What those data establish: {held}"
    if others := [row for row in rows if row not in supported and row["p"] is not None]:
        yield (
            f"What they do not establish: that ChatGPT favoured the kind of content "
            f"in {names(run, others)}. The paper's model counts each step "
            "as new evidence, although steps are near copies, so its p-values are too small. This "
            "does not show that the published findings are false: with so few propositions, a "
            "real effect of the published size would often be missed."
        )
    if untested := having(rows, conclusion="not_estimable"):
        reasons = " ".join(dict.fromkeys(row["note"] for row in untested))
        yield f"What they cannot test: {names(run, untested)}. {reasons}"


def names(run: ChainRun, rows: list[TableRow]) -> str:
    return w.listed(f"“{run.title(row)}”" for row in rows)


def reproduced(run: ChainRun, rows: list[TableRow]) -> str:
    fitted = [run.beside(row, "paper", run.plotted_coder(cell_of(row))) for row in rows]
    errors = [
        abs(it["estimate"] - PUBLISHED.effects[it["contrast"]].estimate)
        for it in fitted
        if it and it["estimate"] is not None
    ]
    opening = "This study holds the data of Acerbi and Stubbersfield (2023)."
    if not errors:
        return opening
    same = sum(error < SAME_ESTIMATE for error in errors)
    return f"{opening} Their analysis, run again, reproduces {same} of {len(errors)} estimates."


def deciders(run: ChainRun, rows: list[TableRow]) -> str:
    people = {row["coder"] for row in run.rows("coders", human=True)}
    coded = w.listed(f"“{row['coder']}”" for row in rows if row["coder"] != "matching")
    if not coded:
        return "The statements that the model picked were matched to those it was offered."
    if {row["coder"] for row in rows} <= {*people, "matching"}:
        return f"The conclusions on them rest on people's codes ({coded}), not on a program's."
    return f"The conclusions on them rest on the codes of {coded}, not on people's alone."


def established(run: ChainRun, rows: list[TableRow], supported: list[TableRow]) -> Iterator[str]:
    ahead = [row for row in rows if (row["estimate"] or 0) > 0]
    yield f"{len(ahead)} of the {len(rows)} differences go the way that the paper reports."
    steady = [
        row
        for row in ahead
        if (chains := run.beside(row, "chains")) and chains["p_holm"] is not None
        if chains["p_holm"] <= run.study.analysis.alpha
    ]
    if steady:
        yield f"In {len(steady)} of them, the preference for these sentences holds across chains."
    if supported:
        scoped = w.listed(f"“{run.title(row)}” ({row['scope']})" for row in supported)
        yield f"ChatGPT favoured the kind of content, and not just these sentences, in {scoped}."
