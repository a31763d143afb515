"""Other labs' tables of chains, as they come."""

import pandas as pd
import pytest

from retold.errors import RetoldError
from retold.kinds.chain.jobs import _measuring_slices
from retold.kinds.chain.measures.measuring import measure_all, texts_of
from retold.kinds.chain.stories import MISSING_TEXT
from retold.study.load import load_study
from support.calling import collected
from support.study import Study, write_story

TABLE = """\
Chain;Generation;Reproduction;Story title
x10;1;A storm broke the wheel.;Mill
x10;2;The wheel broke.;mill
x9;1;It broke in a storm.;Mill
k;1;A fox stole a hen.;fox
;0;The wheel of the mill broke in a storm.;Mill
0;0;A red fox stole a hen at night.;fox
"""


def study_of(folder, table, model=(), models=(), **experiment):
    if isinstance(table, str):
        (folder / "chains.csv").write_text(table)
        table = folder / "chains.csv"
    people = {"backend": "recorded", "transcripts": str(table), **dict(model)}
    told = {"kind": "chain", "measures": ["words_as_typed"], **experiment}
    return Study(folder, {"people": people, **dict(models)}, {"told": told})


def loaded(study):
    return load_study(study / "").study


def test_kreiss_2019_gives_its_lengths_from_the_file_as_it_is(data, tmp_path):
    study = study_of(tmp_path, data / "kreiss2019/chains.csv")
    (given,) = _measuring_slices(loaded(study), "")
    measured = measure_all(given, texts_of(given, collected(study)), None, None)
    words = pd.Series([it.value for it in measured.values])
    means = words.groupby([it.step for it in measured.places]).mean().round(2)
    assert means.tolist() == [146.17, 76.50, 56.23, 41.23, 33.63, 24.90]


def test_names_are_numbered_in_any_order_of_rows_and_stay_in_the_unit(tmp_path):
    header, *rows = TABLE.splitlines()
    for table in (TABLE, "\n".join([header, rows[2], *rows[:1:-1][:3], *rows[:2]])):
        outputs = collected(study_of(tmp_path, table))
        assert {(it.unit, it.place["chain"], it.turn, it.text) for it in outputs} == {
            ("Mill, chain x9", 1, 1, "It broke in a storm."),
            ("Mill, chain x10", 2, 1, "A storm broke the wheel."),
            ("Mill, chain x10", 2, 2, "The wheel broke."),
            ("fox, chain k", 1, 1, "A fox stole a hen."),
        }


@pytest.mark.parametrize("listed", ["fox", "stories/fox"])
def test_a_model_retells_a_source_of_the_peoples_table(tmp_path, listed):
    models = {"sim": {"backend": "simulated"}}
    study = loaded(study_of(tmp_path, TABLE, models=models, stories=[listed]))
    assert {name: it.text for name, it in study.stories.items()} == {
        "fox": "A red fox stole a hen at night."
    }
    assert len(study.models["people"].transcripts) == 1


def test_any_headers_can_be_named_and_a_count_from_0_moves_up(tmp_path):
    table = "topic,line,link,story\nfox,0,1,A hen went.\nfox,1,1,A fox came."
    columns = {"story": "topic", "chain": "line", "step": "link", "text": "story"}
    study = loaded(study_of(tmp_path, table, {"columns": columns}))
    rows = study.models["people"].transcripts
    assert [(it["chain"], it["text"]) for it in rows] == [(1, "A hen went."), (2, "A fox came.")]
    assert study.stories["fox"].text == MISSING_TEXT


def test_a_population_of_one_story_needs_no_column_for_it(tmp_path):
    study = loaded(study_of(tmp_path, "chain,step,agent,text\n1,1,Bo,A hen.\n1,1,Al,A fox."))
    rows = study.models["people"].transcripts
    assert [(it["story"], it["agent"]) for it in rows] == [("told", 2), ("told", 1)]


def test_codes_follow_the_transcripts_names_for_chains(tmp_path):
    study = study_of(tmp_path, "story,chain,step,text\nmill,a,1,One.\nmill,b,1,Two.")
    write_story(study / "stories/mill")
    first = loaded(study).stories["mill"].propositions[0].id
    study.set("recorded_coders", {"ann": {"model": "people", "codes": "codes.csv"}})
    (study / "codes.csv").write_text(f"chain,step,proposition,present\nb,1,{first},1")
    assert [it.chain for it in loaded(study).recorded_coders["ann"].codes] == [2]
    study.edit("codes.csv", "b,", "c,")
    with pytest.raises(RetoldError, match=r"codes.csv:2.*no chain 'c'"):
        loaded(study)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("k;0;A wolf came.;fox", ":8.*this text is not the story 'fox'"),
        ("k;1;Again.;fox", ":8.*chain k, step 1 is already on line 5"),
        (";1;Whose?;fox", ":8.*chain cell is blank"),
    ],
)
def test_a_fault_names_its_line(tmp_path, more, said):
    with pytest.raises(RetoldError, match=said):
        loaded(study_of(tmp_path, TABLE + more))


def test_a_name_among_numbers_is_a_slip(tmp_path):
    with pytest.raises(RetoldError, match=r":4.*chain cell holds 'l'"):
        loaded(study_of(tmp_path, "chain,step,text\n1,1,A.\n2,1,B.\nl,2,C."))
