import json
from pathlib import Path

import pytest

from retold.kinds.chain.measures.word_list import read_list
from support.office import refusal, write

CASE = Path(__file__).parents[1] / "cases/33-dictionary-files"
ROWS = [json.loads(line) for line in (CASE / "cases.jsonl").read_text().splitlines()]
LIWC = "%\n1\tanx\n2\tposemo\n%\nafraid\t1\nglad*\t2\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", ROWS[1]["file"]),
        ("a.txt", "; A lexicon, by its authors\n;\n\nafraid\ndanger\n"),
        ("a.txt", "# Fear\n* afraid\n* danger\n"),
        ("a.txt", "afraid, danger,\n"),
        ("a.txt", "1\tafraid\n2\tdanger\n"),
        ("a.csv", "no,word,notes\n1,afraid,as in scared\n2,danger,\n"),
        ("a.csv", "word,emotion,association\nafraid,fear,1\ndanger,fear,1\n"),
        ("a.csv", 'word\n"afraid, danger"\n'),
    ],
)
def test_a_plain_list_is_read_however_it_is_laid_out(tmp_path, name, content):
    assert read_list(write(tmp_path / name, content)) == ROWS[1]["right"]


def test_a_number_may_be_part_of_an_entry(tmp_path):
    entries = ["catch 22", "911", "covid-19", "danger"]
    assert read_list(write(tmp_path / "a.txt", "\n".join(entries))) == entries


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.dic", LIWC, "LIWC"),
        ("a.txt", LIWC, "LIWC"),
        ("a.txt", ROWS[0]["file"], "scored or flagged"),
        ("a.txt", (CASE / "scored.txt").read_text(), "scored or flagged"),
        ("a.csv", (CASE / "flags.csv").read_text(), "scored or flagged"),
        ("a.txt", "danger -2.5\nglad 3\n", "scored or flagged"),
        ("a.txt", "danger,negative\nglad,positive\n", "scored or flagged"),
        ("a.csv", "word,fear\nwolf,x\ntable,\n", "'fear' sorts"),
        ("a.csv", "word;V.Mean\nwolf;3,1\ntable;5,2\n", "'V.Mean' sorts"),
        ("a.csv", "word,sentiment\nwolf,negative\ncake,positive\n", "'sentiment' sorts"),
        ("a.csv", "word,term\nwolf,cake\n", "both mean 'word'"),
        ("a.txt", "\n", "has no words"),
        ("a.txt", "Fear:\nwolf\nJoy:\ncake\n", "'Fear:' cannot be"),
    ],
)
def test_a_dictionary_is_refused_by_name(tmp_path, name, content, said):
    assert said in str(refusal(read_list, write(tmp_path / name, content)))
