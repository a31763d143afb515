"""The look-ups that the parts of a chain's report share."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import pandas as pd

from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.overlap import settled
from retold.kinds.chain.report.published import PUBLISHED
from retold.report.kind import KindReport
from retold.report.lookups import cell_of, grouped, records
from retold.report.wording import listed, spaced
from retold.statistics.frames import Cell
from retold.tables.columns import AGENT_OUTPUT, TableRow
from retold.tables.files import in_parts, joined


class ChainRun(KindReport):
    @property
    def chains(self) -> dict[str, ChainExperiment]:
        return self.experiments

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        return [row for row in super().own(rows) if not self.follows_measure(row)]

    def follows_measure(self, row: TableRow) -> bool:
        return row["contrast"] in self.chains[row["experiment"]].measure_tests

    @property
    def coded(self) -> bool:
        return any(design.coded for design in self.chains.values())

    def contrast(self, row: TableRow) -> Contrast:
        return self.chains[row["experiment"]].contrasts[row["contrast"]]

    def overlap(self, row: TableRow) -> str | None:
        """The side on which a proposition with tags of both counted, as set or as settled."""
        stories = (self.study.stories[it] for it in self.chains[row["experiment"]].stories)
        tags = (it.tags for story in stories for it in story.propositions)
        return settled(self.contrast(row), tags).overlap

    def is_published(self, row: TableRow) -> bool:
        """Whether it is the paper's own contrast on its own stories: a name is too little."""
        if (known := PUBLISHED.effects.get(row["contrast"])) is None:
            return False
        contrast, stories = self.contrast(row), self.chains[row["experiment"]].stories
        own = (set(stories), set(contrast.focal), set(contrast.reference))
        same = own == (known.stories, known.focal, known.reference)
        return same and contrast.overlap in (None, "both")

    def uncorrected(self, row: TableRow) -> bool:
        """Whether the row leaves out a correction of its codes that another row makes."""
        check = self.beside(row, "corrected")
        return row["method"] != "corrected" and check is not None and check["p"] is not None

    def cells(self, experiment: str) -> list[Cell]:
        return [Cell(experiment, it.model, it.name) for it in self.chains[experiment].conditions]

    @cached_property
    def code_counts(self) -> pd.DataFrame:
        """Over the chains: how many codes were `asked` for, `given`, and `kept`."""
        by = [*Cell._fields, "story", "coder", "proposition", "step"]
        counts = joined(
            it.groupby(by)["present"].agg(asked="size", given="count", kept="sum").reset_index()
            for it in in_parts(self.tables, "codes", [*by, "present"])
        )
        return counts.groupby(by, as_index=False).sum()

    @cached_property
    def outputs_coded(self) -> dict[str, int]:
        """By coder."""
        outputs = joined(
            it[it["present"].notna()].drop_duplicates([*AGENT_OUTPUT, "coder"])
            for it in in_parts(self.tables, "codes", [*AGENT_OUTPUT, "coder", "present"])
        )
        counts = outputs.drop_duplicates([*AGENT_OUTPUT, "coder"])["coder"].value_counts()
        return {str(coder): int(count) for coder, count in counts.items()}

    @cached_property
    def _coders(self) -> dict[Cell, list[str]]:
        coders: dict[Cell, list[str]] = {}
        parts = in_parts(self.tables, "retention", [*Cell._fields, "coder"])
        for row in records(joined(part.drop_duplicates() for part in parts).drop_duplicates()):
            coders.setdefault(cell_of(row), []).append(row["coder"])
        return coders

    @cached_property
    def tests_of_codes(self) -> dict[tuple[str, ...], list[TableRow]]:
        """By cell, the rows on content that decide or are pooled, whichever report asks."""
        rows = (it for it in self.rows("effects") if it["primary"] or it["pooled_in"])
        own = (it for it in KindReport.own(self, rows) if not self.follows_measure(it))
        return grouped(own, *Cell._fields)

    def coders(self, cell: Cell) -> list[str]:
        """Who coded the cell, starting with the coder that decides its hypotheses."""
        preferred = [row["coder"] for row in self.tests_of_codes.get(cell, [])]
        preferred += [self.study.analysis.primary_coder, self.study.coder.kind]
        present = self._coders.get(cell, [])
        return [coder for coder in dict.fromkeys([*preferred, *present]) if coder in present]

    @cached_property
    def counting_coders(self) -> set[str]:
        """Coders that gave counts by tag, and no code for each proposition."""
        return {row["coder"] for row in self.rows("coders", source="counts")}

    def plotted_coder(self, cell: Cell) -> str | None:
        """The authors' own counts where a cell has them, so that its panels are theirs."""
        coders = self.coders(cell)
        if "published" in self.counting_coders.intersection(coders):
            return "published"
        return next(iter(coders), None)

    @cached_property
    def original_models(self) -> set[str]:
        """The names under which the study holds the 2023 paper's own outputs."""
        models = self.study.models.items()
        return {name for name, m in models if m.recorded and m.model == PUBLISHED.model}


def side_name(tags: Sequence[str], contrast: Contrast, label: Callable[[str], str] = spaced) -> str:
    """A word that all of the side's tags share and no other side has; failing that, the tags."""
    sides = (contrast.focal, contrast.reference, *contrast.alongside)
    elsewhere = {w for side in sides for tag in side if tag not in tags for w in tag.split("_")}
    words = [tag.split("_") for tag in tags]
    shared = [w for w in words[0] if w not in elsewhere and all(w in other for other in words)]
    if len(tags) > 2 and shared:
        return label("_".join(shared))
    return listed(map(label, tags), joint="or")
