"""The part of a survey's report that says how its answers were coded, and how well."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.survey.design import SurveyExperiment
from retold.report import wording as w
from retold.report.kind import CODING, KindReport
from retold.report.lookups import grouped
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.tables.columns import TableRow

COUNTS = "code-counts"
# With more cells than this, the counts are left to their table.
IN_PROSE = 4


class CodingReport(KindReport):
    experiments: dict[str, SurveyExperiment]

    sections: ClassVar = {"codebook": "Open answers"}
    terms: ClassVar = {
        "codebook": "The codes that an open answer can get, each with its definition."
    }

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        """The survey's own report speaks of the tests."""
        return []

    def counts(self, **wanted: str) -> list[TableRow]:
        has_codebooks = any(design.open_turns for design in self.experiments.values())
        return self.rows("code_counts", **wanted) if has_codebooks else []

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {CODING: (it for name in self.experiments for it in self._coding_text(name))}

    def _coding_text(self, name: str) -> Iterator[str]:
        design, coder = self.experiments[name], self.study.coder
        assert design.coding
        models = w.listed(self.study.models[it].model for it in coder.models)
        who = f"a majority of {models}" if coder.models[1:] else models
        for labels in dict.fromkeys(design.turns[it].labels for it in design.open_turns):
            codes = w.listed((f"“{self.label(it)}”" for it in labels), joint="or")
            yield f"In “{self.label(name)}”, each open answer was given one code: {codes}."
        if design.open_turns and design.calls_coder:
            seen = "the item's text, " if design.coding.shows_question else ""
            unseen = "" if design.coding.shows_question else "the item, "
            yield (
                f"The coder was {who}. It saw {seen}the reply and the codes' definitions, but not "
                f"{unseen}the model, the condition or the hypotheses. A reply that had no code "
                f"after {w.counted(coder.attempts, 'attempt')} was missing. A reply that the "
                "provider marked as a refusal was coded too, if it had any text."
            )
        for (human,), own in grouped(
            [{"human": it.human, "model": it.model} for it in design.coding.recorded], "human"
        ).items():
            whose = w.listed(self.relabelled(it["model"]) for it in own)
            yield f"Codes by {'people' if human else 'a model'} came with the replies of {whose}."
        if design.coding.reads_invalid:
            replies = self.responses[self.responses["experiment"] == name]
            closed = ~replies["options"].astype("str").str.startswith('{"codebook"', na=False)
            read = int((replies["read_by"].notna() & closed).sum())
            yield (
                f"In “{self.label(name)}”, replies in which the fixed rules found no answer were "
                f"read by {who}, which saw only the reply and its options, and found {read:,}."
            )

    def experiment_text(self, experiment: str) -> Iterator[str]:
        cells = grouped(self.counts(experiment=experiment), "model", "condition", "turn")
        for own in cells.values() if len(cells) <= IN_PROSE else ():
            first, has_turns = own[0], self.experiments[experiment].then
            turn = f" at the turn “{self.label(first['turn'])}”" if has_turns else ""
            counts = w.listed(f"{it['by_coder']:,} as “{self.label(it['code'])}”" for it in own)
            said = (
                f"Of {w.counted(first['replies'], 'reply', 'replies')} by "
                f"{self.cell_label(first)}{turn}, the coder classed {counts}."
            )
            if first["corrected"] is not None:
                codes = (f"{it['corrected']:,.1f} “{self.label(it['code'])}”" for it in own)
                said += (
                    f" Corrected by people's codes of {first['checked']:,} of them, the estimated "
                    f"counts were {w.listed(codes)}."
                )
            yield said

    def next_steps(self) -> Iterator[str]:
        planned = self.study.analysis.decisions
        for name in self.experiments:
            if rows := self.rows("effects", experiment=name, primary=True, provisional=True):
                made = len(self.rows("reply_checks", stands=True)) if rows[0]["decisions"] else 0
                count = planned - made if isinstance(planned, int) and planned > made else 100
                which = f" --experiment {name}" if self.study.stories else ""
                yield (
                    f"Have a person code a random sample of the answers in “{name}”: "
                    f"`retold sheets export --decisions {count}{which} --format html`."
                )

    def stimuli(self) -> Iterator[Table]:
        rows = [
            {"experiment": name, "turn": turn, "code": code, "definition": definition}
            for name, design in self.experiments.items()
            for turn in design.open_turns
            if turn == design.open_turns[0]
            or design.turns[turn] != design.turns[design.open_turns[0]]
            for code, definition in zip(
                design.turns[turn].labels, design.turns[turn].definitions, strict=True
            )
        ]
        columns = {w.capital(it): text(it) for it in ("experiment", "turn", "code", "definition")}
        if rows:
            yield tabulate("codebook", "The codebook", rows, columns, {})

    def shown_tables(self) -> Iterator[Table]:
        yield tabulate(
            COUNTS,
            "How often each code was given",
            self.counts(),
            {"Experiment": text("experiment"), "Condition": self.cell_label}
            | {"Turn": text("turn"), "Code": text("code")},
            {
                "By the coder": lambda row: f"{row['by_coder']:,} of {row['replies']:,}",
                "Sample": shown("checked", w.count),
                "Coder": shown("checked_by_coder", w.count),
                "People": shown("checked_by_people", w.count),
                "Both": shown("checked_by_both", w.count),
                "Corrected": lambda row: w.number(row["corrected"], 1),
            },
            "“Coder”, “People” and “Both” count who gave the code within people's sample. "
            "“Corrected” estimates how often people would have given it to all the replies.",
        )
