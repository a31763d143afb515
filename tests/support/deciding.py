"""Simulated stories and codes, taken to the row that decides without building any table."""

from functools import cache

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.special import expit

from retold.kinds.chain.analysis.adjusted import Covariates
from retold.kinds.chain.analysis.cells import CodedCell, CodedExperiment, Sides
from retold.kinds.chain.analysis.effects import effect_row
from retold.kinds.chain.analysis.evidence import Evidence
from retold.kinds.chain.analysis.grids import CodeGrid
from retold.kinds.chain.analysis.measures.conditions import effect_difference
from retold.kinds.chain.analysis.measures.courses import CHAIN, Course
from retold.kinds.chain.analysis.moderation import moderations
from retold.kinds.chain.analysis.sides import PRESENT, members_of
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.flaws import Listed, flaws_of
from retold.statistics.conclusions import conclusion
from retold.statistics.frames import Cell, records
from retold.statistics.plan import AnalysisPlan
from retold.statistics.pooling import with_pooled
from retold.study.analysis import Analysis
from retold.study.records import Condition

CONTRAST = Contrast(("focal",), ("reference",))
PERSON, MACHINE = "ann", "offline"


@cache
def _members(rows):
    columns = ["family", "proposition", "tags", "episode"]
    return members_of(pd.DataFrame(rows, columns=columns), CONTRAST)


def sides_of(focal, position, length=8, episode="", versions=False) -> Sides:
    """Each is stories by propositions. With `versions`, the stories are versions of one."""
    focal, position, length, episode = np.broadcast_arrays(focal, position, length, episode)
    listed = [
        Listed(
            f"s{story}",
            "s0" if versions else f"s{story}",
            f"p{number}",
            ("focal" if side else "reference",),
            str(episode[story, number]),
            {"position": str(position[story, number]), "length": str(length[story, number])},
        )
        for (story, number), side in np.ndenumerate(focal)
    ]
    members = _members(tuple((it.family, it.id, *it.tags, it.episode) for it in listed))
    names = Analysis().covariates
    terms, flaws = Covariates.of(members, listed, names), flaws_of(listed, CONTRAST, names)
    return Sides(CONTRAST, members, listed, terms, flaws)


def halves(stories, focal, reference=None):
    return np.tile(np.arange(focal + (reference or focal)) < focal, (stories, 1))


def places(keys):
    """Positions in the story, from 0 to 1, in the order of the keys."""
    return (keys.argsort(axis=1).argsort(axis=1) + 0.5) / keys.shape[1]


def retold(appeal, rng, chains=5):
    """From logits, stories by propositions. A survivor lasts each later step 95% of the time."""
    logits = appeal[..., None] + rng.normal(0, 0.3, (len(appeal), 1, chains))
    first = (rng.random(logits.shape) < expit(logits)).reshape(-1, chains)
    return np.dstack([first, rng.random((*first.shape, 2)) < 0.95]).cumprod(axis=2).astype(float)


def _cell(codes, prompt="retell"):
    grids = {
        coder: it if isinstance(it, CodeGrid) else CodeGrid({PRESENT: it})
        for coder, it in codes.items()
    }
    levels = {"model": "m", "prompt": prompt, "temperature": "", "persona": ""}
    return CodedCell(Cell("e", "m", prompt), levels, True, grids, {}, frozenset([PERSON]))


def _plan(rng, **settings):
    analysis = Analysis(**{"resamples": 399} | settings)
    return AnalysisPlan(int(rng.integers(2**31)), analysis, automatic_coder=MACHINE)


def decided(sides, rng, codes, **settings):
    """`codes` is by coder, or is the person's."""
    codes = codes if isinstance(codes, dict) else {PERSON: codes}
    evidence = Evidence("c", sides, _cell(codes), _plan(rng, **settings))
    return effect_row(evidence, *evidence.primary)


def moderated(sides, rng, *levels):
    """The test of whether the effect differs between prompts. Each level is codes by coder."""
    cells = [_cell(codes, f"prompt{number}") for number, codes in enumerate(levels)]
    experiment = CodedExperiment("e", pd.DataFrame(), {"c": sides}, cells)
    return next(moderations(experiment, _plan(rng))).test


def compared(sides, rng, focal, reference):
    """The registered test of an effect under one prompt against another, by a person's codes."""
    plan = _plan(rng)
    cells = (_cell({PERSON: it}, f"prompt{n}") for n, it in enumerate((focal, reference)))
    return effect_difference(*(Evidence("c", sides, it, plan) for it in cells), "prompt").row()


def pooled(sides, rng, *wordings):
    """The one row that decides for five or more wordings. Each is a person's codes."""
    cells = [_cell({PERSON: kept}, f"prompt{n}") for n, kept in enumerate(wordings)]
    names = (it.cell.condition for it in cells)
    design = ChainExperiment((), tuple(Condition("m", it, ("m",), it) for it in names), 5, 3)
    plan = replace(_plan(rng, resamples=99), experiments={"e": design})
    rows = [effect_row(it, *it.primary) for it in (Evidence("c", sides, c, plan) for c in cells)]
    (row,) = (it for it in records(with_pooled(pd.DataFrame(rows), plan)) if it["primary"])
    return row


def word(row, alpha=0.05):
    """The conclusion, if this were an experiment's only test, in either direction."""
    return conclusion(
        {"provisional": False} | row | {"p_holm": row["p"], "direction": "two_sided"}, alpha
    )


def course(*steps, **traits):
    """A measure from step 0. Each step has a row for each story, and a column for each chain."""
    grid = np.stack(np.broadcast_arrays(*steps), axis=-1).astype(float)
    story, chain = np.indices(grid.shape[:2]).reshape(2, -1)
    index = pd.MultiIndex.from_arrays([story, story, chain], names=CHAIN)
    return Course(pd.DataFrame(grid.reshape(len(index), -1), index), **traits)


def capped(lengths, cap):
    """The course of lengths in which a reply beyond the cap is cut, and ends its chain."""
    over = (lengths.values.iloc[:, 1:] > cap).cummax(axis=1)
    cut = over[over.any(axis=1)].idxmax(axis=1)
    values = lengths.values.mask(over.reindex(columns=lengths.values.columns, fill_value=False))
    return Course(values, (0, np.inf), cut=cut, cap=cap)
