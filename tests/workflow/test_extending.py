"""What a Snakemake user, or a contributor, adds to retold. The docs' examples are what is run."""

import os
import re
import shutil
import time
import zipfile
from base64 import urlsafe_b64encode
from pathlib import Path

import pandas as pd
import pytest

from retold.core import registry
from retold.errors import RetoldError
from retold.paths import BUNDLE
from support.study import Study, chain, hosted
from support.toys import with_toys

pytestmark = pytest.mark.xdist_group("extending")
OWN_RULE, MODULE = re.findall(
    r"```python\n(.*?)```", (BUNDLE / "docs/snakemake.md").read_text(), re.S
)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A finished study, on a copy of retold that has a toy kind, backend and coder."""
    root = tmp_path_factory.mktemp("toy")
    study = Study(
        root / "outer/study",
        {"polly": {"backend": "parrot"}},
        {
            "talk": {"kind": "dialogue", "prompts": ["tea"], "conversations": 20, "rounds": 1},
            "mood": chain(chains=2, steps=1),
        },
        coder={"kind": "verbatim"},
        prompts={"tea": "Talk about tea."},
    )
    study.environment = with_toys(root)
    with (study / "Snakefile").open("a") as snakefile:
        snakefile.write(f"\n\n{OWN_RULE}")
    (study / "scripts").mkdir()
    (study / "scripts/lengths.R").write_text(
        re.search(r"```r\n(.*?)```", (BUNDLE / "docs/snakemake.md").read_text(), re.S)[1]
    )
    study.retold("run")
    return study


def test_a_toy_kind_backend_and_coder_reach_the_report(toy):
    talk = toy.table("effects").query("experiment == 'talk'").iloc[0]
    assert (talk["estimate"], talk["n"], talk["conclusion"]) == (0.25, 20, "supported")
    codes = toy.table("codes")
    assert set(codes["coder"]) == {"verbatim"}
    assert codes["present"].tolist() == [True] * 24
    page = (toy / "results/report.html").read_text()
    for said in ("Agreement", "25.0", "a search for the very words", "SIMULATED"):
        assert said in page


@pytest.mark.parametrize("load", [registry.kind, registry.backend, registry.coder])
def test_an_unknown_name_is_an_error(load):
    with pytest.raises(RetoldError, match=r"There is no .* 'half_added'"):
        load("half_added")


@pytest.mark.thorough
def test_a_rule_of_ones_own_runs_is_archived_and_is_not_run_by_verify(toy, tmp_path):
    assert "Did you mean 'tables'" in toy.retold("run", "tabels", fails=True)
    toy.retold("run", "--", "lengths")
    assert pd.read_csv(toy / "results/lengths.csv")["step"].tolist() == [1]
    (toy / "results/lengths.csv").unlink()
    assert toy.rules_run("lengths") == {"lengths"}
    ran = tmp_path / "ran"
    toy.edit("Snakefile", "rule lengths", f"open({str(ran)!r}, 'w')\n\n\nrule lengths")
    toy.retold("archive", tmp_path / "study.zip")
    toy.edit("Snakefile", f"open({str(ran)!r}, 'w')", "")
    assert {"Snakefile", "scripts/lengths.R"} <= set(
        zipfile.ZipFile(tmp_path / "study.zip").namelist()
    )
    assert "Verified" in toy.retold("verify", tmp_path / "study.zip")
    assert not ran.exists()


def test_snakemakes_report_shows_the_figures_and_tables(toy, tmp_path):
    toy.retold("run", "--", "--report", tmp_path / "report.zip")
    shown = {Path(name).name for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert {"effects.csv", "first-prompts.csv"} <= shown
    assert any(name.startswith("forest") for name in shown)


def test_another_workflow_loads_retold_as_a_module(toy, tmp_path):
    outer = Study(tmp_path)
    outer.environment = toy.environment
    shutil.copytree(
        toy.folder, outer / "study", ignore=shutil.ignore_patterns("results", ".snakemake")
    )
    (outer / "Snakefile").write_text(MODULE)
    outer.snakemake("--config", "of_the_outer_workflow=1")
    effects = (outer / "study/results/tables/effects.csv").read_bytes()
    assert (outer / "effects.csv").read_bytes() == effects == toy.tables()["effects.csv"]
    assert not (outer / "results").exists()


@pytest.mark.thorough
def test_the_first_prompts_can_be_read_before_paying_and_all_of_them_after(provider, tmp_path):
    steps = chain(chains=2, prompts=[["there", "back"]], personas=["terse"])
    study = Study(
        tmp_path,
        {"lab": hosted(provider)},
        {"mood": steps},
        prompts={"there": "=Into German: {story}", "back": "Into English: {story}"},
        personas={"terse": "Be brief."},
    )
    study.retold("run", "prompts")
    (first,) = pd.read_csv(study / "results/first-prompts.csv").to_dict("records")
    assert provider.requests == []
    assert (first["calls"], first["system"]) == (2, "Be brief.")
    assert first["user"].startswith("'=Into German: A wasp stung Ada.")
    study.retold("run", "--", "results/tables/prompts.parquet")
    sent = study.table("responses").merge(study.table("prompts"), on="key").query("chain == 1")
    assert [text.split(":")[0] for text in sent["user"]] == [
        "=Into German",
        "Into English",
        "=Into German",
    ]
    assert sent["user"].tolist()[1] == f"Into English: {sent['text'].tolist()[0]}"
    assert sent["key"].tolist()[0] == first["key"]

    # A reply that is set aside ends its chain, and nothing is drawn again.
    (study / "resources/exclusions.csv").write_text(
        f"Key;Reason\n{sent['key'].iloc[1][:12]};off topic\n"
    )
    # As after `kill -9` while the tables were being written, on a machine whose clock was ahead.
    mark_incomplete(study, "results/tables/codes.csv")
    for path in study.folder.rglob("*"):
        os.utime(path, (time.time() + 7200,) * 2)
    study.snakemake("results/tables/prompts.parquet")
    assert len(provider.requests) == 6
    assert study.table("exclusions").set_index("reason")["count"].to_dict() == {
        "set aside by the researcher: off topic": 1,
        "its chain had ended": 1,
    }
    (study / "resources/exclusions.csv").write_text("key,reason\nabcdef0123,typo\n")
    assert "exclusions.csv:2: No stored replies" in study.retold("check", fails=True)


def mark_incomplete(study, output):
    marker = study / ".snakemake/incomplete" / urlsafe_b64encode(output.encode()).decode()
    marker.write_text('{"external_jobid": null}')


def test_an_unwritable_home_is_named(toy):
    homeless = Study(toy.folder)
    homeless.environment = toy.environment | {"HOME": str(toy / "Snakefile"), "XDG_CACHE_HOME": ""}
    assert "XDG_CACHE_HOME" in homeless.retold("run", fails=True)


@pytest.mark.parametrize(("given", "cores"), [([], 4), (["--profile", "slurm"], 512)])
def test_a_profile_sets_the_cores(given, cores):
    from snakemake.cli import parse_args

    from retold.workflow.launch import snakemake_command

    assert parse_args(snakemake_command(Path(), "all", extra=given)[4:])[1].cores == cores
