"""The methods text on who coded what, and how well they agreed."""

from collections.abc import Iterator

from retold.checking.records import ADJUDICATED
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.report.references import KAPPA, SAMPLED_CODES
from retold.report import wording as w
from retold.report.lookups import grouped
from retold.report.methods import provider_names
from retold.tables.columns import TableRow


def coding(run: ChainRun) -> Iterator[str]:
    coders = run.rows("coders")
    if any(row["source"] != "matching" for row in coders):
        yield "Each proposition was coded as present in a retelling, or absent from it."
    for row in sorted(coders, key=lambda row: (row["human"], row["coder"] == ADJUDICATED)):
        yield from coded_by(run, row)
    yield from agreement(run)
    if any(row["p"] is not None for row in run.rows("effects", method="corrected")):
        yield (
            "People coded a random sample. We corrected the automatic codes by the errors found in "
            f"it, each weighted by the inverse of its chance of being drawn ({SAMPLED_CODES})."
        )
    yield from top_ups(run)
    if unchecked := [f"“{run.label(it['experiment'])}”" for it in run.primary if it["provisional"]]:
        yield (
            f"People did not check enough of the automatic codes in {w.listed(unchecked)}, so we "
            "call no hypothesis supported that rests on those codes."
        )


def top_ups(run: ChainRun) -> Iterator[str]:
    """How large people's sample was meant to be, and what became of any further one."""
    if not run.rows("effects", method="corrected"):
        return
    planned, waves = run.study.analysis.decisions, run.tables["decisions"]["wave"].nunique()
    if planned == "as_advised":
        yield "The sample was topped up by a fixed rule, which looked only at the standard errors."
    elif planned:
        yield f"The planned size of people's sample was {w.counted(planned, 'decision')}."
    else:
        yield "The sample's size was not planned, so the first that was large enough decided."
    if waves:
        yield f"It had {w.counted(waves - 1, 'top-up')}." if waves > 1 else "It was not topped up."
    if run.rows("registered", source="planned sample"):
        yield "That went beyond the plan, so we report the larger sample's result as exploratory."
    elif waves > 1:
        yield "No stated hypothesis rests on a top-up beyond the plan."


def coder_name(run: ChainRun, coder: str) -> str:
    if run.rows("coders", coder=coder, source="automatic"):
        return run.labels.get(coder) or f"the {coder} coder"
    return "the adjudicated codes" if coder == ADJUDICATED else f"“{run.relabelled(coder)}”"


def coded_by(run: ChainRun, row: TableRow) -> Iterator[str]:
    counts, name = run.code_counts, coder_name(run, row["coder"])
    decisions = w.counted(int(counts["given"][counts["coder"] == row["coder"]].sum()), "decision")
    extent = f"{decisions} on {w.counted(run.outputs_coded.get(row['coder'], 0), 'retelling')}"
    if row["source"] == "matching":
        yield "Each selection was matched to the statements offered, and needed no coder."
    elif row["source"] == "counts":
        yield f"Counts for each tag were taken from an existing source, {name}."
    elif row["source"] == "automatic":
        yield f"The automatic coder was {coder_of(run.study.coder).description}. It made {extent}."
        yield from machinery(run)
    elif row["coder"] == ADJUDICATED:
        yield f"After adjudication, there were {extent}."
    elif row["human"]:
        yield f"The human coder {name} made {extent}."
    else:
        yield f"An automatic coder from elsewhere, {name}, gave {extent}."


def machinery(run: ChainRun) -> Iterator[str]:
    if run.study.coder.models:
        yield f"The coding was done by {provider_names(run, list(run.study.coder.models))}."
    pinned = (it.partition("@") for it in run.context.coder_identity.values() if "@" in it)
    if networks := w.listed(f"{name} (revision {revision[:7]})" for name, _, revision in pinned):
        yield f"It read the texts with {networks}."


def overall(rows: list[TableRow]) -> TableRow:
    """Of one pair of coders' rows, that for all their stories, or for their only one."""
    return next((row for row in rows if row["story"] == "all"), rows[0])


def agreement(run: ChainRun) -> Iterator[str]:
    """Adjudicated codes are made from the others, so agreeing with them shows nothing."""
    people = {row["coder"] for row in run.rows("coders", human=True)}
    pairs = grouped(run.rows("reliability", tag="all"), "coder_a", "coder_b")
    between = {pair: rows for pair, rows in pairs.items() if {*pair} <= people - {ADJUDICATED}}
    against = {pair: rows for pair, rows in pairs.items() if len(people & {*pair}) == 1}
    if between or against:
        yield f"We measured agreement with κ ({KAPPA}), over all stories."
    for pair, rows in between.items():
        names = " and ".join(coder_name(run, coder) for coder in pair)
        yield f"Between the human coders {names}, {agreed(rows)}."
    if not between and any(it["human"] and it["source"] != "counts" for it in run.rows("coders")):
        yield "No decision was made by two people, so agreement between people is unknown."
    for pair, rows in against.items():
        machine, person = sorted(pair, key=people.__contains__)
        scores = overall(run.rows("accuracy", coder=machine, human=person, tag="all"))
        yield (
            f"Between {coder_name(run, machine)} and {coder_name(run, person)}, {agreed(rows)}; "
            f"the automatic codes' sensitivity was {defined(scores['sensitivity'])}, and their "
            f"specificity {defined(scores['specificity'])}."
        )
    if against and run.rows("effects", method="corrected"):
        yield "The comparisons with automatic codes use the sample's weights."


def defined(value: float | None) -> str:
    return "undefined" if value is None else w.bounded(value)


def agreed(rows: list[TableRow]) -> str:
    row = overall(rows)
    return (
        f"κ was {defined(row['kappa'])} and agreement {w.percent(row['agreement'])}, on "
        f"{w.counted(row['n'], 'decision')} that both made"
    )
