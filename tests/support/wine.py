"""A study whose commands run on Windows' own Python, which tests/windows/run.sh builds."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from support.study import Study

PYTHON = Path(os.environ["RETOLD_WINE"], "my tools/Scripts/python.exe")
KEY = "sk-test-4f9a1c77d2e0b865"


class WindowsStudy(Study):
    def start(self, *arguments, program="retold", warm=False):
        return self.python("-m", program, *arguments)

    def python(self, *arguments, **streams):
        ours = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "R_", "TMP"))}
        # Windows' sockets refuse a wait of over 24 days, which a mirror's settings may ask for.
        ours["HF_HUB_ETAG_TIMEOUT"] = "600"
        # Wine claims to make a link, and makes none. Windows refuses, for most users.
        ours["HF_HUB_DISABLE_SYMLINKS"] = "1"
        return subprocess.Popen(
            ["wine", PYTHON, *map(str, arguments)],
            cwd=self.folder,
            env=ours | {"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8", "LAB_KEY": KEY} | self.environment,
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            | streams,
            encoding="utf-8",
            errors="replace",
        )

    def processes(self, word=""):
        """The Windows processes at work in this study, with that word in their command."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if Path(process.cwd()) == self.folder and word in " ".join(process.cmdline()):
                    found += [process] if process.name() in ("python.exe", "cmd.exe") else []
        return found

    @contextmanager
    def holding_open(self, name):
        """Python opens a file as Excel does, in that Windows lets nobody replace it meanwhile."""
        script = (
            "import _winapi as w, sys; "
            f"w.CreateFile({name!r}, w.GENERIC_READ, 1, 0, w.OPEN_EXISTING, 0, 0); "
            "print(flush=True); sys.stdin.read()"
        )
        holder = self.python("-c", script)
        assert holder.stdout.readline() == "\n"
        yield
        holder.communicate()
