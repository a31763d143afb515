"""The shared test over games or populations, with a logistic mixed model as a check on it."""

from collections.abc import Mapping

import pandas as pd

from retold.kinds.game.design import Game
from retold.statistics.effects import effect_row
from retold.statistics.estimate import Estimate, not_estimable
from retold.statistics.fits import FitError
from retold.statistics.frames import Cell, stacked
from retold.statistics.mixed import fit_logistic, reason_to_skip_logistic
from retold.statistics.over_units import unit_tests
from retold.statistics.plan import AnalysisPlan
from retold.statistics.unit_values import GROUP

INPUTS = ("conditions", "moves")


def analyse(tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan) -> dict[str, pd.DataFrame]:
    effects, values = [], []
    for row, sides in unit_tests(tables, plan):
        design = plan.experiments[row["experiment"]]
        assert isinstance(design, Game)
        cell, contrast = Cell(*(row[it] for it in Cell._fields)), row["contrast"]
        named = zip(sides, ("focal", "reference"), strict=False)
        games = pd.concat(side.assign(side=name) for side, name in named)
        source = [", ".join(filter(None, it)) for it in games[GROUP].itertuples(index=False)]
        games = games.rename(columns={"mean": "value", "replies": "moves"}).assign(source=source)
        values.append(games.assign(**cell._asdict(), contrast=contrast, simulated=row["simulated"]))
        effects.append(row)
        # The model takes each game for a draw of its own, which copies and people's are not.
        plain = games["source"].nunique() == 2 and row["n"] == games["value"].count()
        suits = sides[1:] and plain and row["scale"] == "proportion" and row["status"] == "ok"
        if suits and "glmm" in plan.analysis.methods and not design.agents:
            result = mixed_effect(games.dropna(subset="value"), plan)
            shared = {name: row[name] for name in ("coder", "simulated")}
            effects.append(
                effect_row(
                    cell, contrast, result, method="glmm", scale="logit", engine="lme4", **shared
                )
            )
    return {"effects": pd.DataFrame(effects), "game_values": stacked(values)}


def mixed_effect(games: pd.DataFrame, plan: AnalysisPlan) -> Estimate:
    """The side's effect on the log odds of a move, with a random intercept for each game."""
    if skipped := reason_to_skip_logistic(len(games), plan):
        return skipped
    if games.groupby("side")["value"].nunique().min() < 2:
        return not_estimable("On one side, all games gave the same value.")
    chosen = (games["value"] * games["moves"]).round()
    data = pd.DataFrame({"chosen": chosen, "other": games["moves"] - chosen})
    data = data.assign(focal=games["side"] == "focal", game=range(len(games)))
    try:
        fit = fit_logistic("cbind(chosen, other) ~ focal + (1 | game)", data)
    except FitError as error:
        return not_estimable(str(error))
    return fit.effect({"focal": 1}, plan.analysis.alpha).counting(len(games), "games")
