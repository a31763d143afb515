"""Signs, codes and rival columns in a table of propositions."""

import pytest

from retold.kinds.chain.stories import read_propositions
from retold.study.load import load_study
from support.office import refusal, write
from support.study import Study


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,text,tags\n1,It fell.,-1\n2,It rose.,1\n", "a.csv:3: The tags '-1' and '1'"),
        ("id,text,tags\n1,A tone.,CS\n2,A bell.,CS-\n", "a.csv:3: The tags 'cs' and 'cs-'"),
        ("id,proposition,statement,tags\n1,It fell.,It rose.,a\n", "both mean 'text'"),
    ],
)
def test_propositions_that_would_be_misread_are_refused(tmp_path, content, said):
    assert said in str(refusal(read_propositions, write(tmp_path / "a.csv", content)))


@pytest.mark.parametrize(
    ("first", "rest", "said"),
    [
        ("-99", "3", "a code for a missing value"),
        ("1,200", "950", "could mean 1200 or 1.2"),
        ("1.200", "2,5", "could mean 1200 or 1.2"),
        ("-99", "-40", ""),
        ("1,200", "2,5", ""),
        ("1.375", "2", ""),
    ],
)
def test_a_covariate_is_a_plain_number(tmp_path, first, rest, said):
    study = Study(tmp_path, {"lab": {"backend": "simulated"}}, analysis={"covariates": ["rate"]})
    path = study / "stories/day/propositions.csv"
    lines = path.read_text().splitlines()
    cells = ["rate", first, *[rest] * (len(lines) - 2)]
    write(path, "".join(f'{line},"{cell}"\n' for line, cell in zip(lines, cells, strict=True)))
    if said:
        (problem,) = refusal(load_study, tmp_path).problems
        assert f"proposition p1 is {first}" in problem.cause
        assert said in problem.cause
    else:
        assert load_study(tmp_path).study.stories["day"].propositions[0].covariates["rate"] == first
