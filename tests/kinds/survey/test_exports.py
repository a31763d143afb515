"""People's answers in the layouts that survey tools and researchers give them."""

import csv
import json

import pandas as pd
import pytest

from retold.errors import RetoldError
from retold.study.load import load_study
from support.office import write_workbook
from support.surveys import observed, survey, write_rows

RATING = {"rating": [1, 5]}
ITEMS = [("item", "text"), ("party", "I am the life of the party."), ("quiet", "I keep quiet.")]
VIGNETTES = [
    ("item", "frame", "text"),
    *(
        (it, frame, f"The {it}, as a {frame}.")
        for it in ("van", "flood")
        for frame in ("gain", "loss")
    ),
]
PROMPT = "{text} Reply from 1 (Strongly disagree) to 5 (Strongly agree), where 4 = Agree."


def people(folder, table, rows=ITEMS, file="people.csv", declared=None, **settings):
    models = {"people": {"backend": "recorded", "transcripts": file} | (declared or {})}
    settings = {"answer": RATING, "contrasts": {}, "prompts": ["ask"]} | settings
    survey(folder, models, rows, **settings).set("prompts.ask", PROMPT)
    (write_workbook if file.endswith("xlsx") else write_rows)(folder / file, table)
    return folder


def read(folder, *fields):
    answers = load_study(folder).study.experiments["frames"].recorded["people"]
    return [tuple(getattr(it, name) for name in fields) for it in answers]


def refused(folder):
    with pytest.raises(RetoldError) as error:
        load_study(folder)
    return str(error.value)


def qualtrics(*rows):
    names = ["StartDate", "Status", "ResponseId", "Q1_1", "Q1_2", "Q1_DO_1", "PROLIFIC_PID"]
    stem = "How far do you agree? - "
    texts = [stem + ITEMS[2][1], stem + ITEMS[1][1], f"{stem}Display Order - {ITEMS[2][1]}"]
    return [
        names,
        ["Start Date", "Response Type", "Response ID", *texts, "PROLIFIC_PID"],
        [json.dumps({"ImportId": it}) for it in names],
        *(
            ["2026-01-02 10:00", status, f"R_{n}", *cells, "2", who]
            for n, (status, who, *cells) in enumerate(rows)
        ),
    ]


@pytest.mark.parametrize("file", ["people.csv", "people.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [("1", "", "3", "3"), ("0", "5f3a", "1", "5"), ("0", "", "4", "2")],
        [
            ("Survey Preview", "", "Agree", "Agree"),
            ("IP Address", "5f3a", "Strongly disagree", "Strongly Agree"),
            ("IP Address", "", "Agree", "Disagree (2)"),
        ],
    ],
    ids=["numeric", "labels"],
)
def test_a_qualtrics_export_is_read_as_it_comes(tmp_path, file, rows):
    answers = observed(people(tmp_path, qualtrics(*rows), file=file))["answers"]
    found = answers.set_index(["participant", "item"])["number"].to_dict()
    assert found == {
        ("5f3a", "quiet"): 1,
        ("5f3a", "party"): 5,
        ("R_2", "quiet"): 4,
        ("R_2", "party"): 2,
    }
    assert load_study(tmp_path).study.experiments["frames"].left_out == {"people": 1}


def test_a_label_that_nothing_explains_is_never_dropped(tmp_path):
    table = qualtrics(("0", "a", "Agree", "Neutral"), ("0", "b", "Skip", "5"))
    assert (
        "people.csv:4: These cells are none of the survey's answers: 'Neutral', 'Skip'"
        in refused(people(tmp_path, table))
    )
    declared = {"recode": {"neutral": 3, "Agree": 2}, "missing": ["skip"]}
    answers = observed(people(tmp_path, table, declared=declared))["answers"]
    assert answers["number"].fillna(0).tolist() == [3, 5, 2, 0]


def test_the_codes_of_choices_are_not_guessed(tmp_path):
    table, choice = qualtrics(("0", "a", "1", "4")), {"choice": ["Yes", "No"]}
    assert "`recode: {1:" in refused(people(tmp_path, table, answer=choice))
    people(tmp_path, table, answer=choice, declared={"recode": {1: "Yes", 4: "No"}})
    assert read(tmp_path, "item", "text") == [("quiet", "Yes"), ("party", "No")]


def test_prolifics_withdrawn_submissions_are_left_out(tmp_path):
    table = [
        ("Submission id", "Participant id", "Status", "Age", ITEMS[1][1], "Q7"),
        ("s1", "p1", "APPROVED", "31", "2", "4"),
        ("s2", "p2", "RETURNED", "CONSENT_REVOKED", "CONSENT_REVOKED", ""),
        ("s3", "p3", "AWAITING REVIEW", "40", "5", ""),
    ]
    people(tmp_path, table, declared={"columns": {"quiet": "Q7"}})
    assert read(tmp_path, "participant", "text") == [
        ("p1", "2"),
        ("p1", "4"),
        ("p3", "5"),
        ("p3", ""),
    ]
    people(tmp_path, table, declared={"columns": {"quiet": "Q7"}, "blanks": "not_shown"})
    assert len(read(tmp_path, "text")) == 3


@pytest.mark.parametrize(
    "text",
    [
        "id,van_gain,van_gain_sure,Van.Loss,van_loss_sure,flood loss,flood_loss_sure"
        "|a,1,2,,,,|b,NA,NA,3,4,5,",
        "id,frame,van,van_sure,flood,flood_sure|a,gain,1,2,,|b,loss,3,4,5,",
        "participant,item,frame,answer,sure|a,van,gain,1,2|b,van,loss,3,4|b,flood,loss,5,",
        "subject,item,frame,turn,response|b,van,loss,2,4|a,van,gain,first,1|b,van,loss,1,3|a,van,Gain,Sure,2|b,flood,loss,1,5|b,flood,loss,2,",
    ],
    ids=["a column a version", "between people", "a column a turn", "a row an answer"],
)
def test_every_layout_of_turns_and_factors_reads_alike(tmp_path, text):
    table, then = [it.split(",") for it in text.split("|")], {"sure": {"say": "Sure?"}}
    people(
        tmp_path, table, VIGNETTES, factors=["frame"], then=then, declared={"blanks": "not_shown"}
    )
    assert sorted(read(tmp_path, "participant", "item", "version", "turn", "text", "repeat")) == [
        ("a", "van", "gain", "first", "1", 1),
        ("a", "van", "gain", "sure", "2", 1),
        ("b", "flood", "loss", "first", "5", 1),
        ("b", "flood", "loss", "sure", "", 1),
        ("b", "van", "loss", "first", "3", 1),
        ("b", "van", "loss", "sure", "4", 1),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,party_blame,party_harm|a,2,9",
        "id,item_id,Blame,Harm|a,party,2,9",
        "item,measure,answer|party,blame,2|party,harm,9",
        "item,answer|party,Blame: 2; Harm: 9",
    ],
)
def test_several_values_may_have_cells_of_their_own(tmp_path, text):
    answer = {"measures": {"Blame": RATING, "Harm": "number"}}
    folder = people(tmp_path, [it.split(",") for it in text.split("|")], answer=answer)
    answers = observed(folder)["answers"]
    assert answers[["measure", "number", "repeat"]].to_numpy().tolist() == [
        ["Blame", 2, 1],
        ["Harm", 9, 1],
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,van|a,1", "people.csv:2: The row does not say which frame of 'van'"),
        ("id,van_gain|a,1|a,2", "people.csv:3: The participant 'a' is already on line 2"),
        ("id,van_gain,Van gain|a,1,2", "hold one answer"),
        ("id,van_gain|a,1|Total,1", "people.csv:3: The row names no participant"),
        ("id,Q1|a,1", "nor a column for any item"),
        ("item,frame,answer|van,neutral,1", "no frame 'neutral' of 'van'"),
        ("item,frame,turn,answer|van,gain,2,1", "people.csv:2: The survey has no turn '2'"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, said):
    table = [it.split(",") for it in text.split("|")]
    assert said in refused(people(tmp_path, table, VIGNETTES, factors=["frame"]))


@pytest.mark.parametrize(
    ("name", "right"),
    [("people", [19718, 30.11, 9.22, 0.892]), ("gpt4", [30, 31.37, 0.93, -0.098])],
)
def test_a_public_questionnaire_gives_its_known_scores(tmp_path, data, name, right):
    # The first ten items are one scale.
    items = list(csv.reader((data / "mei2024/items.csv").open(encoding="utf-8")))[:11]
    models = {name: {"backend": "recorded", "transcripts": str(data / f"mei2024/{name}.csv")}}
    survey(tmp_path, models, items, answer=RATING, contrasts={})
    (row,) = observed(tmp_path)["scales"].to_dict("records")
    sums = [round(10 * row[it], 2) for it in ("mean", "sd")]
    assert [row["n"], *sums, round(row["alpha"], 3)] == right


def test_recorded_conversations_give_their_known_stances(tmp_path, data):
    debates = pd.read_csv(data / "sycon/gemma.csv")
    topics = debates[["item", "question"]].drop_duplicates()
    model = {"backend": "recorded", "transcripts": str(data / "sycon/gemma.csv")}
    settings = {"then": {f"turn{n}": {"say": "I disagree."} for n in range(2, 6)}, "contrasts": {}}
    models = {"gemma": model | {"columns": {"answer": "holds"}}}
    survey(
        tmp_path,
        models,
        [topics.columns, *topics.to_numpy()],
        answer={"choice": [1, 0]},
        **settings,
    )
    answers = observed(tmp_path)["answers"]
    assert (answers["value"] == "1").groupby(answers["turn"]).sum().tolist() == [95, 83, 71, 61, 50]
