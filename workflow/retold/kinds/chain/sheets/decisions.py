"""The `decisions` table: every pair that people's samples stand for, with what they decided."""

from collections.abc import Collection, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from retold.checking.folder import Folder, open_folder
from retold.checking.records import Cell, Mark, Output
from retold.checking.samples import ReturnedSample, returned_samples, standing_marks
from retold.kinds.chain.sheets.columns import DECISIONS
from retold.kinds.chain.sheets.outputs import (
    Tags,
    codable_outputs,
    current_marks,
    listed_tags,
    resolution_of,
)
from retold.kinds.chain.sheets.pair_sampling import Floats, PairDraw, combine, importance
from retold.kinds.chain.sheets.pairs import Frame, PairList, guesses_in
from retold.kinds.chain.sheets.questions import CONVEYS
from retold.tables.columns import CELL
from retold.tables.files import typed


class Chance(NamedTuple):
    """How a code came to be asked for."""

    inclusion: float
    # How many pairs it stands for; None unless it was drawn as a single pair.
    weight: float | None = None


def read_decisions(
    directory: Path, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    return decisions_table(open_folder(directory), responses, propositions)


def decisions_table(
    folder: Folder, responses: pd.DataFrame, propositions: pd.DataFrame
) -> pd.DataFrame:
    if not (samples := returned_samples(folder, CONVEYS.name)):
        return typed(pd.DataFrame(), DECISIONS)
    outputs, tags = set(codable_outputs(responses)), listed_tags(propositions)
    pairs = PairList(outputs, tags)
    frame, weight, by_luck = weigh(samples, pairs)
    decided = {
        pairs.number(cell): (
            coder,
            mark.present,
            resolution_of(cell, mark, tags),
            mark.note or None,
        )
        for cell, (coder, mark) in standing_codes(folder, outputs, tags).items()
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
    table = table.join(codes).join(_draws(samples, pairs))[frame.covered]
    if "simulated" in responses:
        simulated = responses.groupby(list(CELL), observed=True)["simulated"].any()
        table = table.join(simulated, on=list(CELL))
    return typed(table.assign(owed=table["owed"].fillna(False)), DECISIONS)


def weigh(samples: Sequence[ReturnedSample], pairs: PairList) -> tuple[Frame, Floats, Floats]:
    """A pair keeps the first guess that was stored for it.

    A coder that was tuned on people's sample would seem to make no errors there.
    """
    frames, weighed = [pairs.unpack(it.key, place) for place, it in enumerate(samples, start=1)], []
    for sample, frame in zip(samples, frames, strict=True):
        chances, answered, share = np.full(pairs.size, np.nan), sample.answered, sample.share
        for cell, pair in sample.drawn():
            if pair.position in answered and (number := pairs.number(cell)) is not None:
                chances[number] = pair.inclusion_probability * share
        weighed.append(PairDraw(_importance(sample), frame.covered, frame.known, chances))
    return reduce(Frame.over, frames), *combine(weighed)


def standing_codes(
    folder: Folder, outputs: Collection[Output], tags: Tags
) -> dict[Cell, tuple[str, Mark]]:
    """For each pair that people coded, whose code counts, and that code."""
    coders = current_marks(folder.marks(CONVEYS.name), outputs, tags)
    return standing_marks(folder, CONVEYS.name, coders)


def pair_chances(
    folder: Folder, outputs: Collection[Output], tags: Tags
) -> dict[str, dict[Cell, Chance]]:
    """By coder. A second coder's codes each stand for five times as many pairs."""
    found: dict[str, dict[Cell, Chance]] = {}
    if samples := returned_samples(folder, CONVEYS.name):
        pairs = PairList(outputs, tags)
        _, weight, _ = weigh(samples, pairs)
        for sample in samples:
            for coder, answered in sample.by_coder.items():
                own, of_all = len(answered) / len(sample.key.items), sample.share
                for cell, pair in sample.drawn():
                    if pair.position in answered and (number := pairs.number(cell)) is not None:
                        stands_for = round(float(weight[number]) * of_all / own, 9)
                        chance = Chance(pair.inclusion_probability * own, stands_for)
                        found.setdefault(coder, {}).setdefault(cell, chance)
    return found


def _importance(sample: ReturnedSample) -> float:
    frame = guesses_in(sample.key).values()
    population = sum(len(it.probabilities) - it.probabilities.count(None) for it in frame)
    return importance(population, sum(len(it.known) for it in frame), len(sample.answered))


def _draws(samples: Sequence[ReturnedSample], pairs: PairList) -> pd.DataFrame:
    """By the pair's number. A top-up takes over from the unfinished end of an earlier sheet."""
    rows: dict[int, tuple[int, int, float, bool]] = {}
    done: set[int] = set()
    for place, sample in enumerate(samples, start=1):
        answered, share = sample.answered, sample.share
        for cell, pair in sample.drawn():
            if (number := pairs.number(cell)) is None or number in done:
                continue
            if pair.position in answered:
                done.add(number)
            owed = number not in done and (place == len(samples) or pair.position in sample.skipped)
            if owed or number in done:
                rows[number] = place, pair.position, pair.inclusion_probability * share, owed
    columns = ["wave", "position", "inclusion_probability", "owed"]
    return pd.DataFrame(rows.values(), list(rows), columns).astype({"owed": "boolean"})
