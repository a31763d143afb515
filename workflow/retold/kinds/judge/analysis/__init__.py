"""How far labels, position and authorship pull a judge's verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from retold.kinds.judge.analysis.authorship import arrange_panel
from retold.kinds.judge.analysis.contrasts import arrange, chance_of_a, won_by_a
from retold.kinds.judge.analysis.effects import Estimator
from retold.kinds.judge.analysis.judges import Judge, LabelJudge, PanelJudge
from retold.kinds.judge.analysis.tables import agreement, invalid, pairs, shifts, wins
from retold.kinds.judge.analysis.values import text
from retold.kinds.judge.design import JudgeExperiment
from retold.statistics.estimate import Floats
from retold.statistics.frames import Cell, flags
from retold.statistics.plan import AnalysisPlan
from retold.study.pools import pools_of
from retold.study.records import DEFAULT_CONDITION
from retold.tables.columns import TableRow

INPUTS = ("conditions", "verdicts")
RECOGNITION = "self_recognition"
TRIAL = ("model", "question", "author_a", "author_b", "order", "label", "marked")


def analyse(observed: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[TableRow]] = defaultdict(list)
    every = observed["verdicts"]
    every = every.assign(condition=text(every["condition"]).replace("", DEFAULT_CONDITION))
    # A judge that gave no verdict at all still has its hypotheses answered.
    cells = pd.concat([observed[name][["experiment", "model", "simulated"]] for name in INPUTS])
    for experiment, design in plan.experiments.items():
        assert isinstance(design, JudgeExperiment)
        planned = cells[cells["experiment"] == experiment]
        simulated = set(planned["model"][flags(planned["simulated"])])
        asked, names = every[every["experiment"] == experiment], list(planned["model"].unique())
        wholes: dict[tuple[str, str], Judge] = {}
        for pool in pools_of(experiment, design, plan.analysis):
            own = under(asked, design, [it.name for it in pool.cells])
            whole = judges_in(own, design, names)[pool.model]
            wholes |= {(it.model, it.name): whole for it in pool.cells}
        places = {(it.model, it.name) for it in design.conditions}
        recognising = {(it.model, it.name) for it in design.as_tested(RECOGNITION).conditions}
        for condition in dict.fromkeys(it.name for it in design.conditions) or [DEFAULT_CONDITION]:
            verdicts = under(asked, design, [condition])
            by_chance = judges_in(verdicts, design, names, by_probabilities=True)
            for model, judge in judges_in(verdicts, design, names).items():
                if places and (model, condition) not in places:
                    continue
                cell = Cell(experiment, model, condition)
                estimator = Estimator(cell, model in simulated, plan, wholes.get(cell[1:]))
                tables = {
                    "effects": estimator.effects(judge, by_chance.get(model)),
                    "judge_categories": estimator.categories(judge),
                    **dict(descriptions(judge, verdicts[verdicts["model"] == model])),
                }
                unasked = RECOGNITION if cell[1:] in places - recognising else ""
                identity = cell._asdict() | {"simulated": model in simulated}
                for name, table in tables.items():
                    rows[name] += [identity | it for it in table if it.get("contrast") != unasked]
    return {name: pd.DataFrame(own) for name, own in rows.items()}


def under(verdicts: pd.DataFrame, design: JudgeExperiment, conditions: list[str]) -> pd.DataFrame:
    """The verdicts of these conditions. Recorded ones have none, and so stand in all."""
    return verdicts[
        verdicts["condition"].isin(conditions) | verdicts["model"].isin(design.recorded)
    ]


def judges_in(
    verdicts: pd.DataFrame,
    design: JudgeExperiment,
    names: list[str],
    by_probabilities: bool = False,
) -> dict[str, Judge]:
    """Where the verdicts are of several conditions, those on the same trial are averaged."""
    if by_probabilities:
        given = set(verdicts["model"][verdicts["p_first"].notna()])
        names = [name for name in names if name in given]
        verdicts = verdicts[verdicts["model"].isin(names)]

    def score(own: pd.DataFrame) -> Floats:
        values = (chance_of_a if by_probabilities else won_by_a)(own)
        if not design.conditions:
            return values
        trials = own.groupby(list(TRIAL), observed=True, dropna=False).ngroup().to_numpy()
        return pd.Series(values).groupby(trials).transform("mean").to_numpy()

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
