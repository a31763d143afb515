import shutil

import msgspec
import pytest

from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.osf.counts import Disagreement
from retold.kinds.chain.osf.importer import import_osf
from retold.kinds.chain.recorded_tables import read_codes, read_counts, read_transcripts
from retold.kinds.chain.stories import MISSING_TEXT, read_story
from retold.study.records import Proposition, RecordedCode, RecordedCount
from support import tiny_archive
from support.office import refusal, write, write_document


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return tiny_archive.build(tmp_path_factory.mktemp("archive"))


@pytest.fixture(scope="module")
def archive(source):
    return read_archive(source)


@pytest.fixture
def copy(source, tmp_path):
    return shutil.copytree(source, tmp_path / "download/deep/down")


def test_segments_take_their_numbers_and_the_storys_spelling(archive):
    story = archive.stories["kashima"]
    assert story.text == "Ida woke, and mended the van. Bo sat in the sun."
    assert story.propositions == (
        Proposition("1", "Ida woke,"),
        Proposition("2", "and mended the van.", ("plot_female_inconsistent",)),
        Proposition("3", "Bo sat in the sun.", ("background_male_consistent",)),
    )
    assert archive.stories["muki"].propositions[0].tags == (
        "counterintuitive_biological",
        "negative",
    )


def test_both_layouts_give_codes_and_a_blank_is_absent(archive):
    def present(coder):
        return [code for code in archive.codes[coder] if code.present]

    assert present("first")[:2] == [
        RecordedCode("kashima", 2, 1, "2", True),
        RecordedCode("bebbington", 2, 1, "2", True, "ambiguous"),
    ]
    assert present("second") == [
        RecordedCode("kashima", 2, 1, "2", True),
        RecordedCode("bebbington", 2, 1, "2", True, "negative"),
        RecordedCode("takatoro", 2, 1, "1", True),
    ]
    assert sum(code.story == "kashima" for code in archive.codes["first"]) == 2 * 15


def test_summaries_go_by_step_and_selections_by_chain(archive):
    texts = {(each.story, each.chain, each.step): each.text for each in archive.transcripts}
    assert texts["muki", 4, 2] == "Chain 4 at 2."
    assert texts["lancer", 2, 3].split("\n")[3:] == [
        "Kit™ mentions white.",
        "Kit™ mentions lanterns.",
    ]
    assert archive.stories["lancer"].text == "A report.\n\nWhich matter?"
    first = Proposition("1", "Kit™ mentions ankles.", ("threat",))
    assert archive.stories["lancer"].propositions[0] == first


def test_counts_and_their_disagreements(archive):
    assert RecordedCount("bebbington", 2, 1, "still_ambiguous", 1, 1) in archive.counts
    assert archive.disagreements == [
        Disagreement("mesoudi", 2, 1, "gossip", "first", "study3.csv", 0, 1)
    ]


def test_a_nested_zip_reads_like_the_folder(archive, copy, tmp_path):
    write(copy / "coding/~$study1.xlsx", "lock")
    write(tmp_path / "download/__MACOSX/Social.docx", "fork")
    shutil.make_archive(tmp_path / "osf", "zip", tmp_path / "download")
    assert read_archive(tmp_path / "osf.zip") == archive


def test_without_stories_the_results_stand_and_the_user_is_told(archive, copy, tmp_path):
    shutil.rmtree(copy / "stories")
    bare = read_archive(copy)
    assert (bare.counts, bare.codes) == (archive.counts, archive.codes)
    assert bare.stories["bebbington"].text == "It hailed. A dog came near."
    assert bare.stories["muki"].text == MISSING_TEXT
    assert bare.stories["flash"].propositions[:4] == archive.stories["flash"].propositions[:4]
    assert "stories/NAME/story.txt" in str(import_osf(copy, tmp_path / "study"))


def test_every_damaged_story_is_reported_by_its_place_in_the_zip(copy, tmp_path):
    (copy / "analysis/study3.csv").unlink()
    write_document(copy / "output/Negativity.docx", ["Only one."])
    write_document(copy / "output/Threat - Lancer.docx", ["CHAIN 1"])
    write(copy / "old/study1.xlsx", "other")
    shutil.make_archive(tmp_path / "osf", "zip", copy)
    error = refusal(import_osf, tmp_path / "osf.zip", tmp_path / "study")
    assert len(error.problems) == 4
    assert "osf.zip/output/Negativity.docx" in str(error)
    assert not (tmp_path / "study").exists()


def test_the_wrong_source_or_target_is_refused(source, tmp_path):
    assert "not the 2023" in str(refusal(read_archive, tmp_path))
    assert "no such file" in str(refusal(read_archive, tmp_path / "none.zip"))
    write(tmp_path / "mine.txt", "mine")
    assert "not an empty folder" in str(refusal(import_osf, source, tmp_path))


def test_the_study_reads_back_through_the_ordinary_readers(source, archive, tmp_path):
    import_osf(source, tmp_path)
    stories = {folder.name: read_story(folder) for folder in (tmp_path / "stories").iterdir()}
    resources = tmp_path / "resources"
    assert stories == archive.stories
    told = read_transcripts(resources / "transcripts.csv", stories)
    assert list(told) == msgspec.to_builtins(archive.transcripts)
    assert list(read_counts(resources / "counts-published.csv", stories)) == archive.counts
    for coder, codes in archive.codes.items():
        assert list(read_codes(resources / f"codes-{coder}.csv", stories)) == codes
