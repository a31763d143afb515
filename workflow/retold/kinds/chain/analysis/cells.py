"""The observed tables of chain experiments, regrouped by cell and coder."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from retold.kinds.chain.analysis.adjusted import Covariates
from retold.kinds.chain.analysis.grids import CodeGrid, grids_by_coder
from retold.kinds.chain.analysis.sides import Members, members_of, tags_of, text
from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.flaws import Flaws, Listed, flaws_of
from retold.kinds.chain.overlap import dropped_tags, settled
from retold.statistics.frames import Cell, flags, split, stacked
from retold.statistics.plan import AnalysisPlan
from retold.tables.columns import AGENT_OUTPUT, FACTORS, OUTPUT
from retold.tables.files import in_parts, joined

SAMPLING = ("inclusion_probability", "weight")
CODE_COLUMNS = (*AGENT_OUTPUT, "proposition", "coder", "present", "resolution", *SAMPLING)
COUNTS = (*OUTPUT, "coder", "tag", "count", "total")


@dataclass(frozen=True)
class CodedCell:
    cell: Cell
    # The level of each factor; blank where the experiment does not set it.
    levels: dict[str, str]
    simulated: bool
    # Both by coder. One who gave only counts has no sheet.
    grids: dict[str, CodeGrid]
    retention: dict[str, pd.DataFrame]
    # The study's coders who are people.
    people: frozenset[str] = frozenset()
    # Its codes of the propositions that `overlap` takes from a side of some contrast.
    overlapping: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def recorded(self) -> bool:
        """Recorded outputs have no known prompt, temperature or persona."""
        return not self.levels["prompt"]

    @property
    def coders(self) -> list[str]:
        return sorted({*self.grids, *self.retention})

    @property
    def samples(self) -> dict[str, CodeGrid]:
        return {coder: grid for coder, grid in self.grids.items() if grid.inclusion is not None}


@dataclass(frozen=True)
class Sides:
    """A contrast as the stories make it, whatever the model then does."""

    contrast: Contrast
    members: Members
    # Every proposition of the experiment, in the order of the grids' rows.
    listed: Sequence[Listed]
    covariates: Covariates
    flaws: Flaws

    @classmethod
    def of(
        cls,
        contrast: Contrast,
        propositions: pd.DataFrame,
        listed: Sequence[Listed],
        covariates: Sequence[str],
    ) -> Self:
        contrast = settled(contrast, (it.tags for it in listed))
        members = members_of(propositions, contrast)
        terms = Covariates.of(members, listed, covariates)
        return cls(contrast, members, listed, terms, flaws_of(listed, contrast, covariates))

    @property
    def dropped(self) -> list[tuple[str, str, str]]:
        """Each story, proposition and tag that `overlap` takes from a side."""
        listed, contrast = self.listed, self.contrast
        return [(it.story, it.id, tag) for it in listed for tag in dropped_tags(it.tags, contrast)]


@dataclass(frozen=True)
class CodedExperiment:
    name: str
    propositions: pd.DataFrame
    # By the contrast's name.
    sides: dict[str, Sides]
    cells: list[CodedCell]


def listed_of(propositions: pd.DataFrame, covariates: pd.DataFrame) -> list[Listed]:
    """From one experiment's rows of these tables."""
    traits: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    given = (text(covariates[it]) for it in ("story", "proposition", "covariate", "value"))
    for story, proposition, name, value in zip(*given, strict=True):
        traits[story, proposition][name] = value
    columns = (text(propositions[it]) for it in ("story", "family", "proposition", "episode"))
    return [
        Listed(story, family, proposition, tags, episode, traits[story, proposition])
        for story, family, proposition, episode, tags in zip(
            *columns, tags_of(propositions), strict=True
        )
    ]


def coded_experiments(
    tables: Mapping[str, pd.DataFrame], plan: AnalysisPlan
) -> list[CodedExperiment]:
    codes, retention = (
        _by_cell(tables, "codes", CODE_COLUMNS),
        _by_cell(tables, "retention", COUNTS),
    )
    people = frozenset(tables["coders"]["coder"][flags(tables["coders"]["human"])])
    experiments = []
    for (name,), conditions in split(tables["conditions"], "experiment"):
        if not isinstance(design := plan.experiments.get(name), ChainExperiment):
            continue
        propositions, covariates = (
            table[table["experiment"] == name]
            for table in (tables["propositions"], tables["covariates"])
        )
        listed = listed_of(propositions, covariates)
        sides = {
            key: Sides.of(contrast, propositions, listed, plan.analysis.covariates)
            for key, contrast in design.contrasts.items()
        }
        dropped = {proposition for it in sides.values() for _, proposition, _ in it.dropped}
        levels = conditions[["model", *FACTORS]].apply(text).to_dict("records")
        cells = []
        for level, condition, simulated in zip(
            levels, conditions["condition"], flags(conditions["simulated"]), strict=True
        ):
            cell = Cell(name, level["model"], condition)
            coded, counts = codes.pop(cell, []), retention.pop(cell, [])
            cells.append(
                CodedCell(
                    cell,
                    {str(factor): value for factor, value in level.items()},
                    bool(simulated),
                    grids_by_coder(coded, propositions, tables["decisions"]),
                    {it: own for (it,), own in split(joined(counts), "coder")} if counts else {},
                    people,
                    stacked(it[it["proposition"].isin(dropped)] for it in coded if dropped),
                )
            )
        experiments.append(CodedExperiment(name, propositions, sides, cells))
    return experiments


def _by_cell(
    tables: Mapping[str, pd.DataFrame], name: str, columns: Sequence[str]
) -> dict[Cell, list[pd.DataFrame]]:
    """In parts, and as small as they go: a million outputs have tens of millions of codes."""
    found = defaultdict(list)
    for part in in_parts(tables, name, columns):
        blank = [it for it in (*SAMPLING, "agent") if it in part and part[it].isna().all()]
        lean = part.drop(columns=blank).astype({"chain": "int32", "step": "int32"})
        for cell, rows in split(lean, *Cell._fields):
            found[Cell(*cell)].append(rows.reset_index(drop=True))
    return found
