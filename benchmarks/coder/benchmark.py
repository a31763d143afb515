"""The offline coder against people: RETOLD_DATA=... ./run python benchmarks/coder/benchmark.py MODE

stories    agreement, calibration and effects, with each story's whole source left out of the fit
alone      agreement and calibration with no story given, and each source left out of the fit
ablations  what agreement loses without each group of signals, with each source left out
speed      pairs a CPU second and memory, for the shipped coder
"""

import argparse
import resource
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from agreement import auc, kappa, kappa_interval, rates, show
from effects import estimates, side_errors
from fitting import ALL_SIGNALS, THRESHOLD
from left_out import coded_stories, left_out
from measuring import measure

from retold.kinds.chain.coders.offline.coder import OfflineCoder
from retold.kinds.chain.coders.offline.signals import ENTAILMENT, TRACING, WORDING
from retold.kinds.chain.coding.calibration import calibration_error
from sheets import CodedStory, coded_by, realsumm_sheets, recall_sheets, story_sheets

PARTS = {"nothing": (), "wording": WORDING, "tracing": TRACING, "entailment": ENTAILMENT}


def stories() -> None:
    for title, sheets in (("People's recalls", recall_sheets()), ("2023 study", story_sheets())):
        coded = coded_stories(sheets)
        rows = {
            theirs.name: _agreement(theirs.present, its.probability)
            | kappa_interval(theirs.present, its.present)
            for theirs, its in zip(sheets, coded, strict=True)
        }
        agreement = pd.DataFrame(rows)
        show(title, agreement.assign(mean=agreement.mean(axis=1)).T)
        pairs = pd.DataFrame({"person": _flat(sheets), "coder": _flat(coded, "probability")})
        bins = pd.cut(pairs["coder"], [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], include_lowest=True)
        show("Calibration", pairs.groupby(bins, observed=True).agg(["mean", "size"]))
    found = pd.DataFrame({"first coder": estimates(sheets), "offline": estimates(coded)})
    show("Estimates", found.assign(error=found["offline"] - found["first coder"]))
    show("Errors, by side of the contrast", pd.DataFrame(side_errors(sheets, coded)).T)
    for theirs, its in zip(sheets, coded, strict=True):
        if any(claim.ambiguous for claim in theirs.claims):
            _show_states(theirs, its)


def alone() -> None:
    rows = {name: _agreement(*left_out(name, False)) for name in measure()["sheet"].unique()}
    show("With no story", pd.DataFrame(rows).T)


def ablations() -> None:
    sheets, rows = measure()[["with_story", "source", "sheet"]].drop_duplicates(), []
    for part, dropped in PARTS.items():
        signals = tuple(name for name in ALL_SIGNALS if name not in dropped)
        for with_story, source, sheet in sheets.itertuples(index=False):
            if with_story or part in ("nothing", "entailment"):
                people, probability = left_out(sheet, with_story, signals)
                rows.append((part, with_story, source, kappa(people, probability >= THRESHOLD)))
    table = pd.DataFrame(rows, columns=["without", "story given", "source", "kappa"])
    show("Mean kappa", table.pivot_table("kappa", ["story given", "without"], "source"))


def speed() -> None:
    coder = OfflineCoder()
    firsts = [replace(sheet, texts=sheet.texts[::4]) for sheet in story_sheets()]
    workloads = {
        "sentences, with their story": [s for s in firsts if not s.claims[0].text.isupper()],
        "notation, with its story": [s for s in firsts if s.claims[0].text.isupper()],
        "people's recalls": [replace(s, texts=s.texts[::30]) for s in recall_sheets()],
        "REALSumm": realsumm_sheets(held_out=True)[:6],
    }
    rows = {}
    for name, sheets in workloads.items():
        started = time.process_time()
        pairs = sum(coded_by(coder, sheet).present.size for sheet in sheets)
        rows[name] = {"pairs": pairs, "a CPU second": pairs / (time.process_time() - started)}
    show("Speed", pd.DataFrame(rows).T.round())
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9:.2f} GB")


def _flat(sheets: list[CodedStory], field: str = "present") -> np.ndarray:
    return np.concatenate([getattr(sheet, field).ravel() for sheet in sheets])


def _agreement(people: np.ndarray, probability: np.ndarray) -> dict[str, float]:
    return {
        "pairs": people.size,
        "kappa": kappa(people, probability >= THRESHOLD),
        **rates(people, probability >= THRESHOLD),
        "AUC": auc(people, probability),
        "calibration error": calibration_error(people, probability),
    }


def _show_states(people: CodedStory, coder: CodedStory) -> None:
    details = [claim.ambiguous for claim in people.claims]
    states = [
        pd.Series(sheet.resolutions[:, details].ravel(), name=name).replace("", "absent")
        for name, sheet in (("first coder", people), ("offline", coder))
    ]
    show("Ambiguous details", pd.crosstab(*states))


if __name__ == "__main__":
    modes = {mode.__name__: mode for mode in (stories, alone, ablations, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("mode", choices=modes)
    modes[parser.parse_args().mode]()
