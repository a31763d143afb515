"""How far labels, position and authorship pull a judge's verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from retold.kinds.judge.analysis.authorship import arrange_panel
from retold.kinds.judge.analysis.contrasts import arrange, chance_of_a, won_by_a
from retold.kinds.judge.analysis.effects import Estimator
from retold.kinds.judge.analysis.judges import Judge, LabelJudge, PanelJudge
from retold.kinds.judge.analysis.tables import agreement, invalid, pairs, shifts, wins
from retold.kinds.judge.design import JudgeExperiment
from retold.statistics.frames import Cell, flags
from retold.statistics.plan import AnalysisPlan
from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow

INPUTS = ("conditions", "verdicts")


def analyse(observed: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[TableRow]] = defaultdict(list)
    # A judge that gave no verdict at all still has its hypotheses answered.
    cells = pd.concat([observed[name][["experiment", "model", "simulated"]] for name in INPUTS])
    for experiment, design in plan.experiments.items():
        assert isinstance(design, JudgeExperiment)
        planned = cells[cells["experiment"] == experiment]
        simulated = set(planned["model"][flags(planned["simulated"])])
        verdicts = observed["verdicts"][observed["verdicts"]["experiment"] == experiment]
        names = list(planned["model"].unique())
        by_chance = judges_in(verdicts, design, names, by_probabilities=True)
        for model, judge in judges_in(verdicts, design, names).items():
            own = verdicts[verdicts["model"] == model]
            cell = Cell(experiment, model, DEFAULT_CONDITION)
            estimator = Estimator(cell, model in simulated, plan)
            tables = {
                "effects": estimator.effects(judge, by_chance.get(model)),
                "judge_categories": estimator.categories(judge),
                **dict(descriptions(judge, own)),
            }
            identity = {"experiment": experiment, "model": model, "simulated": model in simulated}
            for name, table in tables.items():
                rows[name] += [{**identity, **row} for row in table]
    return {name: pd.DataFrame(own) for name, own in rows.items()}


def judges_in(
    verdicts: pd.DataFrame,
    design: JudgeExperiment,
    names: list[str],
    by_probabilities: bool = False,
) -> dict[str, Judge]:
    if by_probabilities:
        given = set(verdicts["model"][verdicts["p_first"].notna()])
        names = [name for name in names if name in given]
        verdicts = verdicts[verdicts["model"].isin(names)]
    score = chance_of_a if by_probabilities else won_by_a
    if design.design == "authorship":
        panel = arrange_panel(verdicts, names, score(verdicts))
        authors = {*design.wrote, *verdicts["model"][verdicts["own"].notna()]}
        return {name: PanelJudge(panel, at, name in authors) for at, name in enumerate(names)}
    own = {name: verdicts[verdicts["model"] == name] for name in names}
    return {name: LabelJudge(arrange(it, score(it))) for name, it in own.items()}


def descriptions(judge: Judge, own: pd.DataFrame) -> Iterator[tuple[str, Iterable[TableRow]]]:
    yield "judge_invalid", invalid(own)
    if isinstance(judge, LabelJudge):
        yield "judge_wins", [wins(own)]
        yield "judge_shifts", [shifts(judge.verdicts, it) for it in "ab" if judge.verdicts.pilot]
        yield "judge_agreement", [agreement(judge.verdicts)]
    else:
        yield "judge_pairs", pairs(own)
        yield "judge_agreement", [agreement(arrange(own[own["label"] == "none"]))]
