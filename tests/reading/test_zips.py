import stat
import struct
import zipfile

import pytest

from retold.reading.zips import safe_extract
from support.office import refusal, write


def packed(tmp_path, *members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return tmp_path / "a.zip"


def refused(path, max_bytes=1000, **options):
    message = str(refusal(safe_extract, path, path.parent / "out", max_bytes, **options))
    assert [file for file in path.parent.rglob("*") if file.is_file()] == [path]
    return message


def test_files_are_unpacked(tmp_path):
    path = packed(tmp_path, ("a/", ""), ("a/b.txt", "one"), ("c\\d.txt", "two"))
    files = safe_extract(path, tmp_path / "out", 6)
    assert files == [tmp_path / "out/a/b.txt", tmp_path / "out/c/d.txt"]
    assert [file.read_text() for file in files] == ["one", "two"]


@pytest.mark.parametrize("name", ["../x", "a/../../x", "..\\x", "C:/x", "{folder}/x"])
def test_a_path_outside_is_refused(tmp_path, name):
    assert "outside" in refused(packed(tmp_path, ("ok", ""), (name.format(folder=tmp_path), "")))


def test_a_link_is_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "link" in refused(packed(tmp_path, (link, "elsewhere")))


def test_names_that_clash_are_refused(tmp_path):
    assert "twice" in refused(packed(tmp_path, ("a/b", ""), ("a/./b", "")))
    assert "cannot be unpacked" in refused(packed(tmp_path, ("a", ""), ("a/b", "")))


def test_limits(tmp_path):
    path = packed(tmp_path, ("a", "x" * 600), ("b", "x" * 600))
    assert "unpacks to more" in refused(path)
    assert "limit of 1 files" in refused(path, 2000, max_files=1)
    assert "deflate" in refused(packed(tmp_path, ("a", "x"), method=zipfile.ZIP_BZIP2))


def test_a_false_size_does_not_get_past_the_limit(tmp_path):
    path = packed(tmp_path, ("a", "x" * 77_777))
    write(path, path.read_bytes().replace(struct.pack("<I", 77_777), struct.pack("<I", 10)))
    assert "damaged" in refused(path)


def test_a_file_that_exists_is_kept(tmp_path):
    mine = write(tmp_path / "out/a", "mine")
    refusal(safe_extract, packed(tmp_path, ("a", "theirs")), tmp_path / "out", 100)
    assert mine.read_text() == "mine"


def test_what_is_not_a_zip_is_refused(tmp_path):
    assert "not a .zip" in refused(write(tmp_path / "a.zip", "words"))
