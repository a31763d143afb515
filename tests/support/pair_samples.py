"""A study with a contrast and an uneven automatic coder, and people who decide its pairs."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec.structs import replace

from retold.checking.export import Handout
from retold.checking.returned import import_sheets
from retold.kinds.chain.analysis.corrected import correction
from retold.kinds.chain.analysis.grids import grids_by_coder
from retold.kinds.chain.analysis.sides import members_of
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.decisions import read_decisions
from retold.kinds.chain.sheets.pair_export import export_decisions
from retold.kinds.chain.tables.design import propositions_table
from retold.study.load import load_study
from support.coding_sheets import rows_of
from support.office import write

TAGS = ["gloomy", "cheerful"] * 5 + ["ambiguous"] * 3 + [""]
CONFIG = """
models: {alpha: {backend: simulated}}
coder: {kind: lexical}
experiments:
  trial:
    kind: chain
    stories: [stories/harbour]
    contrasts:
      mood: {focal: [gloomy], reference: [cheerful]}
      reading: {focal: [resolved_negative], reference: [still_ambiguous]}
"""
CELL = {"experiment": "trial", "model": "alpha", "condition": "default", "story": "harbour"}


def sentence(place):
    return f"Ida saw thing{place}."


def load(directory):
    rows = [f"p{place:02},{sentence(place)},{tag}" for place, tag in enumerate(TAGS)]
    write(directory / "stories/harbour/propositions.csv", "\n".join(["id,text,tags", *rows]))
    write(directory / "stories/harbour/story.txt", " ".join(map(sentence, range(len(TAGS)))))
    write(directory / "config/config.yaml", CONFIG)
    return load_study(directory, ()).study


def tables_for(study, chains=5):
    """Further chains leave the first ones as they are. The coder misses half of what is gloomy."""
    responses, codes = [], []
    for chain, step in np.ndindex(chains, 2):
        rng, place = np.random.default_rng([chain, step]), {"chain": chain + 1, "step": step + 1}
        kept = rng.random(len(TAGS)) < 0.6
        words = [sentence(it) + "!" * (rng.random() < 0.5) for it in np.flatnonzero(kept)]
        responses.append(CELL | place | {"text": " ".join(words)})
        seen = kept & ((np.array(TAGS) != "gloomy") | (rng.random(len(TAGS)) < 0.5))
        for number, chance in enumerate(np.where(seen, 0.7, 0) + rng.uniform(0, 0.3, len(TAGS))):
            guess = (
                ("negative" if chance > 0.5 else "absent") if TAGS[number] == "ambiguous" else None
            )
            code = {"present": chance > 0.5, "probability": chance, "resolution": guess}
            codes.append(CELL | place | code | {"proposition": f"p{number:02}", "coder": "lexical"})
    return {
        "responses": pd.DataFrame(responses).assign(role="retelling", valid=True),
        "propositions": propositions_table(study, study.experiments),
        "coders": pd.DataFrame([{"coder": "lexical", "human": False, "source": "automatic"}]),
        "codes": pd.DataFrame(codes).assign(inclusion_probability=np.nan),
    }


def careful(retelling, statement):
    """Presence, and a resolution: an exclamation mark makes a detail negative."""
    if statement not in retelling:
        return 0, ""
    return 1, "negative" if f"{statement}!" in retelling else "neither"


@dataclass
class Desk:
    """Exports, imports and reads back, in one folder."""

    study: object
    tables: dict
    directory: Path

    def export(self, count, *coders, file_format="csv", seed=1, codebook=None):
        handout = Handout(coders or ["ann"], file_format, self.directory / "out", codebook)
        study = replace(self.study, seed=seed)
        self.said = export_decisions(study, self.tables, self.directory, count, handout)
        return list(self.said.decisions)

    def hand_in(self, path, part=slice(None), person=careful, coder=None):
        returned = path.with_suffix(".returned.csv")
        with returned.open("w", newline="") as stream:
            csv.writer(stream).writerows(
                [("id", "coder", "present", "resolution")]
                + [
                    (row["id"], row["coder"], *person(row["retelling"], row["statement"]))
                    for row in rows_of(path)[part]
                ]
            )
        return import_sheets(self.directory, [returned], coder)

    def read(self, reader=read_decisions, **options):
        return reader(
            self.directory, self.tables["responses"], self.tables["propositions"], **options
        )

    def grids(self):
        codes = pd.concat([self.tables["codes"], self.read(read_sheet_codes)])
        return grids_by_coder([codes], self.tables["propositions"], self.read())

    def members(self, contrast):
        contrasts = self.study.experiments["trial"].contrasts
        return members_of(self.tables["propositions"], contrasts[contrast])

    def corrected(self, contrast="mood"):
        grids = self.grids()
        return correction(self.members(contrast), grids.pop("lexical"), list(grids.values()))

    def true_codes(self):
        """Propositions by chains by steps."""
        texts = self.tables["responses"]["text"]
        kept = [[sentence(place) in text for text in texts] for place in range(len(TAGS))]
        return np.array(kept, dtype=float).reshape(len(TAGS), -1, 2)
