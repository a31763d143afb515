"""A finished run, with each kind's part of its report."""

from functools import cached_property

from retold.report.kind import KindReport, Method, Words
from retold.report.lookups import RunTables, grouped
from retold.report.reader import Reader
from retold.statistics.unit_values import sides_of, table_of, unit_values
from retold.study.experiment import by_stage
from retold.study.reach import Units, units_of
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

    def words(self, row: TableRow) -> Words:
        return self.kind_of(row).words(row)

    def method(self, row: TableRow) -> Method:
        return self.kind_of(row).method(row)

    def units_of(self, row: TableRow) -> Units:
        """For a row of `unit_tests`."""
        units = units_of(self.study.experiments[row["experiment"]], row["contrast"])
        assert units
        return units

    @cached_property
    def unit_tests(self) -> list[TableRow]:
        """Each test over units, with the `values` of its units, and the other side's `others`."""
        tests, responses = [], self.responses
        for (name,), rows in grouped(self.rows("effects", method="units"), "experiment").items():
            design = self.study.experiments[name]
            table = responses if table_of(design) == "responses" else self.tables[table_of(design)]
            own = table[table["experiment"] == name]
            values = unit_values(self.with_texts(own) if table is responses else own, design)
            sides = {
                (contrast, place.model, place.name): it
                for (contrast,), (first, *_) in grouped(rows, "contrast").items()
                for place, it in sides_of(values[contrast], design, self.units_of(first)).items()
            }
            for row in rows:
                units = self.units_of(row)
                focal, *other = sides[row["contrast"], row["model"], row["condition"]]
                baselines = focal["baseline"] if units.baseline else None
                others = other[0]["mean"] if other else baselines
                tests.append(row | {"values": focal["mean"], "others": others})
        return tests

    def title(self, row: TableRow) -> str:
        return self.labels.get(row["contrast"]) or self.kind_of(row).title(row)
