"""How well coders agree on presence, and how an automatic coder errs against people."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from retold.kinds.chain.analysis.cells import CodedExperiment
from retold.kinds.chain.analysis.sides import tags_of, text
from retold.statistics.agreement import agreement
from retold.statistics.estimate import Floats, ratio
from retold.tables.columns import TableRow

WHOLE_SHEET = ALL_STORIES = "all"


@dataclass
class Tally:
    # The first coder's code picks the row and the second's the column: absent, then present.
    counts: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    # The same, with each sampled pair standing for those that were not drawn.
    weighted: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    simulated: bool = False


# By story, the two coders in alphabetical order, and tag.
Tallies = dict[tuple[str, str, str, str], Tally]


def confusions(first: Floats, second: Floats, weights: Floats | int = 1) -> Floats:
    """A two-by-two table for each proposition, over the outputs that both coded."""
    counts = [
        (((first == a) & (second == b)) * weights).sum(axis=(1, 2), dtype=float)
        for a in (0, 1)
        for b in (0, 1)
    ]
    return np.stack(counts, axis=1).reshape(-1, 2, 2)


def tally_codes(experiments: Sequence[CodedExperiment]) -> Tallies:
    tallies: Tallies = defaultdict(Tally)
    for experiment in experiments:
        stories = text(experiment.propositions["story"]).tolist()
        tags = [
            [WHOLE_SHEET, *sorted(own - {WHOLE_SHEET})] for own in tags_of(experiment.propositions)
        ]
        for cell in experiment.cells:
            for a, b in combinations(sorted(cell.grids), 2):
                one, other = cell.grids[a], cell.grids[b]
                tables = confusions(one.present, other.present)
                weighted = confusions(one.present, other.present, one.weights_with(other))
                for row in np.flatnonzero(tables.any(axis=(1, 2))):
                    for tag in tags[row]:
                        tally = tallies[stories[row], a, b, tag]
                        tally.counts += tables[row]
                        tally.weighted += weighted[row]
                        tally.simulated |= cell.simulated
    order = sorted(tallies, key=lambda key: (key[:3], key[3] != WHOLE_SHEET, key[3]))
    return over_stories(tallies) | {key: tallies[key] for key in order}


def over_stories(tallies: Tallies) -> Tallies:
    """One tally for each pair of coders who share several stories."""
    by_pair: dict[tuple[str, str], list[Tally]] = defaultdict(list)
    for (_, a, b, tag), tally in tallies.items():
        if tag == WHOLE_SHEET:
            by_pair[a, b].append(tally)
    return {
        (ALL_STORIES, *pair, WHOLE_SHEET): Tally(
            np.sum([it.counts for it in own], axis=0),
            np.sum([it.weighted for it in own], axis=0),
            any(it.simulated for it in own),
        )
        for pair, own in sorted(by_pair.items())
        if len(own) > 1
    }


def reliability_rows(tallies: Tallies, people: Collection[str]) -> Iterator[TableRow]:
    """Two people's decisions count once each. Against a program they stand for all its codes."""
    for (story, a, b, tag), tally in tallies.items():
        pair = {"story": story, "coder_a": a, "coder_b": b, "tag": tag}
        counts = np.rint(tally.counts if a in people and b in people else tally.weighted).astype(
            int
        )
        measures = agreement(counts) if counts.any() else {}
        yield {**pair, **measures, "n": int(tally.counts.sum()), "simulated": tally.simulated}


def accuracy_rows(tallies: Tallies, people: Collection[str]) -> Iterator[TableRow]:
    for (story, a, b, tag), tally in tallies.items():
        if (a in people) == (b in people):
            continue
        human, coder, axis = (a, b, 1) if a in people else (b, a, 0)
        absent, present = tally.counts.sum(axis=axis).astype(int)
        specificity, sensitivity = ratio(tally.weighted.diagonal(), tally.weighted.sum(axis=axis))
        yield {
            "story": story,
            "coder": coder,
            "human": human,
            "tag": tag,
            "n": absent + present,
            "n_present": present,
            "n_absent": absent,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "simulated": tally.simulated,
        }
