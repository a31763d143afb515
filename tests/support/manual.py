"""Takes a page of the manual at its word."""

import os
import re
import subprocess
import sys
from pathlib import Path

from retold.paths import BUNDLE
from support.warm_start import warmed


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (BUNDLE / page).read_text(), re.DOTALL)


def first_table(page, after=""):
    text = (BUNDLE / page).read_text()
    lines = re.search(r"(?:^\|.*\n)+", text[text.index(after) :], re.MULTILINE)[0].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "---" not in line]


def shell(script, folder, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=warmed(os.environ | {"PATH": path} | environment),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
