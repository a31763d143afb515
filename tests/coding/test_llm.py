import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from retold.kinds.chain.coders.llm.quoted_replies import find_quote, mend_codes, read_codes
from retold.kinds.chain.coders.llm.votes import vote
from retold.kinds.chain.coding.records import Claim, Code
from support.coders import code_with
from support.study import Study, hosted

TEXT = "A wasp stung Ada, and then the ferry sank."
LOOSE = Path(__file__).parents[1] / "cases" / "13-coder-loose-json" / "cases.jsonl"


def entry(number, quote="", reading="unchanged"):
    return {"number": number, "present": bool(quote), "quote": quote, "reading": reading}


@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```", "Sure [1]: {} Done."])
def test_json_is_found_and_each_quote_is_checked(frame):
    reply = frame.format(
        json.dumps({"codes": [entry(1, "a WASP stung ada"), entry(2), entry(3, "a bee")]})
    )
    codes = read_codes(reply, TEXT, 4)
    assert [code.present for code in codes] == [True, False, None, None]
    assert codes[0].evidence == "A wasp stung Ada"


@pytest.mark.parametrize(
    "entries",
    [
        [entry(1), entry(1, "wasp")],
        [entry(9)],
        [{"number": 1, "present": "no"}],
        [{"number": 1, "present": True}],
    ],
)
def test_a_malformed_entry_is_missing_and_not_absent(entries):
    for read in (read_codes, mend_codes):
        assert read(json.dumps({"codes": entries}), TEXT, 1) == [Code(None)]


@pytest.mark.parametrize("case", [*map(json.loads, LOOSE.read_text().splitlines())])
def test_small_faults_in_the_json_lose_no_code(case):
    assert [code.present for code in mend_codes(case["reply"], case["text"], 3)] == case["right"]


@pytest.mark.parametrize(
    ("written", "present"),
    [
        ("{'number': 1, 'present': True, 'quote': 'stung Ada', 'reading': 'unchanged'}", True),
        ("{“number”: 1, “present”: false, “quote”: “”}", False),
        ("{number: 1, present: false /* not there */}", False),
        ('{"number": "1", "present": "false"}', False),
        ('{"number": 1 "present": false "quote": ""}', False),
        ('{"number": 1, "present": false or true}', None),
        ('{"number": 1, "present": true, "present": false}', None),
        ('{"number": 1, "present": fal}', None),
        ('{"number": 1, "present": , "quote": ""}', None),
        ('{"number": 1.5, "present": false}', None),
        ('{"present": false}', None),
        ('{"number": 1, "present": false}, {"number": 1, "present": true, "quote": "bee"}', None),
    ],
)
def test_a_code_is_never_guessed_and_a_fault_spoils_no_other_entry(written, present):
    reply = f'{{"codes": [{written} {json.dumps(entry(2, "ferry sank"))}'
    assert [code.present for code in mend_codes(reply, TEXT, 2)] == [present, True]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 260), st.integers(0, 3), st.text('",:{}[]\n', max_size=1))
def test_no_slip_of_the_pen_reverses_a_code(at, lost, added):
    reply = json.dumps({"codes": [entry(1, "wasp"), entry(2), entry(3, "ferry")]})
    codes = mend_codes(reply[:at] + added + reply[at + lost :], TEXT, 3)
    assert all(c.present in (None, right) for c, right in zip(codes, (1, 0, 1), strict=True))


def test_mending_spares_an_attempt_but_changes_none(provider, tmp_path):
    """So replies stored before a fault could be mended are still all that a study needs."""
    claims = [Claim("a", "A wasp stings."), Claim("b", "It rains.")]

    def loose(*entries):
        return json.dumps({"codes": entries}).replace("}]", "},]")

    provider.script = [loose(entry(1, "wasp"), entry(2))]
    codes = code_with(tmp_path / "whole", hosted(provider), claims, TEXT)
    assert ([code.present for code in codes], len(provider.requests)) == ([True, False], 1)
    provider.script = [loose(entry(1, "wasp")), json.dumps([entry(2)])]
    codes = code_with(tmp_path / "half", hosted(provider), claims, TEXT)
    assert ([code.present for code in codes], len(provider.requests)) == ([True, False], 3)
    assert "1. A wasp stings.\n2. It rains." in provider.prompts[-1]
    assert not any("response_format" in request for request in provider.requests)


def test_the_schema_that_is_sent_allows_a_good_reply_and_no_bad_one(provider, tmp_path):
    good = {"codes": [entry(1, "wasp")]}
    provider.script = [json.dumps(good)]
    (code,) = code_with(tmp_path, hosted(provider), [Claim("a", "A wasp.")], TEXT, json_schema=True)
    assert (code.present, code.probability) == (True, 0.794)
    schema = Draft202012Validator(provider.requests[0]["response_format"]["json_schema"]["schema"])
    assert schema.is_valid(good)
    for bad in (entry(2), entry(1, "wasp", "bad"), {"number": 1, "present": True}):
        assert not schema.is_valid({"codes": [bad]})


@settings(derandomize=True, database=None, deadline=None)
@given(st.text())
def test_evidence_is_always_part_of_the_text(quote):
    assert find_quote(quote, TEXT) in TEXT
    assert read_codes(quote, TEXT, 1) == [Code(None)]


def test_a_vote_needs_a_majority_of_all_the_models():
    yes, no, missing = Code(True, None, "negative", "wasp"), Code(False), Code(None)
    claim = Claim("p", "x", ambiguous=True)
    assert vote([yes, yes, no], claim) == Code(True, 2 / 3, "negative", "wasp", 0.419)
    assert vote([yes, yes, yes], claim).probability > vote([yes], claim).probability > 0.5
    assert vote([yes, no, no], claim).present is False
    assert vote([yes, no], claim).present is None
    assert vote([no, missing, missing], claim).present is None


def test_the_coder_is_blind_splits_lists_and_gives_up_after_its_attempts(provider, tmp_path):
    def code(prompt):
        text = prompt.split("<retelling>")[1].split("</retelling>")[0]
        listed = prompt.split("<propositions>")[1].split("</propositions>")[0].strip().split("\n")
        claims = [line.partition(". ")[2] for line in listed]
        quotes = ["made up" if "wasp" in c else c if c in text else "" for c in claims]
        return json.dumps({"codes": [entry(n, quote) for n, quote in enumerate(quotes, 1)]})

    provider.answer = code
    models = {"teller": {"backend": "simulated"}, "reader": hosted(provider)}
    study = Study(
        tmp_path, models, coder={"kind": "llm", "model": "reader", "propositions_per_call": 5}
    )
    study.edit("stories/day/propositions.csv", "Oslo.,negative", "Oslo.,negative|secret_tag")
    study.retold("run", "tables")

    texts = study.table("responses")
    assert len(provider.requests) == texts["text"].nunique() * (3 + 2)
    assert not any(word in p for p in provider.prompts for word in ("secret_tag", "step", "_vs_"))
    codes = study.table("codes").merge(texts[["chain", "step", "text"]])
    assert codes["present"].isna().eq(codes["proposition"] == "p1").all()
    ferry = codes[codes["proposition"] == "p3"]
    assert list(ferry["present"]) == list(ferry["text"].str.contains("ferry"))
    assert set(study.table("retention").query("tag == 'negative'")["total"]) == {5}
    assert study.table("exclusions").query("unit == 'code'")["count"].sum() == 15
    assert study.table("spend").query("role == 'coding'")["calls"].sum() == len(provider.requests)
