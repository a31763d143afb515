"""retold as a user gets it: installed outside the checkout, without R."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import docx
import openpyxl
import pytest

from retold.paths import BUNDLE
from support.manual import blocks
from support.office import write_document
from support.provider import Provider
from support.study import EVENTS, Study, hosted

pytestmark = pytest.mark.xdist_group("installed")
TUTORIAL = "docs/tutorial.md"
HIDDEN = ("retold", "pymer4", "rpy2", "torch", "transformers")


def install(folder, requirement):
    """A new environment that borrows this one's libraries, but not R, torch or the checkout."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(name in library.name for name in HIDDEN):
            (packages / library.name).symlink_to(library)
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    environment = {
        key: value for key, value in os.environ.items() if key not in ("R_HOME", "PYTHONPATH")
    }
    environment["PATH"] = f"{folder}/bin:/usr/bin:/bin"
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", *options, requirement],
        check=True,
        env=environment,
    )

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
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=source,
        check=True,
    )
    return folder, install(folder / "env", next(folder.glob("*.whl")))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_tutorial_leads_from_word_to_word(origin, source, from_wheel, tmp_path, provider):
    folder, retold = (
        from_wheel
        if origin == "wheel"
        else (tmp_path, install(tmp_path / "env", f"git+file://{source}"))
    )
    tags = {texts[at]: tag for at in range(6) for tag, texts in EVENTS.items()}
    write_document(folder / "office.docx", [" ".join(tags)])
    (start, _), *later = [block.splitlines() for block in blocks(TUTORIAL, "sh")]
    retold(*start.split()[1:])

    study = Study(folder / "my-study")
    workbook = openpyxl.load_workbook(sheet := study / "stories/office/propositions.xlsx")
    header, *rows = workbook.active.rows
    text, tag, episode = map([cell.value for cell in header].index, ("text", "tags", "episode"))
    for number, row in enumerate(rows, 1):
        row[tag].value, row[episode].value = tags[row[text].value], number
    workbook.save(sheet)
    hypothesis, model = blocks(TUTORIAL, "yaml")
    config = (study / "config/config.yaml").read_text()
    assert hypothesis in re.sub(r"^ *#.*\n| +#.*", "", config, flags=re.MULTILINE)
    config = re.sub(r"  small:\n(    .*\n)+", f"{model}    base_url: {provider.url}\n", config)
    # This environment has no torch.
    (study / "config/config.yaml").write_text(config.replace("kind: offline", "kind: lexical"))

    commands = [line.replace("power", "power --runs 20") for block in later for line in block]
    said = "".join(retold(*line.split()[1:], within="my-study") for line in commands)
    assert len(provider.requests) == 15
    assert "statsmodels, since R" in said
    assert set(study.table("effects").query("method == 'paper'")["engine"]) == {"statsmodels"}
    promised = re.findall(r"^\| `(.*?)` \|", (BUNDLE / TUTORIAL).read_text(), re.MULTILINE)
    assert [name for name in promised if not (study / "results" / name).exists()] == []
    results = docx.Document(study / "results/exports/results.docx").paragraphs
    conclusion = study.table("effects").query("primary")["conclusion"].item()
    word = {"unchecked": "unchecked", "not_supported": "provisional"}[conclusion]
    assert word in " ".join(paragraph.text for paragraph in results)
    assert docx.Document(study / "results/exports/tables.docx").tables


def test_a_missing_extra_is_named(from_wheel):
    _, retold = from_wheel
    retold("init", "quick")
    assert "retold[local]" in retold("run", "--directory", "quick", fails=True)


def test_an_archive_made_with_lme4_and_the_offline_coder_verifies_without_them(
    from_wheel, tmp_path
):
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
    said = from_wheel[1]("verify", study / "study.zip", fails=True)
    confirmed, unconfirmed = said.split("Could not be confirmed:")
    assert "15 stored replies are whole, and give these" in confirmed
    assert "since lme4 is not installed" in unconfirmed
