"""A study that an earlier offline coder has coded. The sample holds version 1's real scores."""

import shutil
from pathlib import Path

import pytest

from retold.errors import RetoldError
from retold.kinds.chain.coders.lexical import LexicalCoder
from retold.kinds.chain.coders.offline import Offline
from retold.kinds.chain.coders.offline.cache import CachedCoder
from retold.kinds.chain.coders.offline.identity import identity as today
from retold.kinds.chain.coding.automatic import blind_story
from retold.kinds.chain.coding.records import Claim
from retold.migrations.locks import FIRST_CODER, SECOND_CODER, locked_coder
from retold.paths import SCORES
from retold.study.load import load_study
from support.study import Study

SAMPLE = Path(__file__).parents[1] / "samples/scores-1"
CODED = "A wasp stung Ada.\nThieves took her camera.\nHail broke the greenhouse."


def code(folder, text, identity=None):
    Study(folder, {"lab": {"backend": "simulated"}}, coder={"kind": "offline"})
    shutil.copytree(SAMPLE, folder / SCORES)
    story = blind_story(load_study(folder).study.stories["day"])
    coder = Offline().open(identity or today(), folder)
    return coder.code(story.story, story.claims, [text])[0]


def test_its_scores_can_be_kept(tmp_path):
    codes = code(tmp_path, CODED, FIRST_CODER)
    assert [at for at, it in enumerate(codes) if it.present] == [0, 4, 8]
    assert {it.probability for it in codes} == {None}


def test_a_new_text_is_never_coded_by_another_version_in_its_name(tmp_path):
    with pytest.raises(RetoldError, match="no stored score"):
        code(tmp_path, "A wasp stung Ada.", FIRST_CODER)


def test_coding_it_again_is_announced(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("retold.kinds.chain.coders.offline.coder.OfflineCoder", LexicalCoder)
    assert None not in [it.probability for it in code(tmp_path, CODED)]
    assert "Version 3 now codes it again" in capsys.readouterr().err


def test_a_lock_keeps_the_coder_that_coded_it_unless_it_named_another(tmp_path):
    def version(release, *coders):
        plans = [{"software": {"retold": release}, "study": {"coder": it}} for it in coders]
        return int(locked_coder(today(), plans, tmp_path)["version"])

    assert version("0.1.0", {}) == 3
    shutil.copytree(SAMPLE, tmp_path / SCORES)
    assert version("0.1.0", {}) == version("0.1.0", {}, {"version": None}, {}) == 1
    assert version("0.2.0", {"version": 1}, {}) == 1
    assert version("0.1.0", {}, {"version": 2}, {}) == version("0.2.0", {"version": None}) == 3

    asked = ("", [Claim("p", "A wasp stung Ada.")], [CODED])
    stored = CachedCoder(tmp_path / SCORES, SECOND_CODER, LexicalCoder).code(*asked)
    assert version("0.2.0", {"version": None}, {}) == version("0.1.0", {}, {"version": 2}) == 2
    assert version("0.1.0", {}) == version("0.2.0", {"version": 1}) == 1
    assert version("0.3.0", {}) == 3
    assert Offline().open(SECOND_CODER, tmp_path).code(*asked) == stored
