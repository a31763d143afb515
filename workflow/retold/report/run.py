"""A finished run, with each kind's part of its report."""

from functools import cached_property

from retold.report.kind import KindReport
from retold.report.lookups import RunTables
from retold.report.reader import Reader
from retold.study.experiment import by_stage
from retold.tables.columns import TableRow


class Run(RunTables):
    @cached_property
    def kinds(self) -> list[KindReport]:
        served = by_stage(self.study.experiments, "report")
        kinds = [stage.Report(self, experiments) for stage, experiments in served.items()]
        kinds += [part for kind in kinds for part in kind.parts(self)]
        plain = {
            name: design
            for name, design in self.study.experiments.items()
            if not any(name in own for own in served.values())
        }
        return [*kinds, KindReport(self, plain)] if plain else kinds

    @cached_property
    def readers(self) -> dict[str, Reader]:
        """By section. Kinds that have no reader of their own share one."""
        readers: dict[str, Reader] = {}
        for name, design in self.study.experiments.items():
            kind = next(it for it in self.kinds if name in it.experiments)
            readers.setdefault(kind.reader.section, kind.reader(kind, {})).experiments[name] = (
                design
            )
        return readers

    def kind_of(self, row: TableRow) -> KindReport:
        """A first run may have experiments that this one lacks."""
        owners = (kind for kind in self.kinds if kind.own([row]))
        return next(owners, None) or KindReport(self, {})

    def unit(self, row: TableRow) -> str:
        if row["scale"] == "raw":
            return self.kind_of(row).unit(row)
        return "log odds" if row["scale"] == "logit" else "percentage points"

    def scope(self, row: TableRow) -> str:
        return str(row["scope"] or self.kind_of(row).scope(row))

    def title(self, row: TableRow) -> str:
        return self.labels.get(row["contrast"]) or self.kind_of(row).title(row)
