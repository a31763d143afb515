"""The part of a survey's report that says how its answers were coded, and how well."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.checking.records import CORRECTED
from retold.kinds.survey.design import SurveyExperiment
from retold.report import wording as w
from retold.report.kind import CODING, KindReport
from retold.report.lookups import grouped
from retold.report.tabular.table import Table, shown, tabulate, text
from retold.tables.columns import TableRow

COUNTS = "code-counts"
SUMMED = ("replies", "by_coder", "checked", "checked_by_coder", "checked_by_people")


class CodingReport(KindReport):
    experiments: dict[str, SurveyExperiment]

    sections: ClassVar = {"codebook": "Open answers"}
    terms: ClassVar = {
        "codebook": "The codes that an open answer can get, each with its definition."
    }

    def own(self, rows: Iterable[TableRow]) -> list[TableRow]:
        """The survey's own report speaks of the tests."""
        return []

    @property
    def has_codebooks(self) -> bool:
        return any(design.open_turns for design in self.experiments.values())

    def counts(self, **wanted: str) -> list[TableRow]:
        """For each model, turn and code, over all conditions."""
        rows = self.rows("code_counts", **wanted) if self.has_codebooks else []
        return [
            own[0]
            | {name: sum(it[name] for it in own) for name in (*SUMMED, "checked_by_both")}
            | {"corrected": _total(it["corrected"] for it in own)}
            for own in grouped(rows, "experiment", "model", "turn", "code").values()
        ]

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
        design = self.experiments[experiment]
        for own in grouped(self.counts(experiment=experiment), "model", "turn").values():
            first = own[0]
            turn = f" at the turn “{self.label(first['turn'])}”" if design.then else ""
            counts = w.listed(f"{it['by_coder']:,} as “{self.label(it['code'])}”" for it in own)
            said = (
                f"Of {w.counted(first['replies'], 'reply', 'replies')} by "
                f"{self.relabelled(first['model'])}{turn}, the coder classed {counts}."
            )
            if first["corrected"] is not None:
                estimates = w.listed(
                    f"{it['corrected']:,.0f} “{self.label(it['code'])}”" for it in own
                )
                agreed = sum(it["checked_by_both"] for it in own)
                said += (
                    f" People coded {first['checked']:,} of them, and agreed on {agreed:,}. "
                    f"Corrected by their codes, the estimated counts were {estimates}."
                )
            yield said

    def next_steps(self) -> Iterator[str]:
        rows = [
            it for it in self.rows("effects", primary=True) if it["experiment"] in self.experiments
        ]
        for (name,), own in grouped(rows, "experiment").items():
            which = f" --experiment {name}" if self.study.stories else ""
            more = max(
                (it["more_decisions"] or 0 for it in own if it["coder"] == CORRECTED), default=0
            )
            if any(it["provisional"] for it in own):
                planned = self.study.analysis.decisions
                count = more if more and planned else planned if isinstance(planned, int) else 100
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
            {w.capital(it): text(it) for it in ("experiment", "model", "turn", "code")},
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


def _total(parts: Iterable[float | None]) -> float | None:
    known = list(parts)
    return None if None in known else sum(filter(None, known))
