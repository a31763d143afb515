"""Each respondent's score on each scale, and the scale's mean, SD and reliability."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from retold.kinds.survey.design import FIRST, SurveyExperiment
from retold.tables.columns import CELL, TableRow
from retold.tables.gathered import TablePart

FEWEST_FOR_ALPHA = 3
NO_RESPONDENTS = (
    "Each item was answered apart, with no respondent in common, so alpha would mean nothing. A "
    "score joins the answers with the same repeat number, and its SD is not that of any people."
)
NO_REVERSED_ITEM = "No item is reversed, so a habit of agreeing could alone give a high alpha."


def scale_tables(
    answers: pd.DataFrame, experiments: Mapping[str, SurveyExperiment]
) -> Iterator[TablePart]:
    """From the opening turn. A score needs a valid answer to at least half of the scale's items."""
    scales, scores = list[TableRow](), []
    wanted = [*CELL, "scale", "item", "repeat", "participant", "measure", "score", "simulated"]
    scored = answers.loc[answers["scale"].notna() & answers["turn"].eq(FIRST), wanted]
    for key, own in scored.groupby([*CELL, "scale"], observed=True):
        place = dict(zip((*CELL, "scale"), map(str, key), strict=True))
        design = experiments[place["experiment"]]
        if not (items := design.scales.get(place["scale"])):
            continue
        who = "participant" if own["participant"].notna().all() else "repeat"
        means = own.groupby([who, "item"], observed=True)["score"].mean()
        # Respondents by items. Repeats and versions of an item are averaged.
        table = means.unstack().reindex(columns=items)
        counts = table.count(axis=1)
        score = table.mean(axis=1).where(2 * counts >= len(items))
        complete = table.dropna().to_numpy()
        alpha, note = _reliability(complete, is_linked=who == "participant")
        if not note and not any(
            it.reversed for it in design.wordings if it.scale == place["scale"]
        ):
            note = NO_REVERSED_ITEM if design.answer.main.form == "rating" else ""
        shared: TableRow = place | {"simulated": bool(own["simulated"].any())}
        scales.append(
            shared
            | {"items": len(items), "n": score.count(), "mean": score.mean(), "sd": score.std()}
            | {"alpha": alpha, "complete": len(complete), "unscored": score.isna().sum()}
            | {"note": note or None}
        )
        scores.append(
            pd.DataFrame({"score": score, "items": counts}).reset_index().assign(**shared)
        )
    if scales:
        yield "scales", pd.DataFrame(scales)
        yield "scale_scores", pd.concat(scores)


def _reliability(table: np.ndarray, is_linked: bool) -> tuple[float | None, str]:
    """Cronbach's alpha of a table of respondents by items, or why there is none."""
    respondents, items = table.shape
    if not is_linked:
        return None, NO_RESPONDENTS
    if items < 2:
        return None, "Alpha needs at least two items."
    if respondents < FEWEST_FOR_ALPHA:
        return None, f"Alpha needs {FEWEST_FOR_ALPHA} respondents who answered every item."
    if np.isclose(total := table.sum(axis=1).var(), 0):
        return None, "Every respondent has the same score, so alpha is not defined."
    return float(items / (items - 1) * (1 - table.var(axis=0).sum() / total)), ""
