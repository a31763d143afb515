"""The reader's unit is a chain. To each step it adds where its coded propositions stand.

In a population, its unit is one agent of a chain.
"""

import re
from functools import lru_cache
from typing import Any, ClassVar

import pandas as pd
from rapidfuzz.fuzz import partial_ratio_alignment

from retold.kinds.chain.report.lookups import ChainRun
from retold.kinds.chain.stories import MISSING_TEXT
from retold.report.lookups import cell_of, grouped, records
from retold.report.reader import Json, Reader
from retold.statistics.frames import Cell, stacked
from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS, Story
from retold.tables.columns import AGENT_OUTPUT, TableRow
from retold.tables.files import in_parts

CLOSE_WORDING = 80
NOWHERE = (0, 0)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
INSIDE_A_WORD = re.compile("[A-Za-z]{2}")


@lru_cache(maxsize=4096)
def locate(words: str, text: str) -> tuple[int, int]:
    """Where the words, or nearly those words, stand in the text. Offsets count code points."""
    if not words:
        return NOWHERE
    if (start := text.find(words)) >= 0:
        return start, start + len(words)
    match = partial_ratio_alignment(words, text, score_cutoff=CLOSE_WORDING)
    if match is None or len(text) < len(words) / 2:
        return NOWHERE
    start, end = match.dest_start, match.dest_end
    if not SENTENCE_END.search(words):
        # A near match has the words' length, and so can spill into the next sentence.
        middle = (start + end) // 2
        for gap in list(SENTENCE_END.finditer(text, start, end + 1)):
            start, end = (gap.end(), end) if gap.end() <= middle else (start, min(end, gap.start()))
    while start > 0 and INSIDE_A_WORD.fullmatch(text, start - 1, start + 1):
        start -= 1
    while INSIDE_A_WORD.fullmatch(text, end - 1, end + 1):
        end += 1
    return start, end


class ChainReader(Reader):
    run: ChainRun

    section, plural = "chains", "chains"
    menus: ClassVar = ("Story", "Model and condition", "Chain")
    by: ClassVar = (*Cell._fields, "story")
    most_units, most_turns, turn_size = 200, 50, 400

    def replies(self) -> pd.DataFrame:
        steps = super().replies()
        if steps["agent"].isna().all():
            return steps.assign(unit=steps["chain"])
        # Each agent is read by itself, step by step.
        self.most_units = Reader.most_units
        self.speakers = dict(zip(steps["key"], steps["speaker"], strict=True))
        whose = (", " + steps["speaker"].astype("str")).where(steps["agent"].notna(), "")
        steps = steps.assign(unit=steps["chain"].astype("str") + whose)
        heard = steps["parents"].fillna("").where(steps["agent"].notna(), "")
        return steps.assign(heard=heard).sort_values(["order", "agent"], kind="stable")

    def rows(self, held: pd.DataFrame) -> list[TableRow]:
        """Each with its `codes` and its `added` sentences."""

        def near(frame: pd.DataFrame) -> pd.DataFrame:
            return frame[frame["chain"].isin(held["chain"]) & frame["step"].isin(held["step"])]

        wanted = [*AGENT_OUTPUT, "coder", "proposition", "present", "resolution", "evidence"]
        codes = stacked(map(near, in_parts(self.run.tables, "codes", wanted)))
        sentences = near(self.run.tables["sentences"].dropna(subset="addition"))
        coded, added = (grouped(records(it), *AGENT_OUTPUT) for it in (codes, sentences))
        self.found = {"coded": bool(coded), "additions": bool(added)}
        rows = super().rows(held)
        for row in rows:
            place = tuple(row[name] for name in AGENT_OUTPUT)
            row |= {"codes": coded.get(place, []), "added": added.get(place, [])}
        return rows

    def order(self, row: TableRow) -> tuple[int, ...]:
        experiment, cell = super().order(row)
        return experiment, self.experiments[row["experiment"]].stories.index(row["story"]), cell

    def path(self, row: TableRow) -> list[str]:
        return [f"{row['experiment']}: {row['story']}", self.run.cell_label(row)]

    def group(self, rows: list[TableRow]) -> Json:
        seen = dict.fromkeys(code["coder"] for row in rows for code in row["codes"])
        coders = [
            it for it in dict.fromkeys([*self.run.coders(cell_of(rows[0])), *seen]) if it in seen
        ]
        return super().group(rows) | {"coders": coders}

    def turn(self, row: TableRow) -> Json:
        """`kept` has a proposition's position, its start and end, and any resolution."""
        turn, story = super().turn(row), self.run.study.stories[row["story"]]
        positions = {it.id: number for number, it in enumerate(story.propositions)}
        by_coder: dict[str, dict[str, list[Any]]] = {}
        for code in row["codes"]:
            lists = by_coder.setdefault(code["coder"], {"kept": [], "absent": []})
            number = positions[code["proposition"]]
            if code["present"]:
                selected = story.propositions[number].text if row["role"] == "selection" else ""
                span = locate(code["evidence"] or selected, turn["text"])
                lists["kept"].append([number, *span, *filter(None, [code["resolution"]])])
            elif code["present"] is not None:
                lists["absent"].append(number)
        added = [[it["addition"], *locate(it["text"], turn["text"])] for it in row["added"]]
        heard = [self.speakers[key] for key in (row.get("heard") or "").split()]
        return turn | {"heard": heard, "step": row["step"], "codes": by_coder, "added": added}

    def contents(self) -> Json | None:
        if not (contents := super().contents()):
            return None
        stories = {
            f"{name}: {story}": original(self.run, name, self.run.study.stories[story])
            for name, design in self.experiments.items()
            for story in design.stories
        }
        return contents | self.found | {"stories": stories}


def original(run: ChainRun, experiment: str, story: Story) -> dict[str, Any]:
    design, text = run.chains[experiment], "" if story.text == MISSING_TEXT else story.text
    if design.selects:
        text = "\n\n".join([text, "\n".join(it.text for it in story.propositions)])
    tags = sorted({tag for it in story.propositions for tag in it.tags})
    first = next(iter(design.contrasts.values()), None)
    focal = {AMBIGUOUS if t in RESOLUTION_TAGS else t for t in first.focal} if first else set()
    tags.sort(key=lambda tag: tag not in focal)
    return {
        "text": text,
        "tags": [{"name": run.label(tag), "focal": tag in focal} for tag in tags],
        "propositions": [
            {"text": it.gloss or it.text, "tags": [tags.index(tag) for tag in it.tags]}
            for it in story.propositions
        ],
        "kept": [[n, *locate(it.text, text)] for n, it in enumerate(story.propositions)],
    }
