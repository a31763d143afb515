"""What Windows needs, as far as any system can check it. under_wine.py has the rest."""

import errno
import os
import re
import sys
from pathlib import Path

import pytest

from retold.core import files
from retold.core.machine import setting_command
from retold.errors import RetoldError, from_os_error
from retold.paths import PACKAGE
from retold.replication.contents import input_files
from retold.study.sources import Sources
from retold.workflow.folder_checks import require_usable_path

# Windows lacks these, or does something else with them. core/ has what to use in their place.
UNIX_ONLY = re.compile(
    r"\bimport (fcntl|resource|pwd|termios)\b|\bos\.(kill|killpg|exec\w+|fork|pread|setsid)\("
    r"|add_signal_handler\(|\.symlink_to\(|\.(read_text\(\)|write_text\([^,\n]*\)$)",
    re.MULTILINE,
)


def test_only_core_uses_what_windows_lacks():
    sources = (it for it in PACKAGE.rglob("*.py") if it.parent != PACKAGE / "core")
    found = {it: use[0] for it in sources if (use := UNIX_ONLY.search(it.read_text()))}
    assert found == {}


def test_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def refusing(draft, path):
        if refusals:
            raise refusals.pop()
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", refusing)
    files.write_atomically(tmp_path / "journal", b"new")
    assert [(it.name, it.read_bytes()) for it in tmp_path.iterdir()] == [("journal", b"new")]


def test_a_folder_is_copied_where_links_are_not_allowed(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EINVAL, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    files.write_atomically(tmp_path / "store/ab/reply.json", b"{}")
    files.link_or_copy(tmp_path / "store", tmp_path / "copy/store")
    assert (tmp_path / "copy/store/ab/reply.json").read_bytes() == b"{}"


def test_a_path_with_no_room_for_replies_is_refused(tmp_path):
    folder = tmp_path
    while len(str(folder)) < os.pathconf(tmp_path, "PC_PATH_MAX") - 100:
        folder /= "deep" * 10
    require_usable_path(folder.parents[2])
    with pytest.raises(RetoldError, match="shorter path"):
        require_usable_path(folder)


@pytest.mark.parametrize("given", ["C:\\data\\told.csv", "C:/data/told.csv", "..\\told.csv"])
def test_a_file_outside_the_study_is_archived_inside_it(tmp_path, given):
    sources = Sources(tmp_path)
    sources.file(given)
    assert "external/1/told.csv" in input_files(sources)


def test_advice_fits_the_system(monkeypatch):
    in_use = PermissionError(errno.EACCES, "Access is denied", ".1.tmp", None, "effects.csv")
    assert setting_command("KEY", "...") == "export KEY=..."
    assert str(from_os_error(in_use)) == "error: effects.csv: Access is denied."
    monkeypatch.setattr(sys, "platform", "win32")
    assert setting_command("KEY", "...") == '$env:KEY="..."'
    assert "open in Excel" in str(from_os_error(in_use))
    assert "long paths" in str(from_os_error(OSError(errno.ENOENT, "Not found", "x" * 260)))
