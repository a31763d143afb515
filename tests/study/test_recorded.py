from retold.kinds.chain.recorded_tables import read_codes, read_counts, read_transcripts
from retold.study.records import Proposition, RecordedCode, RecordedCount, Story
from support.office import lines_of, refusal, write, write_workbook

TAGS = [("negative",), ("negative", "social_gossip"), ("ambiguous",)]
PROPOSITIONS = tuple(Proposition(str(n), "Words.", tags) for n, tags in enumerate(TAGS, start=1))
STORIES = {"night-ferry": Story("night-ferry", "Words.", PROPOSITIONS)}


def table(tmp_path, header, *rows):
    lines = [f"story,chain,step,{header}", *(f"night-ferry,{row}" for row in rows)]
    return write(tmp_path / "a.csv", "\n".join(lines))


def test_transcripts(tmp_path):
    rows = [
        ["Story", "Chain ID", "Generation", "Text", "Subject"],
        ["Night Ferry", 1.0, 2, "a\nb", 7],
    ]
    path = write_workbook(tmp_path / "a.xlsx", [*rows, ["night-ferry", 2, 1]])
    assert read_transcripts(path, STORIES) == (
        {"story": "night-ferry", "chain": 1, "step": 2, "text": "a\nb", "participant": "7"},
        {"story": "night-ferry", "chain": 2, "step": 1, "text": ""},
    )


def test_a_very_long_transcript_is_whole(tmp_path):
    (output,) = read_transcripts(table(tmp_path, "text", "1,1," + "a" * 21_000_000), STORIES)
    assert len(output["text"]) == 21_000_000


def test_bad_transcripts(tmp_path):
    path = table(tmp_path, "text", "1,1,a", "1,1.0,b", ",1,c", "1,x,d\nnight-fery,1,3,e")
    error = refusal(read_transcripts, path, STORIES)
    assert lines_of(error) == [3, 4, 5, 6]
    assert "Did you mean 'night-ferry'?" in str(error)
    assert "no rows" in str(refusal(read_transcripts, table(tmp_path, "text"), STORIES))


def test_a_blank_code_is_uncoded(tmp_path):
    rows = ("1,1,1,no,", "1,1,2,,", "1,1,3.0,X,Negative", "1,2,3,0,absent")
    assert read_codes(table(tmp_path, "proposition,present,resolution", *rows), STORIES) == (
        RecordedCode("night-ferry", 1, 1, "1", False),
        RecordedCode("night-ferry", 1, 1, "3", True, "negative"),
        RecordedCode("night-ferry", 1, 2, "3", False),
    )


def test_bad_codes(tmp_path):
    rows = ("1,1,1,1,", "1,1,1,0,", "1,1,9,1,", "1,1,2,?,", "1,1,3,0,negative", "1,2,1,1,positive")
    path = table(tmp_path, "proposition,present,resolution", *rows, "1,3,3,1,sad")
    assert lines_of(refusal(read_codes, path, STORIES)) == [3, 4, 5, 6, 7, 8]


def test_totals_come_from_the_story_unless_given(tmp_path):
    rows = ("1,1,Negative,1,", "1,1,Social Gossip,3,4", "1,1,resolved_positive,0,")
    assert read_counts(table(tmp_path, "tag,count,total", *rows), STORIES) == (
        RecordedCount("night-ferry", 1, 1, "negative", 1, 2),
        RecordedCount("night-ferry", 1, 1, "social_gossip", 3, 4),
        RecordedCount("night-ferry", 1, 1, "resolved_positive", 0, 1),
    )


def test_bad_counts(tmp_path):
    rows = ("1,1,negative,1", "1,1,NEGATIVE,1", "1,2,negative,3", "1,3,negatve,1", "1,4,negative,")
    error = refusal(read_counts, table(tmp_path, "tag,count", *rows), STORIES)
    assert lines_of(error) == [3, 4, 5, 6]
    assert "Did you mean 'negative'?" in str(error)
