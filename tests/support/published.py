"""The 2023 archive as observed tables, and what lme4 gives on its counts."""

from importlib.resources import files

import msgspec
import pandas as pd
from ruamel.yaml import YAML

from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.osf.archive import read_archive
from retold.statistics.analysis import analyse
from retold.statistics.plan import AnalysisPlan
from retold.study.analysis import Analysis
from support.observed import retention

# Estimate, SE, df, p, and whether the fit is singular.
PAPER = {
    "consistent_vs_inconsistent": (0.058553, 0.019576, 24, 0.0063382, True),
    "negative_vs_positive": (0.11667, 0.021904, 22, 2.4002e-05, False),
    "resolved_negative_vs_ambiguous": (0.18333, 0.0261, 42, 1.3421e-08, True),
    "social_vs_nonsocial": (0.32143, 0.019686, 22, 8.8126e-14, False),
    "threat_vs_neutral": (0.52333, 0.036773, 68, 4.5176e-22, True),
    "negative_vs_neutral": (0.07, 0.023484, 44, 0.0046711, True),
    "predicted_vs_other": (0.076387, 0.0069497, 22, 2.1048e-10, False),
}


def published_results(data, engine, methods):
    archive = read_archive(data / "acerbi2023")
    config = YAML(typ="safe").load((files("retold.kinds.chain.osf") / "config.yaml").read_text())
    experiments = config["experiments"]
    home = {
        path.split("/")[-1]: name for name in experiments for path in experiments[name]["stories"]
    }

    def table(records, **columns):
        frame = pd.DataFrame(msgspec.to_builtins(records)).assign(**columns)
        return frame.assign(experiment=frame["story"].map(home), model="m", condition="default")

    propositions = pd.concat(
        table(story.propositions, story=name, family=name)
        for name, story in archive.stories.items()
    ).assign(proposition=lambda it: it["id"], tags=lambda it: it["tags"].str.join("|"))
    codes = pd.concat(table(own, coder=coder) for coder, own in archive.codes.items())
    counted = retention(codes, propositions.drop(columns=["model", "condition"]))
    tables = {
        "propositions": propositions,
        "codes": codes,
        "retention": pd.concat([counted, table(archive.counts, coder="published")]),
        "conditions": propositions.drop_duplicates("experiment"),
    }
    contrasts = {
        name: {
            key: Contrast(
                tuple(it["focal"]),
                tuple(it["reference"]),
                tuple((tag,) for tag in it.get("alongside", ())),
            )
            for key, it in experiment["contrasts"].items()
        }
        for name, experiment in experiments.items()
    }
    designs = {name: ChainExperiment((), (), 5, 3, own) for name, own in contrasts.items()}
    return analyse(tables, AnalysisPlan(1, Analysis(engine, methods), designs))
