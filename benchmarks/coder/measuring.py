"""The signals of every pair that weights are fitted on. The slow parts are kept on disk."""

import pickle
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from retold.core.files import write_atomically
from retold.kinds.chain.coders.offline.identity import VERSION
from retold.kinds.chain.coders.offline.signals import Matcher, entailment_signals
from retold.kinds.chain.coders.offline.targets import targets_for
from retold.text.networks import Judgement, Networks
from retold.text.passages import pieces, read_passages
from retold.text.pinned_models import ENTAILER
from sheets import CodedStory, realsumm_sheets, recall_sheets, story_sheets, summhay_sheets

CACHE = Path.home() / ".cache" / "retold"
# To save time, a story's texts are coded without the story at this stride.
STRIDE_WITHOUT_STORY = 4
NEWS_DOCUMENTS, NEWS_SUMMARIES = 35, 2

networks = cache(Networks)


@cache
def measure() -> pd.DataFrame:
    """A row a pair, with every signal but those of the entailment network."""
    path = CACHE / f"signals-{VERSION}.pickle"
    if not path.exists():
        sources = {
            "acerbi2023": _with_and_without_story(story_sheets()),
            "cutler2019": _with_and_without_story(recall_sheets()),
            "realsumm": realsumm_sheets(held_out=False, summaries=NEWS_SUMMARIES)[:NEWS_DOCUMENTS],
            "summhay": summhay_sheets(),
        }
        table = pd.DataFrame(
            {"source": source, **row}
            for source, sheets in sources.items()
            for sheet in sheets
            for row in _rows(sheet)
        )
        write_atomically(path, pickle.dumps(table))
    return pd.read_pickle(path)


def _with_and_without_story(sheets: list[CodedStory]) -> list[CodedStory]:
    some = slice(None, None, STRIDE_WITHOUT_STORY)
    alone = [replace(s, story="", texts=s.texts[some], present=s.present[some]) for s in sheets]
    return sheets + alone


def _rows(sheet: CodedStory) -> list[dict]:
    matcher = Matcher(sheet.story, networks())
    groups = [sheet.claims] if sheet.story else [[claim] for claim in sheet.claims]
    targets = [target for group in groups for target in targets_for(group, matcher, networks())]
    outputs = read_passages([pieces(text, networks()) for text in sheet.texts], networks())
    return [
        {
            "sheet": sheet.name,
            "with_story": bool(sheet.story),
            "present": present,
            "statement": target.statement,
            "premise": match.premise,
            **match.signals,
        }
        for output, codes in zip(outputs, sheet.present, strict=True)
        for target, match, present in zip(
            targets, matcher.match(targets, output), codes, strict=True
        )
    ]


class Entailments:
    """Reads only the pairs that some screen lets through, and each of them once."""

    path = CACHE / f"entailments-{ENTAILER.revision}.pickle"

    @cached_property
    def _known(self) -> dict[tuple[str, str], Judgement]:
        return pickle.loads(self.path.read_bytes()) if self.path.exists() else {}

    def read(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the signals of entailment."""
        pairs = list(zip(table["premise"], (each.text for each in table["statement"]), strict=True))
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._known]:
            self._known.update(zip(new, networks().judge(new), strict=True))
            write_atomically(self.path, pickle.dumps(self._known))
        signals = [
            entailment_signals(statement, pair[0], self._known[pair])
            for statement, pair in zip(table["statement"], pairs, strict=True)
        ]
        return table.join(pd.DataFrame(signals, table.index))


entailments = Entailments()
