"""Only the browser that was given the address can use the page, and only inside the study."""

import socket

import pytest

from retold.app.server import listen
from retold.errors import RetoldError
from support.paging import ORIGIN, Site
from support.study import Study, chain

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study", {"lab": {"backend": "simulated"}})


@pytest.fixture
def site(study):
    return Site(study.folder)


def test_every_route_needs_the_token(site):
    values = {"name": "study", "file": "config/config.yaml", "filename": "app.css"}
    values |= {"source": "events", "of": "events", "size": "example"}
    paths = [it.build(values, False)[1] for it in site.app.url_map.iter_rules()]
    assert len(paths) > 12
    for path in paths:
        assert (
            site.client.options(
                f"/{site.guard.token}{path}", headers={"Origin": ORIGIN}
            ).status_code
            == 200
        )
        for start in (
            "",
            "/",
            f"/{site.guard.token[:-1]}",
            f"/{Site(site.studies.root).guard.token}",
        ):
            for method in ("GET", "POST"):
                got = site.client.open(
                    ORIGIN + start + path, method=method, headers={"Origin": ORIGIN}
                )
                assert (got.status_code, site.guard.token in got.text) == (403, False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8738"},
        {"Origin": "null"},
        {},
        {"Origin": "http://other.example:8737", "Host": "other.example:8737"},
    ],
)
def test_another_origin_or_host_name_changes_nothing(site, study, headers):
    fields = site.open("preregister").forms[0][1]
    got = site.client.post(f"{site.study}preregister", data=fields, headers=headers)
    assert got.status_code == 403 and not (study / "preregistration.lock.json").exists()
    if headers:
        assert site.client.get(f"{site.study}design", headers=headers).status_code == 403
    assert "The study is locked" in site.open("preregister", fields).text


def test_the_address_that_a_browser_is_started_with_works_once(site):
    address = f"{ORIGIN}/{site.guard.ticket}"
    assert site.client.get(address).location == f"/{site.guard.token}/"
    assert site.client.get(address).status_code == 403


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(site):
    server, _ = listen(site.studies, 0)
    with server:
        assert (server.socket.family, server.socket.getsockname()[0]) == (
            socket.AF_INET,
            "127.0.0.1",
        )
        with pytest.raises(RetoldError, match="cannot be used"):
            listen(site.studies, server.port)


def test_no_file_outside_the_study_is_served(site, study, tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    (study / ".env").write_text("private")
    (study / "link.txt").symlink_to(tmp_path / "outside.txt")
    for name in ("..%2Foutside.txt", "link.txt", ".env"):
        assert site.open(f"files/{name}").status == 404
    assert site.open(f"{site.home}study/%2E%2E/design").status == 404
    assert "wasp" in site.open("files/stories/day/story.txt").text


def test_a_study_keeps_the_path_by_which_it_was_opened(study, tmp_path):
    """As a drive letter does for a network folder, which Windows could not run jobs in."""
    (drive := tmp_path / "H").symlink_to(study.folder)
    site = Site(drive)
    assert site.studies.get("H").folder == drive
    assert "wasp" in site.open("files/stories/day/story.txt").text
    assert "A wasp stung Ada" in site.open("materials").text


def test_a_config_that_names_a_file_outside_the_study_is_not_followed(site, study, tmp_path):
    (tmp_path / "items.csv").write_text("item,text\na,private\n")
    survey = {"kind": "survey", "items": "../items.csv", "answer": "number"}
    study.set("experiments", {"mood": chain(), "out": survey})
    for step in (
        "materials",
        "design",
        "preview",
        "preregister",
        "run",
        "edit?at=experiments&at=out",
    ):
        assert "private" not in site.open(step).text
    assert "outside the study's folder" in site.open("preview").text


def test_a_studys_words_stay_text(site, study):
    study.edit(
        "stories/day/story.txt", "A wasp", f"{SCRIPT} ![a](http://other.example/a.png) A wasp"
    )
    study.edit("stories/day/propositions.csv", "A wasp", f"</textarea>{SCRIPT} A wasp")
    study.set("description", SCRIPT)
    for step in ("materials", "preview", "preregister", "edit"):
        page = site.open(step)
        assert SCRIPT in page.text and SCRIPT not in page.source and "<img" not in page.source
    policy = site.client.get(f"{site.study}design").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy


def test_a_missing_extra_is_named(study, monkeypatch):
    monkeypatch.setattr("retold.cli.starting.find_spec", lambda name: None)
    assert "[app]" in study.here("open", fails=True)
