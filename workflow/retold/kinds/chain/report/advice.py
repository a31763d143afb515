"""What to do next about a chain's findings."""

from collections.abc import Iterator

from retold.kinds.chain.report.lookups import ChainRun
from retold.report import wording as w
from retold.report.lookups import having

# A test takes 20 decisions, and some may come back blank.
DECISIONS_A_TEST, LEAST_DECISIONS = 30, 150
THEN = "`retold sheets import FILE` takes the saved file back, and `retold run` uses it."


def export(decisions: int) -> str:
    return f"`retold sheets export --decisions {decisions} --format html`"


def next_steps(run: ChainRun) -> Iterator[str]:
    tested = [row for row in run.cell_tests if row["p"] is not None]
    checks = [it for row in tested if (it := run.beside(row, "corrected"))]
    if provisional := having(tested, provisional=True):
        decisions = max(LEAST_DECISIONS, DECISIONS_A_TEST * len(provisional))
        if isinstance(planned := run.study.analysis.decisions, int):
            made = int(run.tables["decisions"]["present"].count())
            decisions = planned - made if made < planned else decisions
        yield (
            f"Have a person check {'more of ' * bool(checks)}the automatic coding. Until then, no "
            f"hypothesis that rests on it can be supported. {export(decisions)} writes a page to "
            f"code in. {THEN}"
        )
    elif wanted := [row for row in checks if row["more_decisions"]]:
        share = w.percent(max(row["coder_share"] for row in wanted), 0)
        more = max(row["more_decisions"] for row in wanted)
        yield (
            f"Narrow the intervals. Up to {share} of the uncertainty comes from the automatic "
            f"coder's errors, and {more:,} more decisions by a person would remove most of that: "
            f"{export(more)}. {THEN} Unless `analysis.decisions` planned so many, the result that "
            "they give is exploratory."
        )
    unsettled = (
        row["conclusion"] == "not_supported" and row["equivalence"] != "equivalent"
        for row in having(run.primary, exploratory=False)
    )
    if any(unsettled):
        yield (
            "To settle what was not supported, plan a larger study with `retold power`. More "
            "propositions or stories usually help more than further chains."
        )
