"""From p-values to conclusions, by one rule."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from retold.statistics.equivalence import size_tests
from retold.statistics.estimate import Floats
from retold.statistics.frames import flags, records
from retold.study.reach import out_of_reach, out_of_reach_in_family
from retold.tables.columns import TableRow

CHECK_THE_CODER = "Have a person check a sample of the codes, with `retold sheets export`."


def holm(p: pd.Series, others: int = 0) -> pd.Series:
    """Holm's step-down adjustment, with `others` further tests that failed.

    A missing p is not a test, and stays missing.
    """
    return pd.Series(_step_down(p.to_numpy(float), others), p.index)


def _step_down(given: Floats, others: int = 0) -> Floats:
    order = np.argsort(given)[: np.count_nonzero(~np.isnan(given))]
    scaled = given[order] * (np.arange(len(order), 0, -1) + others)
    result = np.full(len(given), np.nan)
    result[order] = np.maximum.accumulate(scaled).clip(max=1)
    return result


def adjusted(table: pd.DataFrame, *family: str) -> pd.Series:
    p, p_holm = table["p"].to_numpy(float), np.full(len(table), np.nan)
    for rows in table.groupby(list(family), observed=True).indices.values():
        p_holm[rows] = _step_down(p[rows])
    return pd.Series(p_holm, table.index)


def conclusion(row: TableRow, alpha: float) -> str:
    """A significant result is `supported` or `opposite` only if nothing stands beside it."""
    if np.isnan(row["p_holm"]) or row.get("status") == "not_estimable":
        return "not_estimable"
    if row["p_holm"] > alpha:
        return "not_supported"
    if row["provisional"]:
        return "unchecked"
    if row["caution"]:
        return "inconclusive"
    direction = row["direction"]
    as_predicted = direction == "two_sided" or (row["estimate"] > 0) == (direction == "greater")
    return "supported" if as_predicted else "opposite"


def equivalence(row: TableRow, p_outside: float, alpha: float) -> str | None:
    if np.isnan(p_inside := row["p_equivalence_holm"]):
        return None
    if row["caution"] or min(p_inside, p_outside) > alpha:
        return "inconclusive"
    return "equivalent" if p_inside <= alpha else "larger"


def _families(
    effects: pd.DataFrame, tests_lost: Mapping[str, int]
) -> Iterator[tuple[list[int], int]]:
    """The positions of each family's deciding rows, and how many of its tests were lost.

    These rows are one family even where their coders or methods differ.
    """
    families = defaultdict(list)
    for at, (primary, *family) in enumerate(
        zip(flags(effects["primary"]), effects["experiment"], effects["exploratory"], strict=True)
    ):
        if primary:
            families[tuple(family)].append(at)
    for (experiment, exploratory), rows in families.items():
        yield rows, 0 if exploratory else tests_lost.get(experiment, 0)


def in_families(effects: pd.DataFrame, p: pd.Series, tests_lost: Mapping[str, int]) -> Floats:
    """Holm's adjustment of `p`. A row that does not decide is adjusted with those of its method."""
    by_method = adjusted(effects.assign(p=p), "experiment", "coder", "method", "exploratory")
    p_holm, given = by_method.to_numpy(copy=True), p.to_numpy(float)
    for rows, lost in _families(effects, tests_lost):
        p_holm[rows] = _step_down(given[rows], lost)
    return p_holm


def marking_hopeless(
    tests: pd.DataFrame, families: Iterable[tuple[Sequence[int], int]], alpha: float
) -> pd.DataFrame:
    """Makes a test `not_estimable` if no data could have passed Holm's adjustment for its family.

    Seven questions give p = .016 at best, which four tests raise to .063. It keeps its p-value.
    """
    least = np.minimum(tests["least_p"].fillna(0).to_numpy(float), tests["p"].to_numpy(float))
    status, notes = tests["status"].tolist(), tests["note"].fillna("").tolist()
    for rows, lost in families:
        made = int(np.count_nonzero(~np.isnan(least[rows]))) + lost
        for at in np.asarray(rows)[_step_down(least[rows], lost) > alpha]:
            test = tests.iloc[int(at)]
            size = "so few units" if pd.isna(test["n"]) else f"{test['n']:.0f} {test['unit']}"
            size = test.dropna().get("limited_by") or size
            reason = out_of_reach(least[at], alpha, size)
            reason = reason or out_of_reach_in_family(made, alpha, size)
            status[at], notes[at] = "not_estimable", f"{reason} {notes[at]}".strip()
    return tests.assign(status=status, note=notes)


def two_sided_conclusions(tests: pd.DataFrame, alpha: float, *family: str) -> pd.DataFrame:
    """For a kind's own table of tests: Holm's adjustment within `family`, and the conclusions."""
    families = tests.groupby(list(family), observed=True).indices.values()
    tests = marking_hopeless(tests, ((list(rows), 0) for rows in families), alpha)
    tests = tests.assign(p_holm=adjusted(tests, *family), primary=True, direction="two_sided")
    return _with_conclusions(tests, alpha)


def _with_conclusions(tests: pd.DataFrame, alpha: float) -> pd.DataFrame:
    words = [conclusion(row, alpha) if row["primary"] else None for row in records(tests)]
    steps, unchecked = tests["would_settle"].fillna(""), [it == "unchecked" for it in words]
    return tests.assign(
        conclusion=np.array(words, dtype=object),
        would_settle=steps.mask(np.array(unchecked), (f"{CHECK_THE_CODER} " + steps).str.strip()),
    )


def concluded(effects: pd.DataFrame, alpha: float, tests_lost: Mapping[str, int]) -> pd.DataFrame:
    """Fills the columns that follow from a kind's own."""
    sizes = pd.DataFrame([size_tests(row, alpha) for row in records(effects)], effects.index)
    p_holm, inside, outside = (
        in_families(effects, p, tests_lost) for p in (effects["p"], sizes[0], sizes[1])
    )
    ratio = (effects["estimate"] / effects["se"]).where((effects["se"] > 0) & effects["p"].notna())
    effects = effects.assign(
        primary=flags(effects["primary"]),
        p_holm=p_holm,
        statistic=effects["statistic"].fillna(ratio),
        p_equivalence=sizes[0],
        p_equivalence_holm=inside,
        provisional=effects["provisional"].fillna(False),
        caution=effects["caution"].fillna(""),
    )
    rows = zip(records(effects), outside, strict=True)
    against = [equivalence(row, p, alpha) if row["primary"] else None for row, p in rows]
    effects = marking_hopeless(effects, _families(effects, tests_lost), alpha)
    return _with_conclusions(effects, alpha).assign(equivalence=np.array(against, dtype=object))
