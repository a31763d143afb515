"""A claim's place in the story, and the signals that say whether an output retells that place.

They use the story's own words in their own sentences, so a fragment is read in its context.
"""

import numpy as np

from retold.kinds.chain.coders.offline.alignment import Retelling, Source
from retold.text.passages import Floats, Passage, likeness, shares

ALIGNMENT = (
    "share",
    "own_words",
    "any_own_word",
    "key_word",
    "rare_word",
    "word_margin",
    "phrase_margin",
    "source_sentence",
    "surroundings",
    "evidence_likeness",
    "evidence_margin",
    "part_of_sentence",
    "rarity",
    "brevity",
)
_SURROUNDINGS_REACH = 30
# People accept looser wording from a brief summary. These lengths, as shares of the story's, are
# the limits of what the weights have seen.
_BRIEFEST, _FULLEST = 0.1, 1.0


class Place:
    def __init__(
        self,
        source: Source,
        weights: Floats,
        emphasis: Floats,
        own: Floats,
        story: Passage,
        story_weights: Floats,
    ) -> None:
        """`weights`, `emphasis` and `own` have a value for each word of the claim."""
        self.source, self._weights = source, weights
        self._own = shares(weights * own) if own.any() else np.zeros(len(own))
        # 1 for a word that is like no other in the story.
        rarity = 1 / np.maximum((likeness(story, story, source.words).synonym ** 2).sum(1), 1)
        self._rarity = rarity * emphasis
        span, first = np.unique(source.words[emphasis == 1], return_index=True)
        self._sentence = int(story.piece_of[source.centre])
        in_sentence = story.piece_of == self._sentence
        self._sentence_weights = shares(in_sentence * story_weights)
        distance = np.abs(story.position[:, None] - story.position[span]).min(1)
        around = np.exp(-distance / _SURROUNDINGS_REACH) * (distance > 0) * story_weights
        self._surroundings = shares(around + 1e-9)
        self._fixed = {
            "part_of_sentence": min(1, len(span) / in_sentence.sum()),
            "rarity": rarity[emphasis == 1][first].mean(),
        }

    def signals(self, retelling: Retelling, evidence: int) -> dict[str, float]:
        """`evidence` is the piece of the output that best states the claim."""
        words, weights = self.source.words, self._weights
        retained, likenesses = retelling.retained[words], retelling.pieces[evidence]
        output_words, story_words = retelling.in_place.shape
        signals = {
            "share": weights @ retelling.share[words],
            "own_words": self._own @ retained,
            "any_own_word": np.log(0.02 + (self._own if self._own.any() else weights) @ retained),
            "key_word": (weights / weights.max() * retained).max(),
            "rare_word": (self._rarity * retained).max(),
            "word_margin": shares(self._rarity) @ retelling.word_margin[words],
            "phrase_margin": (retelling.phrase_margin[:, words] @ weights).max(),
            "source_sentence": self._sentence_weights @ retelling.retained,
            "surroundings": self._surroundings @ retelling.retained,
            "evidence_likeness": likenesses[self._sentence],
            "evidence_margin": likenesses[self._sentence] - likenesses.max(),
            "brevity": -np.log(np.clip(output_words / story_words, _BRIEFEST, _FULLEST)),
            **self._fixed,
        }
        return {name: float(value) for name, value in signals.items()}
