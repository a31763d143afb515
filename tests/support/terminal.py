"""Runs a command as on a terminal of 24 lines by 80."""

import os
import pty
import termios

import pytest


def on_a_terminal(start):
    """`start` takes the three streams, and returns the process. Returns all that it wrote."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with start(**dict.fromkeys(("stdin", "stdout", "stderr"), theirs)) as run:
        os.close(theirs)
        written = b""
        with os.fdopen(ours, "rb", 0) as screen, pytest.raises(OSError, match="Input/output"):
            while True:
                written += screen.read(4096)
    assert run.returncode == 0, written
    return written.decode()
