"""The answers as they stood before each further sample by people, to hold a result to the plan."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from retold.kinds.survey.codebook.correction import weights


def earlier_tables(
    observed: Mapping[str, pd.DataFrame], directory: Path, primary_coder: str | None
) -> Iterator[dict[str, pd.DataFrame]]:
    """The observed tables with the first sample alone, then with the first two, and so on."""
    answers = observed["answers"]
    for last in sorted(answers["person_sample"].dropna().unique())[:-1]:
        then = answers.assign(
            person_value=answers["person_value"].mask(answers["person_sample"].fillna(0) > last)
        )
        yield {**observed, "answers": then.assign(person_weight=weights(then))}


def decisions_made(observed: Mapping[str, pd.DataFrame]) -> int:
    return int(observed["answers"]["person_value"].count())
