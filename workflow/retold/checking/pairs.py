"""Every pair of an output and a proposition, numbered, and the automatic coder's guess for each."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec.structs import astuple
from numpy.typing import NDArray

from retold.checking.current import Tags
from retold.checking.pair_sampling import Booleans, Floats, Integers
from retold.checking.records import Cell, Guesses, Key, Output
from retold.tables.columns import OUTPUT


@dataclass(frozen=True)
class Frame:
    """The pairs that a sample could be drawn from: those whose probability is not NaN."""

    probability: Floats
    # A resolution, or None.
    guess: NDArray[np.object_]
    known: Booleans
    # The wave whose guesses these are, for all pairs or for each; 0 before any draw.
    since: Integers | int = 0

    @property
    def covered(self) -> Booleans:
        return ~np.isnan(self.probability)

    def over(self, other: "Frame") -> "Frame":
        """This frame's guesses, and the other's wherever it has none."""
        return Frame(
            np.where(self.covered, self.probability, other.probability),
            np.where(self.covered, self.guess, other.guess),
            self.known | other.known,
            np.where(self.covered, self.since, other.since),
        )


class PairList:
    """Outputs in order, each with all of its story's propositions."""

    def __init__(self, outputs: Collection[Output], tags: Tags) -> None:
        # By story, the place of each proposition's id and text.
        self.places: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        for story, name, text in tags:
            self.places[story][name, text] = len(self.places[story])
        self.outputs = sorted(output for output in outputs if output.story in self.places)
        self.widths = np.array([len(self.places[it.story]) for it in self.outputs], dtype=int)
        starts = np.cumsum(self.widths) - self.widths
        self.starts = dict(zip(self.outputs, starts.tolist(), strict=True))
        self.size = int(self.widths.sum())
        self.output_of = np.repeat(np.arange(len(self.outputs)), self.widths)
        self.place_of = np.arange(self.size) - starts[self.output_of]

    def number(self, cell: Cell) -> int | None:
        """None if the output or the proposition has changed."""
        if cell.output not in self.starts:
            return None
        place = self.places[cell.output.story].get((cell.proposition, cell.proposition_text))
        return None if place is None else self.starts[cell.output] + place

    def table(self) -> pd.DataFrame:
        rows = [astuple(output)[: len(OUTPUT)] for output in self.outputs]
        types = {name: column.dtype for name, column in OUTPUT.items()}
        outputs = pd.DataFrame(rows, columns=list(OUTPUT)).astype(types)
        names = [name for output in self.outputs for name, _ in self.places[output.story]]
        table = outputs.iloc[self.output_of].reset_index(drop=True)
        return table.assign(proposition=pd.Categorical(names))

    def empty_frame(self) -> Frame:
        blanks = np.full(self.size, np.nan), np.full(self.size, None), np.zeros(self.size, bool)
        return Frame(*blanks)

    def pack(self, frame: Frame) -> dict[str, Guesses]:
        """For a key whose statements are the current ones."""
        packed, covered = {}, frame.covered
        for output, start in self.starts.items():
            own = slice(start, start + len(self.places[output.story]))
            if covered[own].any():
                packed[output.fingerprint] = Guesses(
                    output.story,
                    tuple(np.where(covered[own], frame.probability[own], None).tolist()),  # type: ignore[call-overload]
                    {place: it for place, it in enumerate(frame.guess[own]) if it},
                    tuple(np.flatnonzero(frame.known[own] & covered[own]).tolist()),
                )
        return packed

    def unpack(self, key: Key, wave: int) -> Frame:
        """The key's frame, less the pairs that have changed since."""
        frame = replace(self.empty_frame(), since=wave)
        moved = {
            story: np.array([self.places[story].get((it.id, it.text), -1) for it in statements])
            for story, statements in key.statements.items()
            if story in self.places
        }
        for output, start in self.starts.items():
            if not (guesses := key.frame.get(output.fingerprint)):
                continue
            now = moved[output.story]
            probability = np.array(guesses.probabilities, dtype=float)
            frame.probability[start + now[now >= 0]] = probability[now >= 0]
            frame.known[[start + now[place] for place in guesses.known if now[place] >= 0]] = True
            for place, resolution in guesses.resolutions.items():
                if now[place] >= 0:
                    frame.guess[start + now[place]] = resolution
        return frame
