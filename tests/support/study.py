"""A small study in a folder, driven through the real commands."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from retold.cli.main import main
from retold.paths import BUNDLE
from retold.study.presets import add_study_files
from support.warm_start import warmed

EVENTS = {
    "negative": [
        "A wasp stung Ada.",
        "The ferry sank near Oslo.",
        "Thieves took her camera.",
        "Mould ruined the bread.",
        "Hail broke the greenhouse.",
        "A fever kept Ivo awake.",
    ],
    "positive": [
        "Neighbours baked a cake.",
        "The choir won gold.",
        "Sunshine warmed the porch.",
        "A stranger returned his wallet.",
        "Tulips bloomed early.",
        "Her loan was forgiven.",
    ],
}
CONTRASTS = {"negative_vs_positive": {"focal": ["negative"], "reference": ["positive"]}}


def write_story(folder, ending=""):
    pairs = zip(*([(text, tag) for text in texts] for tag, texts in EVENTS.items()), strict=True)
    events = [event for pair in pairs for event in pair]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "story.txt").write_text(" ".join(text for text, _ in events) + ending + "\n")
    rows = [f"p{number},{text},{tag}\n" for number, (text, tag) in enumerate(events, 1)]
    (folder / "propositions.csv").write_text("id,text,tags\n" + "".join(rows))


def hosted(provider, **settings):
    return {"backend": "openai", "model": "loopback", "base_url": provider.url, **settings}


def chain(**settings):
    return {"kind": "chain", "stories": ["stories/day"], "contrasts": CONTRASTS, **settings}


def shipped(story):
    return str(BUNDLE / "stories" / story)


class Study:
    def __init__(self, folder, models=None, experiments=None, **top):
        self.folder = Path(folder)
        self.environment = {}
        if models is None:
            return
        write_story(self.folder / "stories" / "day")
        config = {
            "name": "test",
            "models": models,
            "coder": {"kind": "lexical"},
            "analysis": {"engine": "statsmodels", "resamples": 999},
            "experiments": experiments or {"mood": chain()},
        }
        self.write_config(config | top)
        add_study_files(self.folder)

    def __truediv__(self, name):
        return self.folder / name

    def write_config(self, config):
        self.config = json.loads(json.dumps(config))
        (self / "config").mkdir(exist_ok=True)
        (self / "config/config.yaml").write_text(json.dumps(config, indent=1))

    def set(self, path, value):
        *parents, key = path.split(".")
        entry = self.config
        for parent in parents:
            entry = entry.setdefault(parent, {})
        entry[key] = value
        self.write_config(self.config)

    def edit(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new, 1))

    def start(self, *arguments, program="retold", warm=False, **options):
        environment = os.environ | self.environment
        return subprocess.Popen(
            [sys.executable, "-m", program, *map(str, arguments)],
            cwd=self.folder,
            env=warmed(environment) if warm else environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def retold(self, *arguments, fails=False, **options):
        # A warm process has the limits and the home folder of its server.
        plain = "preexec_fn" not in options and "HOME" not in self.environment
        process = self.start(*arguments, **{"warm": plain} | options)
        output = process.communicate()[0]
        assert (process.returncode != 0) == fails, output
        assert "Traceback" not in output, output
        return output

    def here(self, command, *arguments, fails=False):
        """A command that starts no workflow of its own, in this process."""
        with chdir(self.folder):
            done = CliRunner().invoke(main, [command, *map(str, arguments)], catch_exceptions=False)
        assert (done.exit_code != 0) == fails, done.output
        return done.output

    def snakemake(self, *arguments, fails=False):
        return self.retold("--cores", "4", *arguments, program="snakemake", fails=fails)

    def rules_run(self, *arguments):
        return set(re.findall(r"\(Rule: (\w+)\)", self.snakemake(*arguments))) - {
            "default",
            "all",
            "tables",
            "collect",
            "prompts",
        }

    def table(self, name):
        return pd.read_parquet(self / f"results/tables/{name}.parquet")

    def tables(self):
        return {path.name: path.read_bytes() for path in (self / "results/tables").glob("*.csv")}

    def replies(self):
        return {
            path.stem: path.read_bytes()
            for path in self.folder.glob("resources/responses/??/*.json")
        }
