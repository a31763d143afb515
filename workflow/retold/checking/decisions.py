"""The `decisions` table: every pair that people's samples stand for, with what they decided."""

from collections.abc import Collection, Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from retold.checking.current import Tags, codable_outputs, current_marks, listed_tags, resolution_of
from retold.checking.folder import Folder, open_folder
from retold.checking.pair_sampling import Floats, Wave, combine
from retold.checking.pairs import Frame, PairList
from retold.checking.records import ADJUDICATED, Cell, Chance, Mark, Output
from retold.checking.waves import ReturnedWave, returned_waves
from retold.tables.columns import CELL
from retold.tables.decisions import DECISIONS
from retold.tables.files import typed


def read_decisions(
    directory: Path, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    return decisions_table(open_folder(directory), responses, propositions)


def decisions_table(
    folder: Folder, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    if not (waves := returned_waves(folder)):
        return typed(pd.DataFrame(), DECISIONS)
    outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
    pairs = PairList(outputs, tags)
    frame, weight, by_luck = weigh(waves, pairs)
    decided = {
        pairs.number(cell): (
            coder,
            mark.present,
            resolution_of(cell, mark, tags),
            mark.note or None,
        )
        for cell, (coder, mark) in standing_marks(folder, outputs, tags).items()
    }
    table = pairs.table().assign(
        probability=frame.probability,
        guess=frame.guess,
        since=frame.since,
        weight=weight.round(9),
        draw_weight=by_luck.round(9),
    )
    columns = ["coder", "present", "resolution", "note"]
    codes = pd.DataFrame(decided.values(), list(decided), columns)
    table = table.join(codes).join(_draws(waves, pairs))[frame.covered]
    if "simulated" in responses:
        simulated = responses.groupby(list(CELL), observed=True)["simulated"].any()
        table = table.join(simulated, on=list(CELL))
    return typed(table.assign(owed=table["owed"].fillna(False)), DECISIONS)


def weigh(waves: Sequence[ReturnedWave], pairs: PairList) -> tuple[Frame, Floats, Floats]:
    """A pair keeps the first guess that was stored for it.

    A coder that was tuned on people's sample would seem to make no errors there.
    """
    frames, weighed = [pairs.unpack(it.key, place) for place, it in enumerate(waves, start=1)], []
    for wave, frame in zip(waves, frames, strict=True):
        chances, answered, share = np.full(pairs.size, np.nan), wave.answered, wave.share
        for cell, pair in wave.drawn():
            if pair.position in answered and (number := pairs.number(cell)) is not None:
                chances[number] = pair.inclusion_probability * share
        weighed.append(Wave(wave.importance, frame.covered, frame.known, chances))
    return reduce(Frame.over, frames), *combine(weighed)


def standing_marks(
    folder: Folder, outputs: Collection[Output], tags: Tags
) -> dict[Cell, tuple[str, Mark]]:
    """Whose code counts: the adjudicator's, else the first to come in; a second coder's last."""
    coders = current_marks(folder.marks(), outputs, tags)
    sheets = sorted(
        folder.sheets(),
        key=lambda it: (it.coder != ADJUDICATED, it.coder in folder.keys[it.export].coders[1:]),
    )
    standing: dict[Cell, tuple[str, Mark]] = {}
    for sheet in sheets:
        for row_id in sheet.marks:
            if (cell := folder.cell(sheet.export, row_id)) in coders[sheet.coder]:
                standing.setdefault(cell, (sheet.coder, coders[sheet.coder][cell]))
    return standing


def pair_chances(
    folder: Folder, outputs: Collection[Output], tags: Tags
) -> dict[str, dict[Cell, Chance]]:
    """By coder. A second coder's codes each stand for five times as many pairs."""
    found: dict[str, dict[Cell, Chance]] = {}
    if waves := returned_waves(folder):
        pairs = PairList(outputs, tags)
        _, weight, _ = weigh(waves, pairs)
        for wave in waves:
            for coder, answered in wave.by_coder.items():
                own, of_all = len(answered) / len(wave.key.pairs), wave.share
                for cell, pair in wave.drawn():
                    if pair.position in answered and (number := pairs.number(cell)) is not None:
                        stands_for = round(float(weight[number]) * of_all / own, 9)
                        chance = Chance(pair.inclusion_probability * own, stands_for)
                        found.setdefault(coder, {}).setdefault(cell, chance)
    return found


def _draws(waves: Sequence[ReturnedWave], pairs: PairList) -> pd.DataFrame:
    """By the pair's number. A top-up takes over from the unfinished end of an earlier sheet."""
    rows: dict[int, tuple[int, int, float, bool]] = {}
    done: set[int] = set()
    for place, wave in enumerate(waves, start=1):
        answered, share = wave.answered, wave.share
        for cell, pair in wave.drawn():
            if (number := pairs.number(cell)) is None or number in done:
                continue
            if pair.position in answered:
                done.add(number)
            owed = number not in done and (place == len(waves) or pair.position in wave.skipped)
            if owed or number in done:
                rows[number] = place, pair.position, pair.inclusion_probability * share, owed
    columns = ["wave", "position", "inclusion_probability", "owed"]
    return pd.DataFrame(rows.values(), list(rows), columns).astype({"owed": "boolean"})
