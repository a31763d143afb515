"""People's planned sample decides a hypothesis, and any further sample is exploratory.

To add decisions until p is small gives false positives. So the analysis is repeated on the first
sample, then on the first two, and so on. The first result that meets the plan stands.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import hypot
from pathlib import Path
from typing import Any

import pandas as pd
from msgspec.structs import replace

from retold.registration.registered_results import (
    CLAIMS,
    Place,
    by_place,
    deciding,
    is_same_result,
    set_beside,
    tables_of,
)
from retold.statistics.analysis import analyse
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from retold.study.experiment import by_stage
from retold.tables.columns import TableRow

TOPPED_UP = "people made more decisions than were planned"
COULD_EXPLAIN = "The planned sample did not give this result: only an unplanned top-up did."
WOULD_SETTLE = "Plan that many in `analysis.decisions`, for a fresh run of the study."
# As in any sample, one decision in twenty may stay blank.
LEAST_SHARE = 0.95
# They take long, and decide nothing unless they are the primary method.
MIXED_MODELS = ("paper", "glmm")


def held_to_plan(
    effects: pd.DataFrame, observed: Mapping[str, pd.DataFrame], plan: AnalysisPlan, directory: Path
) -> dict[str, pd.DataFrame]:
    """`effects` with the rule applied, and the planned results as `registered`."""
    present, registered = _tests_of(effects), []
    for stage, designs in by_stage(plan.experiments, "top_ups").items():
        looks = list(_earlier_looks(stage, observed, replace(plan, experiments=designs), directory))
        made = stage.decisions_made(observed)
        for place, rows in present.items():
            if place[0] in designs:
                earlier = ((deciding(look.get(place, [])), count) for look, count in looks)
                registered += apply_plan(rows, made, earlier, plan.analysis)
    return tables_of(present, registered)


def apply_plan(
    rows: list[TableRow], made: int, earlier: Iterable[tuple[TableRow, int]], analysis: Analysis
) -> list[TableRow]:
    """Marks one test's rows, and gives its planned result if that is not the present one.

    `earlier` is its deciding row before each top-up, with the decisions that the study then had.
    """
    if not (now := deciding(rows)) or now["exploratory"]:
        return []
    then = next((row for row, count in earlier if row and not _lacking(row, count, analysis)), None)
    if then is None and not now["provisional"] and (step := _lacking(now, made, analysis)):
        now |= {"provisional": True, "would_settle": step}
        if now["conclusion"] in (*CLAIMS, "inconclusive"):
            now["conclusion"] = "unchecked"
    if then is None or is_same_result(now, then):
        return []
    set_beside(rows, then, TOPPED_UP, "planned")
    # Where people have coded everything, no luck of a draw is left to explain the result.
    if now["coder_se"] and now["conclusion"] in CLAIMS and now["conclusion"] != then["conclusion"]:
        now |= {
            "conclusion": "inconclusive",
            "caution": COULD_EXPLAIN,
            "would_settle": WOULD_SETTLE,
        }
    return [then | {"departure": TOPPED_UP, "source": "planned sample"}]


def _tests_of(effects: pd.DataFrame) -> dict[Place, list[TableRow]]:
    """Each test's rows. A pooled test takes the coder's error, and the advice, from its cells."""
    places, pools = by_place(effects), defaultdict(list)
    for place, rows in places.items():
        for row in rows:
            if row["pooled_in"] and row["more_decisions"] is not None:
                pools[*place[:3], row["pooled_in"]].append(row)
    for place, cells in pools.items():
        deciding(places[place]).update(
            coder_se=hypot(*(it["coder_se"] for it in cells)) / len(cells),
            more_decisions=max(it["more_decisions"] for it in cells),
        )
    return places


def _lacking(row: TableRow, made: int, analysis: Analysis) -> str:
    """What the plan still asks of people; blank if nothing. It never looks at the p-value."""
    if row["provisional"]:
        return "Have the coder checked."
    # Only a sample of pairs has a number to reach.
    if row["more_decisions"] is None or analysis.decisions is None:
        return ""
    if analysis.decisions == "as_advised":
        more = row["more_decisions"]
    else:
        unfinished = row["coder_se"] and made < LEAST_SHARE * analysis.decisions
        more = analysis.decisions - made if unfinished else 0
    return f"Finish the planned check: `retold sheets export --decisions {more}`." if more else ""


def _earlier_looks(
    stage: Any, observed: Mapping[str, pd.DataFrame], plan: AnalysisPlan, directory: Path
) -> Iterator[tuple[dict[Place, list[TableRow]], int]]:
    """The effects before each top-up, and how many decisions there were, by a kind's `top_ups`."""
    analysis = plan.analysis
    methods = [m for m in analysis.methods if m not in MIXED_MODELS or m == analysis.primary_method]
    quick = replace(analysis, methods=tuple(methods))
    for tables in stage.earlier_tables(observed, directory, analysis.primary_coder):
        effects = analyse(tables, replace(plan, analysis=quick))["effects"]
        yield _tests_of(effects), stage.decisions_made(tables)
