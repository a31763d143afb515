import codecs
import subprocess
import sys
import unicodedata

import docx
import pytest
from docx.oxml import OxmlElement

from retold.reading.text import read_document, read_text
from support.office import refusal, write, write_document, write_workbook

STORY = (
    "Zoë’s café was shut.\nShe paid €5 – “too much”.\n\nJosé met Søren at the station that night."
)


@pytest.mark.parametrize(
    "content",
    [
        *(STORY.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        *(STORY.encode(f"utf-{bits}-{end}") for bits in (16, 32) for end in ("le", "be")),
        codecs.BOM_UTF16_BE + STORY.encode("utf-16-be"),
        STORY.replace("\n", "\r\n"),
        STORY.replace("\n", "\r"),
        STORY.replace("\n", "\r\r\n"),
        STORY.replace(" ", "\u00a0"),
        STORY + "\x1a",
        unicodedata.normalize("NFD", STORY),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_every_encoding_gives_the_same_text(tmp_path, content):
    assert read_text(write(tmp_path / "a.txt", content)) == STORY


@pytest.mark.parametrize(
    "text", ["Größe, süß", "l’été à Noël, cœur", "¿Qué año? ação", "hääyö", "5 m² ½ 20°C µg", "1ª"]
)
def test_western_languages_in_windows_1252(tmp_path, text):
    assert read_text(write(tmp_path / "a.txt", text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Паром опоздал на час.", "cp1251"),
        ("Το πλοίο άργησε.", "cp1253"),
        ("Trajekt přijel příliš pozdě.", "cp1250"),
        ("Prom był spóźniony, mała łódka też.", "cp1250"),
        ("フェリーは遅れました。", "shift_jis"),
        ("渡轮晚点了一个小时。", "gbk"),
        ("She didn’t like the café.", "mac_roman"),
        # Too short to tell from Windows-1250, where the same byte is Ł.
        ("1,£5", "cp1252"),
    ],
)
def test_other_old_encodings_are_refused_not_misread(tmp_path, text, encoding):
    error = refusal(read_text, write(tmp_path / "a.txt", f"ok\n{text}".encode(encoding)))
    assert "encoding" in str(error)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("café\n".encode() + "café".encode("cp1252"), "damaged"),
        ("café".encode("utf-16")[:-1], "damaged"),
        (b"a long line of ordinary words, " * 5 + b"\x00", "control character"),
        (b"\x1b[32mgreen", "control character"),
    ],
)
def test_damaged_text_is_refused(tmp_path, content, cause):
    assert cause in str(refusal(read_text, write(tmp_path / "a.txt", content)))


@pytest.mark.parametrize(
    "text", ["1,✓\n2,✓\n", "hääyö", "a\u200bb\xadc", "# coding: cp1252\né", ""]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_is_never_taken_for_anything_else(tmp_path, text, encoding):
    assert read_text(write(tmp_path / "a.txt", text.encode(encoding))) == text


def test_a_huge_missing_or_odd_file_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as stream:
        stream.truncate(10**10)
    assert "limit of 20 MB" in str(refusal(read_text, tmp_path / "huge.txt"))
    assert "does not exist" in str(refusal(read_text, tmp_path / "none.txt"))
    assert "not a file" in str(refusal(read_text, tmp_path))


def test_a_story_is_the_same_in_every_format(tmp_path):
    marked = "---\ntitle: x\n---\n# " + STORY.replace("shut.", "**shut**\\.<!-- check -->")
    paths = [
        write(tmp_path / "a.txt", "\n" + STORY.replace("\n\n", "  \n \n\n") + " \n"),
        write(tmp_path / "a.md", marked),
        write_document(tmp_path / "paragraphs.docx", STORY.split("\n\n")),
        write_document(tmp_path / "lines.docx", STORY.split("\n")),
    ]
    assert [read_document(path) for path in paths] == [STORY] * 4


def test_markdown_links_quotes_and_underlined_headings_lose_their_marks(tmp_path):
    marked = "Ferry\n=====\n\n> It left [Oslo](https://example.org/oslo) [negative] (late)."
    expected = "Ferry\n\nIt left Oslo [negative] (late)."
    assert read_document(write(tmp_path / "a.md", marked)) == expected


def test_markdown_keeps_stars_and_underscores_that_are_text(tmp_path):
    text = "2 * 3 * 4, snake_case_name and #1."
    assert read_document(write(tmp_path / "a.md", text)) == text


@pytest.mark.parametrize(
    ("element", "cause"),
    [
        ("w:ins", "tracked changes"),
        ("w:del", "tracked changes"),
        ("w:txbxContent", "text box"),
        ("w:footnoteReference", "footnotes"),
    ],
)
def test_a_document_whose_text_is_unclear_is_refused(tmp_path, element, cause):
    document = docx.Document()
    document.add_paragraph("One.")._p.append(OxmlElement(element))
    document.save(tmp_path / "a.docx")
    assert cause in str(refusal(read_document, tmp_path / "a.docx"))


def test_links_and_tables_are_read_and_hidden_text_is_not(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Seen")
    paragraph.add_run(" secret").font.hidden = True
    link = OxmlElement("w:hyperlink")
    link.append(paragraph.add_run(" here.")._r)
    paragraph._p.append(link)
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == "Seen here.\n\nIn a cell."


def test_a_file_of_another_kind_is_named_as_such(tmp_path):
    workbook = write_workbook(tmp_path / "b.docx", [["a"]])
    assert "not a Word document" in str(refusal(read_document, workbook))
    assert "not a .docx" in str(refusal(read_document, write(tmp_path / "a.docx", "words")))
    assert "password" in str(refusal(read_document, write(workbook, b"\xd0\xcf\x11\xe0")))
    assert "rich text" in str(refusal(read_document, write(tmp_path / "a.txt", "{\\rtf1 a}")))
    assert ".docx" in str(refusal(read_document, write(tmp_path / "a.pdf", "words")))


def test_what_the_snakefile_imports_is_light():
    code = (
        "import sys, retold.kinds.chain.stories, retold.kinds.judge.questions,"
        "retold.checking.folder; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "numpy", "openpyxl", "docx", "chardet"} & set(loaded)
