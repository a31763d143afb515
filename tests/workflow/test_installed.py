"""retold as a user gets it: installed outside the checkout, without R."""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import docx
import pytest

from retold.checking.folder import open_folder
from retold.paths import BUNDLE
from support.manual import blocks
from support.provider import Provider
from support.study import Study, hosted

pytestmark = pytest.mark.xdist_group("installed")
# `wheel` or `git`: install from there as a user does, and follow the tutorial with that.
REAL_INSTALL = os.environ.get("REAL_INSTALL")
TUTORIAL = "docs/tutorial.md"
HIDDEN = ("retold", "pymer4", "rpy2", "torch", "transformers")


def install_borrowing(folder, requirement, environment):
    """A new environment that borrows this one's libraries, but not R, torch or the checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(name in library.name for name in HIDDEN):
            (packages / library.name).symlink_to(library)
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", *options, requirement],
        check=True,
        env=environment,
    )


def install_for_real(folder, requirement, environment):
    """By the manual's one line, which downloads every library."""
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    command = [shutil.which("uv"), "tool", "install", "--compile-bytecode", requirement]
    subprocess.run([*command, "--python", sys.executable], check=True, env=environment | places)


def install(folder, requirement):
    environment = {
        key: value for key, value in os.environ.items() if key not in ("R_HOME", "PYTHONPATH")
    }
    environment["PATH"] = f"{folder}/bin:/usr/bin:/bin"
    (install_for_real if REAL_INSTALL else install_borrowing)(folder, requirement, environment)

    def retold(*arguments, fails=False, within="."):
        done = subprocess.run(
            [folder / "bin/retold", *arguments],
            cwd=folder.parent / within,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert (done.returncode != 0) == fails, done.stderr
        return done.stdout + done.stderr

    return retold


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree as a repository of its own, so that uncommitted edits are tested too."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("workflow", "config", "stories", "resources/prompts", "resources/surveys"):
        shutil.copytree(BUNDLE / name, copy / name)
    for name in (
        "pyproject.toml",
        "README.md",
        "LICENSE",
        ".gitignore",
        "resources/questions.jsonl",
    ):
        shutil.copy(BUNDLE / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return copy


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=source,
        check=True,
    )
    origin = f"git+file://{source}" if REAL_INSTALL == "git" else next(folder.glob("*.whl"))
    return folder, install(folder / "env", origin)


def test_an_install_from_git_has_the_example_sheet(source, tmp_path):
    retold = install(tmp_path / "env", f"git+file://{source}")
    assert "168 rows" in retold("template", "events.xlsx", "--example")


def keeping_bad_news():
    """A model that keeps 90% of bad news and 70% of the rest at each step."""
    with (BUNDLE / "stories/events.csv").open(encoding="utf-8") as stream:
        bad = {it["negative"] for it in csv.DictReader(stream) if it["negative"] != it["positive"]}
    rng = random.Random(1)

    def answer(prompt):
        told = re.split(r"(?<=\.)\s+", prompt.partition("information: ")[2] or prompt)
        return " ".join([it for it in told if rng.random() < (0.9 if it in bad else 0.7)] or told)

    return answer


def code_as_ann(folder):
    (key,) = open_folder(folder).keys.values()
    rows = [
        (name, int(it.statement.text in key.outputs[it.output].text), "ann")
        for name, it in key.items.items()
    ]
    with (folder / "sheet-1-ann-coded.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("id", "present", "coder"), *rows])


def test_ten_steps_lead_from_a_sheet_of_events_to_a_manuscript_with_80_percent_power(installed):
    folder, retold = installed
    template, start, *later = [line for it in blocks(TUTORIAL, "sh") for line in it.splitlines()]
    # Ann's coding is a step too.
    assert len([start, *later]) + 1 <= 10
    retold(*template.split()[1:])
    said, study = retold(*start.split()[1:]), Study(folder / "my-study")
    planned, power = re.search(r"and (\d+) decisions .* 15 points is (\d+)%", said).groups()
    assert int(power) >= 80

    with Provider(keeping_bad_news()) as provider:
        # This environment has no torch, and reaches no provider.
        study.edit("config/config.yaml", "kind: offline", "kind: lexical")
        at_home = f"base_url: {provider.url}\n    price: {{input: 0.1, output: 0.1}}"
        study.edit("config/config.yaml", "backend: openai", f"backend: openai\n    {at_home}")
        for line in (it for it in later if it.startswith("retold")):
            if "import" in line:
                assert study.table("effects").query("primary")["conclusion"].item() == "unchecked"
                code_as_ann(study.folder)
            line = re.sub(r"\d+(?= --format)", planned, line.replace("power", "power --runs 10"))
            said += retold(*line.replace("*", "").split()[1:], within="my-study")
    (folder / "said.txt").write_text(said)
    assert len(provider.requests) == 12 * 2 * 5 * 3
    assert "statsmodels, since R" in said
    effects = study.table("effects")
    assert set(effects.query("method == 'paper'")["engine"]) == {"statsmodels"}
    (row,) = effects.query("primary").to_dict("records")
    assert (row["method"], row["conclusion"], row["exploratory"]) == (
        "corrected",
        "supported",
        False,
    )
    assert row["decisions"] == int(planned)
    assert f"People make {planned} decisions" in (study / "preregistration.md").read_text()
    promised = re.findall(r"^\| `(.*?)` \|", (BUNDLE / TUTORIAL).read_text(), re.MULTILINE)
    assert [name for name in promised if not (study / "results" / name).exists()] == []
    results = docx.Document(study / "results/exports/results.docx").paragraphs
    assert "was supported" in " ".join(paragraph.text for paragraph in results)


def test_a_missing_extra_is_named(installed):
    _, retold = installed
    retold("init", "quick")
    assert "retold[local]" in retold("run", "--directory", "quick", fails=True)


@pytest.mark.thorough
def test_an_archive_made_with_lme4_and_the_offline_coder_verifies_without_them(installed, tmp_path):
    with Provider() as provider:
        study = Study(
            tmp_path,
            {"lab": hosted(provider)},
            coder={"kind": "offline"},
            analysis={"engine": "lme4"},
        )
        study.retold("lock")
        study.retold("run")
    study.retold("archive", "study.zip")
    said = installed[1]("verify", study / "study.zip", fails=True)
    confirmed, unconfirmed = said.split("Could not be confirmed:")
    assert "15 stored replies are whole, and give these" in confirmed
    assert "since lme4 is not installed" in unconfirmed
