"""The offline coder's codes for each story, from weights that were fitted without its source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from fitting import ALL_SIGNALS, THRESHOLD, fit_cascade, scores
from measuring import measure, networks

from retold.kinds.chain.coders.offline.resolution import resolve
from retold.kinds.chain.coders.offline.signals import Matcher
from retold.kinds.chain.coders.offline.targets import targets_for
from retold.kinds.chain.coders.offline.weights import Cascade
from retold.text.passages import pieces, read_passages
from sheets import CodedStory, story_sheets


def left_out(
    name: str, with_story: bool = True, signals: tuple[str, ...] = ALL_SIGNALS
) -> tuple[np.ndarray, np.ndarray]:
    """People's code and the coder's probability, for each of a sheet's pairs."""
    table = measure()
    rows = table[(table["sheet"] == name) & (table["with_story"] == with_story)]
    cascade = _fitted_without(rows["source"].iloc[0], with_story, signals)
    return rows["present"].to_numpy(), scores(cascade, rows)


@cache
def _fitted_without(source: str, with_story: bool, signals: tuple[str, ...]) -> Cascade:
    table = measure()
    return fit_cascade(table[table["source"] != source], with_story, signals)


def coded_stories(sheets: Sequence[CodedStory] | None = None) -> list[CodedStory]:
    """The 2023 study's stories, unless others are given."""
    coded = []
    for sheet in sheets or story_sheets():
        probability = left_out(sheet.name)[1].reshape(sheet.present.shape)
        present = probability >= THRESHOLD
        resolutions = np.where(present, likeliest_resolutions(sheet), "")
        coded.append(
            replace(sheet, present=present, probability=probability, resolutions=resolutions)
        )
    return coded


def likeliest_resolutions(sheet: CodedStory) -> np.ndarray:
    """What the coder makes of each ambiguous detail, should it be present. Nothing is fitted."""
    found = np.full(sheet.present.shape, "", dtype="U9")
    if columns := [column for column, claim in enumerate(sheet.claims) if claim.ambiguous]:
        matcher = Matcher(sheet.story, networks())
        details = targets_for([sheet.claims[column] for column in columns], matcher, networks())
        outputs = read_passages([pieces(text, networks()) for text in sheet.texts], networks())
        for row, output in enumerate(outputs):
            found[row, columns] = [
                resolve(detail, match.evidence, {}, networks())
                for detail, match in zip(details, matcher.match(details, output), strict=True)
            ]
    return found
