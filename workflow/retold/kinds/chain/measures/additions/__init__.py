"""The sentences of an output that its source does not support, followed along the chain."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from retold.core.files import file_digest
from retold.kinds.chain.measures.cache import cached
from retold.kinds.chain.measures.meaning import ByNetwork, likenesses, networks
from retold.kinds.chain.measures.records import Sentence, Text, Value
from retold.study.measure import Measure
from retold.text.layout import plain
from retold.text.pinned_models import EMBEDDER, ENTAILER
from retold.text.words import sentences, stems

# Raise this when a change to the code can alter a score.
VERSION = "1"
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
ADDED = 0.5
# A sentence carries on an addition of the last two outputs if their cosine is at least this.
SAME_ADDITION, OUTPUTS_BACK = 0.6, 2


class Additions(ByNetwork):
    unit = "sentences"
    finds_additions = True

    def describe(self, measure: Measure) -> str:
        return (
            "the number of sentences that the source does not support, as found by a logistic "
            f"model on two small networks ({EMBEDDER.name} and {ENTAILER.name})"
        )

    def values(self, measure: Measure, texts: Sequence[Text], directory: Path) -> list[Value]:
        cut = {it.text: statements(it.text) for it in texts}
        pairs = [(it.source, own) for it in texts for own in cut[it.text] if it.place.step]
        scores = dict(zip(pairs, unsupported(_plain(pairs), directory), strict=True))
        chains = [
            [
                [Sentence(own, scores[it.source, own]) for own in cut[it.text] if it.place.step]
                for it in chain
            ]
            for _, chain in groupby(texts, lambda it: replace(it.place, step=0))
        ]
        links = [
            (earlier.text, sentence.text)
            for chain in chains
            for step, output in enumerate(chain)
            for sentence in output
            if sentence.score >= ADDED
            for earlier in _recent(chain[:step])
        ]
        alike = dict(zip(links, likenesses(_plain(links), directory), strict=True))
        return [
            Value(sum(it.addition is not None for it in output), sentences=tuple(output))
            for chain in chains
            for output in numbered(chain, alike)
        ]


def _plain(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(plain(one), plain(other)) for one, other in pairs]


def statements(text: str) -> list[str]:
    """A list's number, or a lone exclamation, states nothing."""
    return [sentence for sentence in sentences(text) if len(stems(sentence)) > 1]


def unsupported(pairs: Sequence[tuple[str, str]], directory: Path) -> list[float]:
    """For each source and sentence, the chance that the one does not support the other."""

    def compute(new: Sequence[tuple[str, str]]) -> list[float]:
        from retold.kinds.chain.measures.additions.support import chances

        return chances(new, networks(), WEIGHTS_FILE)

    identity = {"measure": "additions", "version": VERSION, "weights": file_digest(WEIGHTS_FILE)}
    models = {"embedder": "@".join(EMBEDDER), "entailer": "@".join(ENTAILER)}
    return cached(identity | models, pairs, compute, directory)


def numbered(
    chain: Sequence[Sequence[Sentence]], alike: dict[tuple[str, str], float]
) -> list[list[Sentence]]:
    """Each addition takes the number of the one that it carries on, or else the next."""
    done: list[list[Sentence]] = []
    count = 0
    for output in chain:
        recent, own = list(_recent(done)), []
        for sentence in output:
            number = None
            if sentence.score >= ADDED:
                rivals = [(alike[it.text, sentence.text], it.addition) for it in recent]
                likeness, number = max(rivals, default=(0.0, None))
                if likeness < SAME_ADDITION:
                    number = count = count + 1
            own.append(replace(sentence, addition=number))
        done.append(own)
    return done


def _recent(outputs: Sequence[Sequence[Sentence]]) -> Iterator[Sentence]:
    return (it for output in outputs[-OUTPUTS_BACK:] for it in output if it.score >= ADDED)
