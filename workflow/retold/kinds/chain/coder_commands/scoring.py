"""Scores a coder against the people who coded a study's recorded transcripts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from retold.errors import Problem, RetoldError, suggest
from retold.kinds.chain.coder_commands.choice import ChosenCoder
from retold.kinds.chain.coding.automatic import blind_story
from retold.kinds.chain.coding.calibration import calibration_error
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.coding.records import BlindStory
from retold.statistics.agreement import agreement
from retold.study.records import Study


def score_against_people(
    study: Study, coder: ChosenCoder, stories: Sequence[str], step: int | None
) -> pd.DataFrame:
    outputs = {
        (name, row["story"], row["chain"], row["step"], row.get("agent")): row["text"]
        for name, model in study.models.items()
        for row in model.transcripts
        if "story" in row and step in (None, row["step"])
    }
    marks = [
        (code.story, person, code.proposition, text, code.present)
        for person, recorded in study.recorded_coders.items()
        for code in (recorded.codes if recorded.human else ())
        if (text := outputs.get((recorded.model, code.story, code.chain, code.step, code.agent)))
    ]
    if not marks:
        fix = "Make a study that has them with `retold import-osf`, and name it with --directory."
        raise RetoldError(
            Problem("This study has no such outputs with recorded codes by people.", fix)
        )
    available = {story for story, *_ in marks}
    if unknown := sorted(set(stories) - available):
        raise RetoldError(
            Problem(f"People did not code '{unknown[0]}'.", suggest(unknown[0], available))
        )
    sheets = {name: blind_story(study.stories[name]) for name in stories or available}
    marks = [mark for mark in marks if mark[0] in sheets]
    texts: dict[BlindStory, list[str]] = defaultdict(list)
    for story, _, _, text, _ in marks:
        texts[sheets[story]].append(text)
    coded = {
        (sheet.story, text): {
            claim.id: code for claim, code in zip(sheet.claims, codes, strict=True)
        }
        for (sheet, text), codes in coder.code(texts).items()
    }
    # Rows are the person's absent and present; columns the coder's absent, present and missing.
    tallies: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros((2, 3), int))
    chances: dict[tuple[str, str], list[tuple[bool, float]]] = defaultdict(list)
    for story, person, proposition, text, present in marks:
        code = coded[sheets[story].story, text][proposition]
        tallies[story, person][int(present), 2 if code.present is None else int(code.present)] += 1
        if code.probability is not None:
            chances[story, person].append((present, code.probability))
    return pd.DataFrame(
        {"story": s, "person": p, **_scores(t), "calibration_error": _miscalibration(chances[s, p])}
        for (s, p), t in sorted(tallies.items())
    )


def _miscalibration(pairs: list[tuple[bool, float]]) -> float:
    return calibration_error(*np.array(pairs).T) if pairs else np.nan


def _scores(tally: np.ndarray) -> dict[str, object]:
    counts = tally[:, :2]
    with np.errstate(invalid="ignore"):
        specificity, sensitivity = counts.diagonal() / counts.sum(axis=1)
        return {
            **agreement(counts),
            "sensitivity": sensitivity,
            "specificity": specificity,
            "missing": tally[:, 2].sum(),
        }


def describe_scores(scores: pd.DataFrame, coder: ChosenCoder) -> str:
    table = scores.to_string(index=False, float_format="{:.3f}".format, na_rep="undefined")
    caveat = coder_of(coder.setup.coder).caveat
    return f"The coder {coder.name}, against people:\n\n{table}\n\n{caveat}".rstrip()
