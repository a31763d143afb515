"""Every pair of an output and a proposition, numbered, and the automatic coder's guess for each."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from retold.checking.records import Cell, Key, Output
from retold.kinds.chain.sheets.outputs import Tags, fingerprint, place_of
from retold.kinds.chain.sheets.pair_sampling import Booleans, Floats, Integers
from retold.reading.values import Resolution
from retold.tables.columns import AGENT_OUTPUT, CELL

# No coder is surer than this, and a pair that it wrongly thought sure would weigh too much.
SUREST = 0.99
# For a coder that gives only yes or no.
BARE_CODE = 0.9
DECIMALS = 3


class Guesses(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the automatic coder made of one output, by the place of each statement, from 0."""

    story: str
    # None where the pair could not be drawn, because no contrast used it.
    probabilities: tuple[float | None, ...]
    resolutions: dict[int, Resolution] = {}
    # Left out of the draw, because people had coded them.
    known: tuple[int, ...] = ()


def guesses_in(key: Key) -> dict[str, Guesses]:
    """Every output that the key's pairs could have been drawn from, by fingerprint."""
    return msgspec.convert(key.sampling["frame"], dict[str, Guesses], str_keys=True)


@dataclass(frozen=True)
class Frame:
    """The pairs that a sample could be drawn from: those whose probability is not NaN."""

    probability: Floats
    # A resolution, or None.
    guess: NDArray[np.object_]
    known: Booleans
    # The sample whose guesses these are, for all pairs or for each; 0 before any draw.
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
        self.outputs = sorted(output for output in outputs if output.source in self.places)
        self.widths = np.array([len(self.places[it.source]) for it in self.outputs], dtype=int)
        starts = np.cumsum(self.widths) - self.widths
        self.starts = dict(zip(self.outputs, starts.tolist(), strict=True))
        self.size = int(self.widths.sum())
        self.output_of = np.repeat(np.arange(len(self.outputs)), self.widths)
        self.proposition_of = np.arange(self.size) - starts[self.output_of]

    def number(self, cell: Cell) -> int | None:
        """None if the output or the proposition has changed."""
        if cell.output not in self.starts:
            return None
        place = self.places[cell.output.source].get((cell.statement_id, cell.statement))
        return None if place is None else self.starts[cell.output] + place

    def table(self) -> pd.DataFrame:
        rows = [place_of(output) for output in self.outputs]
        types = {name: column.dtype for name, column in AGENT_OUTPUT.items()}
        outputs = pd.DataFrame(rows, columns=list(AGENT_OUTPUT)).astype(types)
        names = [name for output in self.outputs for name, _ in self.places[output.source]]
        table = outputs.iloc[self.output_of].reset_index(drop=True)
        return table.assign(proposition=pd.Categorical(names))

    def empty_frame(self) -> Frame:
        blanks = np.full(self.size, np.nan), np.full(self.size, None), np.zeros(self.size, bool)
        return Frame(*blanks)

    def pack(self, frame: Frame) -> dict[str, Guesses]:
        """For a key whose statements are the current ones."""
        packed, covered = {}, frame.covered
        for output, start in self.starts.items():
            own = slice(start, start + len(self.places[output.source]))
            if covered[own].any():
                packed[fingerprint(output)] = Guesses(
                    output.source,
                    tuple(np.where(covered[own], frame.probability[own], None).tolist()),  # type: ignore[call-overload]
                    {place: it for place, it in enumerate(frame.guess[own]) if it},
                    tuple(np.flatnonzero(frame.known[own] & covered[own]).tolist()),
                )
        return packed

    def unpack(self, key: Key, sample: int) -> Frame:
        """The key's frame, less the pairs that have changed since."""
        frame = replace(self.empty_frame(), since=sample)
        stored = guesses_in(key)
        moved = {
            story: np.array([self.places[story].get((it.id, it.text), -1) for it in statements])
            for story, statements in key.statements.items()
            if story in self.places
        }
        for output, start in self.starts.items():
            if not (guesses := stored.get(fingerprint(output))):
                continue
            now = moved[output.source]
            probability = np.array(guesses.probabilities, dtype=float)
            frame.probability[start + now[now >= 0]] = probability[now >= 0]
            frame.known[[start + now[place] for place in guesses.known if now[place] >= 0]] = True
            for place, resolution in guesses.resolutions.items():
                if now[place] >= 0:
                    frame.guess[start + now[place]] = resolution
        return frame


def automatic_guesses(pairs: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Frame:
    """A pair that the coder failed on gets a half. One that it was never given is left out."""
    coders, codes = tables["coders"], tables["codes"]
    own = codes[codes["coder"].isin(coders.loc[coders["source"] == "automatic", "coder"])]
    own = _less_cells_that_people_coded(own, codes, coders)
    probability = own["present"].astype("float64") * (2 * BARE_CODE - 1) + 1 - BARE_CODE
    for better in ("score", "probability"):
        probability = own[better].fillna(probability) if better in own else probability
    guesses = own.filter([*AGENT_OUTPUT, "proposition"]).assign(
        probability=probability.fillna(0.5).clip(1 - SUREST, SUREST).round(DECIMALS),
        guess=own["resolution"].mask(own["resolution"] == "absent"),
    )
    joined = pairs.merge(guesses, how="left")
    return Frame(
        joined["probability"].to_numpy(dtype=float, na_value=np.nan),
        np.array([it if isinstance(it, str) else None for it in joined["guess"]], dtype=object),
        np.zeros(len(pairs), dtype=bool),
    )


def _less_cells_that_people_coded(
    own: pd.DataFrame, codes: pd.DataFrame, coders: pd.DataFrame
) -> pd.DataFrame:
    """Cells with people's recorded codes need no check, unless they are all that there is."""
    recorded = coders.loc[coders["human"] & (coders["source"] == "codes"), "coder"]
    coded = codes.loc[codes["coder"].isin(recorded), list(CELL)].drop_duplicates()
    rest = own[~pd.MultiIndex.from_frame(own[list(CELL)]).isin(pd.MultiIndex.from_frame(coded))]
    return rest if len(rest) else own
