import shutil
from pathlib import Path

import pytest

from retold.kinds.chain.coders.lexical import LexicalCoder
from retold.kinds.chain.coders.offline.cache import CachedCoder
from retold.kinds.chain.coding.records import Claim

CLAIMS = [Claim("p1", "A wasp stung Ada.")]


class Counting(LexicalCoder):
    def __init__(self):
        self.seen = []

    def code(self, story, claims, texts):
        self.seen += texts
        self.claims = claims
        return super().code(story, claims, texts)


def test_a_text_is_coded_once_until_its_propositions_or_the_coder_change(tmp_path):
    inner = Counting()

    def code(texts, claims=CLAIMS, version="1"):
        return CachedCoder(tmp_path, {"version": version}, lambda: inner).code("", claims, texts)

    first = code(["A wasp stung Ada.", "Rain.", "A wasp stung Ada."])
    assert [codes[0].present for codes in first] == [True, False, True]
    code(["Rain.", "Snow."])
    assert inner.seen == ["A wasp stung Ada.", "Rain.", "Snow."]
    code(["Rain."], [*CLAIMS, Claim("p2", "It rained.")])
    assert inner.claims == [Claim("p2", "It rained.")]
    code(["Rain."], version="2")
    for path in tmp_path.rglob("*.json"):
        path.write_text(path.read_text().replace("false", "true"))
    assert code(["Rain."])[0][0].present is False
    assert inner.seen[3:] == ["Rain."] * 3


@pytest.mark.parametrize(("version", "probability"), [("1", None), ("2", 0.933)])
def test_scores_stored_in_each_format_need_no_model(tmp_path, version, probability):
    sample = Path(__file__).parent.parent / "samples" / f"scores-{version}"
    coder = CachedCoder(shutil.copytree(sample, tmp_path / "s"), {"version": version}, lambda: None)
    ((code,),) = coder.code("", CLAIMS, ["A wasp stung Ada."])
    assert (code.present, code.score, code.probability) == (True, 1.0, probability)
