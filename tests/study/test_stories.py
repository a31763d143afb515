import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retold.kinds.chain.stories import read_story, story_files
from retold.reading.notation import parse_notation
from retold.study.records import Proposition, Story
from support.office import lines_of, refusal, write, write_document, write_workbook

TABLE = "id,text,tags\n1,The ferry left.,negative\n"


def story_of(folder, text, table=None):
    write(folder / "story.txt", text)
    if table is not None:
        write(folder / "propositions.csv", table)
    return read_story(folder)


def test_word_and_excel_files_under_their_own_names(tmp_path):
    folder = tmp_path / "ferry"
    document = write_document(folder / "Ferry final.docx", ["The ferry left.", "Паром ушёл."])
    rows = [
        ["ID", "Text", "Tags", "Episode", "Gloss", "Negative reading", "positive-reading"],
        [1.0, "The ferry left.", " Social Gossip | non-Social|social_gossip", 2, "g", "n", "p"],
        ["b", "Паром ушёл.", "Угроза, Moral"],
        ["c", "Untagged.", "NA"],
    ]
    table = write_workbook(folder / "coding.xlsx", rows)
    for name in ("~$rry final.docx", "~$coding.xlsx", "._coding.xlsx", "README.md"):
        write(folder / name, "x")
    assert story_files(folder) == [document, table]
    assert read_story(folder) == Story(
        "ferry",
        "The ferry left.\n\nПаром ушёл.",
        (
            Proposition(
                "1", "The ferry left.", ("social_gossip", "non_social"), "2", "g", "n", "p"
            ),
            Proposition("b", "Паром ушёл.", ("угроза", "moral")),
            Proposition("c", "Untagged."),
        ),
    )


def test_the_usual_name_wins_and_two_candidates_are_refused(tmp_path):
    write(tmp_path / "notes.txt", "Not this.")
    assert story_of(tmp_path, "This.", TABLE).text == "This."
    write(tmp_path / "story.md", "Or this.")
    assert "story.md or story.txt" in str(refusal(read_story, tmp_path))


def test_every_problem_is_reported_with_its_line(tmp_path):
    table = TABLE + "1,Again.,\n2,,a\n,No id.,\n3,c,still ambiguous\n"
    error = refusal(story_of, tmp_path, " \n", table)
    assert lines_of(error) == [None, 3, 4, 5, 6]
    assert "already on line 2" in str(error)


def test_missing_parts(tmp_path):
    assert "does not exist" in str(refusal(read_story, tmp_path / "none"))
    assert "holds no story" in str(refusal(read_story, tmp_path))
    assert "Add propositions.csv" in str(refusal(story_of, tmp_path, "Plain (very) words."))
    assert "has no propositions" in str(refusal(story_of, tmp_path, "Words.", "id,text,tags\n"))


@pytest.mark.parametrize("brackets", ["[]", "()"])
def test_slash_notation(tmp_path, brackets):
    text = (
        "Ida was late. <Negative>/She ran <a|B>/ and/or walked, / open 24/7 <c>.\n\n"
        "A 1 \\/ 2 fare\nwas due <c> <Plot male>/\n"
    )
    story = story_of(tmp_path, text.translate(str.maketrans("<>", brackets)))
    assert story.text == "Ida was late. She ran and/or walked, open 24/7.\n\nA 1 / 2 fare\nwas due"
    assert story.propositions == (
        Proposition("1", "Ida was late.", ("negative",)),
        Proposition("2", "She ran", ("a", "b")),
        Proposition("3", "and/or walked,"),
        Proposition("4", "open 24/7.", ("c",)),
        Proposition("5", "A 1 / 2 fare was due", ("c", "plot_male")),
    )


def test_round_brackets_are_text_beside_square_ones(tmp_path):
    story = story_of(tmp_path, "Ida met Bo (her aunt) [social] / and left (at last) /")
    assert story.text == "Ida met Bo (her aunt) and left (at last)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("One [a] two [b] / three /", "is inside the segment"),
        ("One (a) two / three (a) /", "is inside the segment"),
        ("One / [a] / two [b] /", "no segment before it"),
    ],
)
def test_a_misplaced_tag_never_reaches_the_story(tmp_path, text, cause):
    assert cause in str(refusal(story_of, tmp_path, text))


def test_a_tagged_story_beside_a_table_is_refused(tmp_path):
    assert "a model would see" in str(refusal(story_of, tmp_path, "One [a]/ two [b]/", TABLE))


words = st.lists(st.from_regex(r"[a-zé語]{1,5}[.,]?", fullmatch=True), min_size=1, max_size=3)


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(
    st.lists(st.tuples(words.map(" ".join), st.sampled_from([(), ("a",), ("a", "b")])), max_size=5),
    st.sampled_from([" / ", "/ ", " /"]),
)
def test_notation_gives_back_what_was_written(segments, cut):
    written = cut.join(text + (f" [{'|'.join(tags)}]" if tags else "") for text, tags in segments)
    assert parse_notation(written, "a.txt") == (" ".join(text for text, _ in segments), segments)


def test_further_tag_columns_and_episodes_as_people_name_them(tmp_path):
    table = (
        "id,text,Tag 1,Tag 2,Episode no.\n1,A.,negative,Social,Station\n2,B.,NA,threat,station\n"
    )
    first, second = story_of(tmp_path, "A. B.", table).propositions
    assert (first.tags, second.tags) == (("negative", "social"), ("threat",))
    assert first.episode == second.episode == "station"


def test_a_cell_beside_the_tags_needs_a_header(tmp_path):
    write(tmp_path / "story.txt", "A.")
    write_workbook(tmp_path / "p.xlsx", [["id", "text", "tags"], [1, "A.", "negative", "social"]])
    error = refusal(read_story, tmp_path)
    assert "'social', beside the tags, has no header" in str(error) and lines_of(error) == [2]


@pytest.mark.parametrize(
    ("header", "tags"),
    [
        ("No.,Proposition,Category,Notes", ("a",)),
        ("#,Statement,Type,Notes", ("a",)),
        ("Nr,Idea unit,Category 1,Category 2", ("a", "b")),
        ("Number,Proposition,Tag,Category", ("a",)),
        ("id,text,tags,Category 1", ("a",)),
        ("id,Proposition,tags,Sentence", ("a",)),
    ],
)
def test_headers_as_people_name_them(tmp_path, header, tags):
    story = story_of(tmp_path, "A.", f"{header}\n7,A.,a,b\n")
    assert [(p.id, p.text, p.tags) for p in story.propositions] == [("7", "A.", tags)]


def test_a_spreadsheets_error_is_neither_a_proposition_nor_a_tag(tmp_path):
    table = "id,text,tags,episode\n1,#NAME?,a\n2,B.,#REF!\n3,C.,#N/A,NA\n4,D.,a,#DIV/0!\n"
    assert lines_of(refusal(story_of, tmp_path, "A.", table)) == [2, 3, 5]


def test_a_tag_or_an_episode_has_one_spelling_however_it_is_typed(tmp_path):
    table = (
        "id,text,tags,episode\n1,A.,negative,1e+00\n2,B.,Ｎｅｇａｔｉｖｅ,１\n3,C.,negative,1.0\n"
    )
    story = story_of(tmp_path, "A.", table)
    assert {(p.tags, p.episode) for p in story.propositions} == {(("negative",), "1")}


def test_further_columns_are_kept_as_covariates(tmp_path):
    table = "id,text,tags,Tag 2,episode,Mean Vividness\n1,A.,a,b,1,3.5\n2,B.,a,,1,NA\n3,C.,a,,1,0\n"
    covariates = [p.covariates for p in story_of(tmp_path, "A.", table).propositions]
    assert covariates == [{"mean_vividness": "3.5"}, {}, {"mean_vividness": "0"}]
