"""What the measures show: attractors, registered tests, additions, and people beside models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import pandas as pd

from retold.kinds.chain.analysis.cells import CodedExperiment
from retold.kinds.chain.analysis.measures import additions
from retold.kinds.chain.analysis.measures.attractors import attractor, published_attractor
from retold.kinds.chain.analysis.measures.followed import Followed
from retold.kinds.chain.analysis.measures.people import people_rows
from retold.kinds.chain.analysis.measures.registered import test_rows
from retold.kinds.chain.design import ChainExperiment
from retold.statistics.conclusions import two_sided_conclusions
from retold.statistics.frames import stacked
from retold.statistics.plan import AnalysisPlan
from retold.tables.columns import AGENT_OUTPUT, TableRow
from retold.tables.files import in_parts


def measure_frames(
    experiments: list[CodedExperiment],
    tables: Mapping[str, pd.DataFrame],
    effects: pd.DataFrame | None,
    plan: AnalysisPlan,
) -> dict[str, pd.DataFrame]:
    """`effects` holds the contrasts on tags, and comes back with the tests of measures added."""
    alpha, effects = plan.analysis.alpha, pd.DataFrame() if effects is None else effects
    sentences = additions.with_answers(tables["sentences"], tables["addition_checks"])
    rows: dict[str, list[TableRow]] = defaultdict(list)
    rows["addition_accuracy"] += additions.accuracy_rows(sentences, plan)
    unchecked = additions.unchecked_cells(sentences, rows["addition_accuracy"])
    cut = cut_replies(tables)
    for coded in experiments:
        design = plan.experiments[coded.name]
        assert isinstance(design, ChainExperiment)
        followed = Followed(coded, design, plan, tables["measures"], cut, unchecked)
        rows["effects"] += test_rows(followed, alpha)
        rows["attractors"] += attractor_rows(followed, alpha)
        rows["people"] += people_rows(followed, alpha)
    frames = {name: pd.DataFrame(own) for name, own in rows.items()}
    if rows["people"]:
        frames["people"] = two_sided_conclusions(frames["people"], alpha, "experiment")
    return frames | {
        "effects": stacked([effects, frames.get("effects", pd.DataFrame())]),
        "additions": additions.additions_table(sentences, unchecked),
    }


def cut_replies(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The replies that the length cap cut. They matter only where something is measured."""
    columns = [*AGENT_OUTPUT, "status", "text"]
    parts = in_parts(tables, "responses", columns) if len(tables["measures"]) else ()
    return stacked(it[it["status"] == "truncated"] for it in parts).reindex(columns=columns)


def attractor_rows(followed: Followed, alpha: float) -> Iterator[TableRow]:
    for cell in followed.design.conditions:
        for measure in followed.design.measures:
            course = followed.measure(measure, cell)
            place = followed.cell(cell)._asdict() | {"measure": measure}
            for row in (
                attractor(course, alpha),
                *(published_attractor(course, n) for n in (0, 1)),
            ):
                yield place | row | {"simulated": followed.is_simulated(cell)}
