"""How near a few decisions bring the 2023 study's effects to those of full coding.

./run python benchmarks/decisions/paper.py [--decisions 150] [--draws 200]

The first coder's codes stand in for the person, and the offline coder was fitted without the story
that it codes. Each draw goes through export and import.
"""

import argparse
import csv
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

sys.path.insert(0, str(Path(__file__).parents[1] / "coder"))

from left_out import coded_stories

from retold.checking.export import Handout
from retold.checking.folder import open_folder
from retold.checking.returned import import_sheets
from retold.cli.main import main as retold
from retold.kinds.chain.analysis.corrected import correction
from retold.kinds.chain.analysis.correction import code_weights
from retold.kinds.chain.analysis.grids import grids_by_coder
from retold.kinds.chain.analysis.sides import members_of
from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.sheets.codes import read_sheet_codes
from retold.kinds.chain.sheets.decisions import read_decisions
from retold.kinds.chain.sheets.pair_export import export_decisions
from retold.kinds.chain.tables.design import propositions_table
from retold.study.load import load_study

ARCHIVE = Path(os.environ["RETOLD_DATA"]) / "acerbi2023"
PAIR = ["story", "chain", "step", "proposition"]


def offline_guesses():
    transcripts = read_archive(ARCHIVE).transcripts
    rows = [
        (sheet.name, output.chain, output.step, claim.id, probability, present, resolution or None)
        for sheet in coded_stories()
        for row, output in enumerate(it for it in transcripts if it.story == sheet.name)
        for claim, probability, present, resolution in zip(
            sheet.claims,
            *(it[row].tolist() for it in (sheet.probability, sheet.present, sheet.resolutions)),
            strict=True,
        )
    ]
    return pd.DataFrame(rows, columns=[*PAIR, "probability", "present", "resolution"])


def tables_of(study, experiment, guesses):
    (design,), (model,) = study.experiments.values(), study.models.values()
    cell = {"experiment": experiment, "model": next(iter(study.models)), "condition": "default"}

    def rows(records):
        table = pd.DataFrame(msgspec.to_builtins(records)).assign(**cell)
        return table[table["story"].isin(design.stories)]

    return {
        "responses": rows(model.transcripts).assign(role="retelling", valid=True),
        "propositions": propositions_table(study, study.experiments),
        "coders": pd.DataFrame([{"coder": "offline", "human": False, "source": "automatic"}]),
        "codes": guesses[guesses["story"].isin(design.stories)].assign(**cell, coder="offline"),
        "first": rows(study.recorded_coders["first"].codes).assign(coder="first"),
    }


def code_a_sample(study, tables, count, folder):
    """The person's rows of the codes table, and the decisions table."""
    export_decisions(study, tables, folder, count, Handout(["ann"], "csv", folder))
    key, first = open_folder(folder).keys[1], tables["first"].set_index(PAIR)
    truth = dict(zip(first.index, first[["present", "resolution"]].fillna("").values, strict=True))
    with (folder / "coded.csv").open("w", newline="") as stream:
        csv.writer(stream).writerow(["id", "present", "resolution"])
        for name, pair in key.items.items():
            output = key.outputs[pair.output]
            code = truth[output.source, *output.place, pair.statement.id]
            csv.writer(stream).writerow([name, *code])
    import_sheets(folder, [folder / "coded.csv"], "ann")
    given = folder, tables["responses"], tables["propositions"]
    return read_sheet_codes(*given), read_decisions(*given)


def effect(members, codes):
    return np.nansum(code_weights(members, codes) * codes)


def errors(study, experiment, guesses, count, draws):
    study = replace(study, experiments={experiment: study.experiments[experiment]})
    tables = tables_of(study, experiment, guesses)
    listed, contrasts = tables["propositions"], study.experiments[experiment].contrasts
    members = {name: members_of(listed, contrast) for name, contrast in contrasts.items()}
    whole = pd.concat([tables["codes"], tables["first"]]).assign(inclusion_probability=1.0)
    grids = grids_by_coder([whole], listed)
    for seed in range(draws):
        with TemporaryDirectory() as folder:
            codes, decisions = code_a_sample(replace(study, seed=seed), tables, count, Path(folder))
        ann = grids_by_coder([pd.concat([whole, codes])], listed, decisions)["ann"]
        for name, own in members.items():
            full = effect(own, grids["first"].kept(own))
            corrected = correction(own, grids["offline"], [ann])
            error = effect(own, corrected.codes) - full
            yield {
                "contrast": name,
                "full coding": full,
                "coder's error": effect(own, grids["offline"].kept(own)) - full,
                "bias": error,
                "RMSE": error**2,
                "stated SE": corrected.variance,
                "a check": corrected.is_check,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=150)
    parser.add_argument("--draws", type=int, default=200)
    given, guesses = parser.parse_args(), offline_guesses()
    with TemporaryDirectory() as folder:
        retold(["import-osf", str(ARCHIVE), f"{folder}/study"], standalone_mode=False)
        study = load_study(Path(folder, "study"), ()).study
    rows = [
        row
        for name in ("stereotypes", "negativity", "social", "myths")
        for row in errors(study, name, guesses, given.decisions, given.draws)
    ]
    table = pd.DataFrame(rows).groupby("contrast", sort=False).mean()
    table[["RMSE", "stated SE"]] **= 0.5
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
