import csv

import pandas as pd

from retold.tables.files import write_table
from support.study import Study


def test_text_is_exact_in_parquet_and_inert_in_csv(tmp_path):
    texts = ["=1+1", "- a list", "@x", 'say "hi",\nthen go', "fine"]
    frame = pd.DataFrame({"text": texts, "kind": pd.Categorical(texts), "number": -1.5})
    write_table(frame, tmp_path, "t")
    assert list(pd.read_parquet(tmp_path / "t.parquet")["text"]) == texts
    with (tmp_path / "t.csv").open(newline="") as stream:
        rows = list(csv.reader(stream))[1:]
    shown = ["'=1+1", "'- a list", "'@x", *texts[3:]]
    assert rows == [[text, text, "-1.5"] for text in shown]


def test_any_table_of_pairs_is_coded_without_a_study(tmp_path):
    (tmp_path / "pairs.csv").write_text(
        "id;Text;Proposition;present\n"
        "1;A wasp stung Ada at noon.;A wasp stung Ada.;yes\n"
        "2;A wasp stung Ada at noon.;The ferry sank.;no\n"
    )
    Study(tmp_path).retold("code", "pairs.csv", "--out", "out.csv")
    coded = pd.read_csv(tmp_path / "out.csv")
    assert list(coded["present"]) == [True, False]
    assert list(coded["given_present"]) == ["yes", "no"]
    assert coded["score"][0] > 0.5 > coded["score"][1]
    (tmp_path / "pairs.csv").write_text("text,proposition\n")
    assert "no rows" in Study(tmp_path).retold("code", "pairs.csv", "--out", "out.csv", fails=True)
