"""A local model as the yes/no coder, on a seeded sample of the 2023 study's pairs.

RETOLD_DATA=... ./run python benchmarks/coder/yes_no.py HuggingFaceTB/SmolLM3-3B FOLDER --thinks

FOLDER keeps the replies, so a second run calls nothing, and its speed means nothing.
"""

import argparse
import json
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from agreement import auc, kappa, kappa_interval, rates, show
from fitting import THRESHOLD, logistic
from left_out import left_out

from retold.core.files import write_atomically
from retold.kinds.chain.coder_commands.choice import choose_coder
from retold.kinds.chain.coders.llm.votes import SUREST_TOKEN
from retold.kinds.chain.coders.llm.yes_no import wordings
from retold.kinds.chain.coding.calibration import calibration_error
from retold.kinds.chain.coding.chances import log_odds
from retold.kinds.chain.coding.records import BlindStory, Claim
from retold.paths import BUNDLE, CONFIG
from sheets import story_sheets

SEED = 1


def code_sample(model: str, folder: Path, texts: int, claims: int, thinks: bool) -> pd.DataFrame:
    write_atomically(folder / CONFIG, json.dumps(_config(model, thinks)).encode())
    coder, rng, rows = choose_coder(folder, None), np.random.default_rng(SEED), []
    for sheet in story_sheets():
        offline = left_out(sheet.name)[1].reshape(sheet.present.shape)
        spelt = wordings(tuple(sheet.claims))
        for row in rng.permutation(len(sheet.texts))[:texts]:
            columns = rng.permutation(len(spelt))[:claims]
            story = BlindStory(sheet.story, tuple(Claim(f"p{at}", spelt[at]) for at in columns))
            rows += [
                {
                    "sheet": sheet.name,
                    "asked": (story, sheet.texts[row]),
                    "position": position,
                    "present": sheet.present[row, column],
                    "offline": offline[row, column],
                }
                for position, column in enumerate(columns)
            ]
    started = time.process_time()
    coded = coder.code({row["asked"][0]: [row["asked"][1]] for row in rows})
    print(f"{len(rows)} pairs in {time.process_time() - started:.0f} CPU seconds, with loading")
    codes = [coded[row["asked"]][row["position"]] for row in rows]
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:,} (ru_maxrss)")
    return pd.DataFrame(rows).assign(
        score=[code.score for code in codes], probability=[code.probability for code in codes]
    )


def describe(sample: pd.DataFrame) -> None:
    print(f"Missing codes: {sample['score'].isna().sum()}")
    sample = sample.dropna()
    rows = {}
    for name, part in [*sample.groupby("sheet"), ("all", sample)]:
        people, score = part["present"].to_numpy(), part["score"].to_numpy()
        rows[name] = {
            "pairs": len(part),
            "present": people.sum(),
            "kappa": kappa(people, score > 0.5),
            **kappa_interval(people, score > 0.5),
            **rates(people, score > 0.5),
            "AUC": auc(people, score),
            "error of score": calibration_error(people, score),
            "of probability": calibration_error(people, part["probability"].to_numpy()),
            "offline kappa": kappa(people, part["offline"].to_numpy() >= THRESHOLD),
            "offline AUC": auc(people, part["offline"].to_numpy()),
        }
    show("Agreement with the first coder", pd.DataFrame(rows).T)
    odds = np.array([[log_odds(score, SUREST_TOKEN)] for score in sample["score"]])
    print("Intercept and slope on the log odds:", logistic(odds, sample.assign(weight=1), 0))


def _config(model: str, thinks: bool) -> dict:
    reader = {"backend": "local", "model": model, "dtype": "bfloat16", "temperature": 0}
    reader |= {"thinking": False} if thinks else {}
    # A study needs an experiment, though this one is never run.
    sides = {"focal": ["negative"], "reference": ["positive"]}
    story = str(BUNDLE / "stories" / "night-train")
    unused = {"kind": "chain", "stories": [story], "contrasts": {"unused": sides}}
    return {
        "name": "yes-no",
        "models": {"reader": reader},
        "coder": {"kind": "llm", "model": "reader", "asks": "yes_no", "attempts": 1},
        "experiments": {"unused": unused},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--texts", type=int, default=2, help="for each story")
    parser.add_argument("--claims", type=int, default=16, help="for each text")
    parser.add_argument("--thinks", action="store_true", help="turn the model's thinking off")
    describe(code_sample(**vars(parser.parse_args())))
