"""A simulated study of four stories in two versions on two models and on recorded people.

It is locked, and has a small survey with invalid answers. Two coders have checked a sample.
Their codes and the people's recalls are made up here.
"""

import random
from pathlib import Path

import pandas as pd

from support.coding_sheets import fill
from support.study import Study, chain, shipped
from support.surveys import items, write_rows

HEROES = ("Ravi", "Omar", "Luca", "Theo")


def write_versions(study):
    for hero in HEROES:
        for version in "ab":
            folder = study / f"stories/{hero.lower()}-{version}"
            folder.mkdir()
            for source in Path(shipped(f"market-day-{version}")).iterdir():
                (folder / source.name).write_text(source.read_text().replace("Ravi", hero))
    return [[f"stories/{hero.lower()}-{version}" for version in "ab"] for hero in HEROES]


def write_recalls(study, stories):
    rows, forgetting = [], random.Random(0)
    for story in (it for versions in stories for it in versions):
        for number in (1, 2, 3):
            kept = list(pd.read_csv(study / story / "propositions.csv")["text"])
            for step in (1, 2):
                kept = [it for it in kept if forgetting.random() < 0.7]
                place = {"story": Path(story).name, "chain": number, "step": step}
                rows.append(place | {"text": " ".join(kept)})
    pd.DataFrame(rows).to_csv(study / "recalls.csv", index=False)


def person(seed):
    """Codes what the retelling says, and slips once in 20 decisions."""
    slips = random.Random(seed)

    def decide(row):
        present = row["statement"] in row["retelling"]
        return {"present": int(present != (slips.random() < 0.05))}

    return decide


def several_stories(folder):
    simulated = {"backend": "simulated", "proposition_sd": 0.5, "survey": {"unreadable": 0.3}}
    models = {
        "planted": {**simulated, "model": "planted", "bias": {"negative": 1.5}},
        "plain": {**simulated, "model": "plain"},
        "students": {
            "backend": "recorded",
            "transcripts": "recalls.csv",
            "people": True,
            "task": "Recall it",
        },
    }
    study = Study(folder, models)
    design = chain(stories=write_versions(study), chains=3, steps=2, measures=["words"])
    write_recalls(study, design["stories"])
    write_rows(study / "items.csv", items(3))
    frames = {"kind": "survey", "items": "items.csv", "models": ["plain"], "repeats": 4}
    study.set(
        "experiments", {"mood": design, "frames": frames | {"answer": {"choice": ["A", "B"]}}}
    )
    study.set("analysis.decisions", 200)
    study.here("power", "--experiment", "mood", "--effect", 0.15, "--runs", 5)
    study.here("lock", "--adopt-existing")
    study.retold("run", "--", "tables")
    coders = ("--coder", "ann", "--coder", "bo")
    study.here("sheets", "export", "--decisions", 200, "--format", "csv", "--out", "out", *coders)
    sheets = sorted((study / "out").glob("*.csv"))
    study.here("sheets", "import", *(fill(it, person(seed)) for seed, it in enumerate(sheets)))
    study.retold("run")
    return study
