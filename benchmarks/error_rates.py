"""How often each method reports an effect in simulated chains, with and without a true one.

./run python benchmarks/error_rates.py [--runs 2000] [--fits 200]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from retold.kinds.chain.analysis.chains import chains_effect
from retold.kinds.chain.analysis.glmm import glmm_effect
from retold.kinds.chain.analysis.paper import paper_effect
from retold.kinds.chain.analysis.propositions import propositions_effect, score
from retold.kinds.chain.analysis.sides import Members, members_of
from retold.kinds.chain.design import Contrast
from retold.kinds.chain.power.calibration import Profile, calibrate
from retold.kinds.chain.power.retelling import Design, Retelling, draw
from retold.statistics.estimate import Estimate, Floats, generator, ratio
from retold.statistics.plan import AnalysisPlan, resolve_engine
from retold.study.analysis import Analysis

Rng = np.random.Generator
Data = tuple[Members, Floats]
ALPHA = 0.05
CONTRAST = Contrast(("focal", "also_focal"), ("reference", "also_reference"))
RESOLUTIONS = Contrast(("resolved_negative",), ("still_ambiguous",))
ALIKE, VARIED = Retelling(spread=0), Retelling(spread=1.5)


@cache
def design(*stories: tuple[str, ...], episodes: tuple[int, ...] = ()) -> Design:
    """Each story is its propositions' tags."""
    story = np.repeat(range(len(stories)), list(map(len, stories)))
    tags = [tag for own in stories for tag in own]
    columns = {"family": story, "proposition": range(len(tags)), "episode": episodes or ""}
    contrast = RESOLUTIONS if "ambiguous" in tags else CONTRAST
    return Design(members_of(pd.DataFrame({**columns, "tags": tags}), contrast), story, 5, 3)


def sides(focal: int, reference: int = 0) -> tuple[str, ...]:
    return ("focal",) * focal + ("reference",) * (reference or focal)


def drawn(plan: Design, model: Retelling, rng: Rng) -> Data:
    return plan.members, draw(plan, model, rng)


def plain(model: Retelling, rng: Rng, chains: int = 5) -> Data:
    return drawn(replace(design(sides(rng.integers(8, 16))), chains=chains), model, rng)


def in_episodes(rng: Rng, declared: bool = True, mixed: bool = False) -> Data:
    """Four to six episodes for each side, of two to four propositions."""
    count = rng.integers(4, 7)
    sizes = rng.integers(2, 5, 2 * count)
    tags = sides(sizes[:count].sum(), sizes[count:].sum())
    tags = tuple(rng.permutation(tags).tolist()) if mixed else tags
    episodes = tuple(np.repeat(range(2 * count), sizes).tolist())
    members, kept = drawn(design(tags, episodes=episodes), replace(VARIED, episode_share=0.8), rng)
    return (members if declared else design(tags).members), kept


def unequal_variances(rng: Rng) -> Data:
    members, wide = drawn(design(sides(8, 24)), Retelling(spread=2.5), rng)
    return members, np.where(
        members.focal[:, None, None], wide, draw(design(sides(8, 24)), ALIKE, rng)
    )


def unequal_stories(rng: Rng) -> Data:
    """The story with more focal propositions is also the better remembered one."""
    plan = design(sides(12, 4), sides(4, 12))
    high, low = (draw(plan, replace(VARIED, level=level), rng) for level in (1, -1))
    return plan.members, np.where(plan.members.family[:, None, None] == 0, high, low)


def with_gaps(rng: Rng) -> Data:
    """A fifth of chains end at each step, and a tenth of the codes are missing."""
    members, kept = plain(VARIED, rng)
    ended = (rng.random(kept.shape[1:]) < 0.2).cumsum(axis=1) > 0
    return members, np.where(ended | (rng.random(kept.shape) < 0.1), np.nan, kept)


SEVERAL_TAGS = (*sides(6), *("focal|also_focal", "focal|reference", "reference|also_reference") * 4)
SELECTION = replace(design(*[(*sides(2, 4), "", "")] * 3), steps=5, selection=True)
NO_BIAS: dict[str, Callable[[Rng], Data]] = {
    "Propositions alike (s = 0)": lambda rng: plain(ALIKE, rng),
    "Propositions vary (s = 1.5)": lambda rng: plain(VARIED, rng),
    "50 chains, s = 0": lambda rng: plain(ALIKE, rng, chains=50),
    "50 chains": lambda rng: plain(VARIED, rng, chains=50),
    "Episodes, declared": in_episodes,
    "Episodes, not declared": lambda rng: in_episodes(rng, declared=False),
    "Episodes that mix the sides": lambda rng: in_episodes(rng, mixed=True),
    "Chains differ in preference (SD 0.7), s = 0": lambda rng: plain(
        replace(ALIKE, preference=0.7), rng
    ),
    "Chains differ in preference (SD 0.7)": lambda rng: plain(replace(VARIED, preference=0.7), rng),
    "Chains differ in preference (SD 1.4), s = 0": lambda rng: plain(
        replace(ALIKE, preference=1.4), rng
    ),
    "8 at s = 2.5 against 24 at s = 0": unequal_variances,
    "Two stories of unlike make-up": unequal_stories,
    "Several tags": lambda rng: drawn(design(SEVERAL_TAGS), VARIED, rng),
    "Early ends and missing codes": with_gaps,
    "Counterbalanced versions": lambda rng: drawn(design(sides(8)).counterbalanced(), VARIED, rng),
    "Resolutions of 8 details": lambda rng: drawn(design(("ambiguous",) * 8), VARIED, rng),
    "Selection, three stories": lambda rng: drawn(SELECTION, VARIED, rng),
}
# The mixed models are slow, so by default they are fitted only in these.
FITTED = (
    "Propositions alike (s = 0)",
    "Propositions vary (s = 1.5)",
    "50 chains",
    "Episodes, declared",
    "Chains differ in preference (SD 0.7), s = 0",
)


def biased_by(effect: float) -> dict[str, Callable[[Rng], Data]]:
    eight = design(sides(8))
    varied = calibrate(eight, Profile(effect, 0.5), VARIED)[0]
    alike = calibrate(eight, Profile(effect, 0.5, variance=-1), ALIKE)[0]
    return {
        "Propositions alike (s = 0)": lambda rng: plain(alike, rng),
        "Propositions vary (s = 1.5)": lambda rng: plain(varied, rng),
        "50 chains": lambda rng: plain(varied, rng, chains=50),
        "8 a side, counterbalanced": lambda rng: drawn(eight.counterbalanced(), varied, rng),
        "50 propositions a side": lambda rng: drawn(design(sides(50)), varied, rng),
    }


def proportions(members: Members, kept: Floats) -> pd.DataFrame:
    by_side = np.stack(
        [
            ratio(np.nansum(kept[side], axis=0, dtype=float), (~np.isnan(kept[side])).sum(axis=0))
            for side in (members.focal, ~members.focal)
        ]
    )
    side, chain, step = coded = np.nonzero(~np.isnan(by_side))
    names = np.array(["focal", "reference"])[side]
    return pd.DataFrame({"side": names, "chain": chain, "step": step, "proportion": by_side[coded]})


def estimate(method: str, members: Members, kept: Floats, plan: AnalysisPlan, rng: Rng) -> Estimate:
    if method == "paper":
        return paper_effect(proportions(members, kept), plan.analysis)
    if method == "chains":
        return chains_effect(proportions(members, kept).assign(total=len(members) // 2), ALPHA)
    if method == "glmm":
        return glmm_effect(members, kept, plan)
    return propositions_effect(members, score(kept), plan.analysis, rng)


def rejections(
    scenario: Callable[[Rng], Data], method: str, runs: int, name: str, engine: str = "auto"
) -> float:
    """The share of data sets with p ≤ 0.05. Every method gets the same ones."""
    plan = AnalysisPlan(1, Analysis(resolve_engine(engine), resamples=399))
    data, shuffles = generator(1, name), generator(1, name, "shuffles")
    results = [estimate(method, *scenario(data), plan, shuffles) for _ in range(runs)]
    if all(result.status == "skipped" for result in results):
        return np.nan
    return float(np.mean([result.p <= ALPHA for result in results]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="data sets for each scenario")
    parser.add_argument("--fits", type=int, default=200, help="the same, for the mixed models")
    parser.add_argument("--fit-all", action="store_true", help="fit them in every scenario")
    given = parser.parse_args()
    tables = (
        ("No true bias", NO_BIAS, FITTED),
        ("A true bias of 0.16", biased_by(0.16), FITTED[:2]),
    )
    for title, scenarios, fitted in tables:
        print(
            f"\n| {title} | `paper` | `chains` | `propositions` | `glmm` |\n|---|--:|--:|--:|--:|"
        )
        for name, scenario in scenarios.items():
            fits = given.fits if given.fit_all or name in fitted else 0
            runs = {"paper": fits, "chains": given.runs, "propositions": given.runs, "glmm": fits}
            rates = [rejections(scenario, method, count, name) for method, count in runs.items()]
            cells = ["" if np.isnan(rate) else f"{rate:.1%}" for rate in rates]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
