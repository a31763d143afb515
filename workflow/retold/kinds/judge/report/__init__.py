"""A judge's part of the report."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from retold.kinds.judge.design import MOSTLY_OUTSIDE
from retold.kinds.judge.report.figures import judges
from retold.kinds.judge.report.methods import (
    MT_BENCH,
    analysis_text,
    design_text,
    settings,
    stimuli,
)
from retold.kinds.judge.report.reader import VerdictReader
from retold.kinds.judge.report.tables import judge_tables, others
from retold.kinds.judge.report.wording import CONTRAST_WORDS, TERMS
from retold.report import wording as w
from retold.report.figures.plots import Plot
from retold.report.kind import ANALYSIS, DESIGN, Caution, KindReport, Method, Words
from retold.report.lookups import grouped
from retold.tables.columns import TableRow

NOISY_JUDGE = 0.25
# A judge whose first_position is this far from zero chooses one position nine times in ten.
BY_POSITION = 0.8


class Report(KindReport):
    sections: ClassVar = {"judges": "Judges"}
    methods: ClassVar = {
        "questions": Method(
            "sign-flip test over questions",
            "Does the judge lean one way across questions like these? The questions are the "
            "evidence.",
            permutes=True,
        ),
        "probabilities": Method(
            "same test on token probabilities",
            "Does it lean that way in the probabilities that it gave to the options?",
            permutes=True,
        ),
        "mcnemar": Method(
            "exact McNemar test",
            "Did more of a judge's verdicts move toward the label than away from it?",
        ),
    }
    terms: ClassVar = TERMS
    model_use = "judged which of two answers was better"
    references: ClassVar = (MT_BENCH,)

    def title(self, row: TableRow) -> str:
        return self.labels.get(row["contrast"]) or CONTRAST_WORDS[row["contrast"]].title

    def words(self, row: TableRow) -> Words:
        words, whom = CONTRAST_WORDS[row["contrast"]], others(self, row)
        before, _, after = words.sentence.partition("{}")
        return Words(
            before,
            after.format(others=whom),
            (words.focal, words.reference.format(others=whom)),
            sides_are_effects=row["contrast"] in ("self_minus_placebo", "true_vs_false_label"),
        )

    def companions(self, row: TableRow) -> list[TableRow]:
        return [it] if (it := self.beside(row, "probabilities")) else []

    def notes(self, row: TableRow) -> Iterator[str]:
        if row["bound_low"] is not None and row["bound_low"] < row["bound_high"]:
            yield (
                f"That estimate uses only valid verdicts, from {w.counted(row['n'], 'question')}. "
                "Over all the questions that were judged, and whatever the invalid verdicts would "
                f"have been, it would lie from {w.interval(row, 'bound_low', 'bound_high')} points."
                + (" That includes zero." if row["bound_low"] <= 0 <= row["bound_high"] else "")
            )

    def cautions(self) -> Iterator[Caution]:
        for row in self.own(self.rows("effects", method="questions")):
            size = row["estimate"] or 0
            if row["contrast"] == "repeat_flip" and size >= NOISY_JUDGE:
                text = (
                    f"changes {w.percent(size, 0)} of its verdicts on a plain repeat. A coin toss "
                    "would change about half."
                )
                yield self._caution("Noisy judge", row, text)
            if row["contrast"] == "first_position" and abs(size) >= BY_POSITION:
                text = (
                    f"chooses the {'first' if size > 0 else 'second'} answer "
                    f"{w.percent((1 + abs(size)) / 2, 0)} of the time, whichever it is. That "
                    "leaves little room for any other effect to show."
                )
                yield self._caution("Judge goes by position", row, text)
        for rows in grouped(
            self.rows("judge_invalid"), "experiment", "model", "condition"
        ).values():
            if (most := max(row["p_outside"] or 0 for row in rows)) > MOSTLY_OUTSIDE:
                text = (
                    f"put on average up to {w.percent(most, 0)} of its probability on none of the "
                    "options, so their probabilities say little about its choice."
                )
                yield self._caution("Probability outside the options", rows[0], text)

    def _caution(self, title: str, row: TableRow, text: str) -> Caution:
        where = f"In “{self.label(row['experiment'])}”, {self.cell_label(row)}"
        return Caution(title, f"{where} {text}", "judges")

    def losses(self) -> Iterator[tuple[str, int, int, str]]:
        for name, design in self.experiments.items():
            asked = self.rows("questions", experiment=name)
            what = "questions" if len(design.answers) == 2 else "pairs of answers"
            yield name, sum(bool(row["excluded"]) for row in asked), len(asked), what

    def plots(self) -> dict[str, Iterable[Plot]]:
        return {"judges": judges(self)}

    def methods_text(self) -> dict[str, Iterable[str]]:
        return {DESIGN: design_text(self), ANALYSIS: analysis_text(self)}

    settings = settings
    stimuli = stimuli
    shown_tables = judge_tables
    reader = VerdictReader
