"""A copy of retold that has the toy kinds, backend and coder: each a folder or file, and a line."""

import shutil
from pathlib import Path

from retold.paths import BUNDLE

TOYS = Path(__file__).parent.parent / "toy"
# Where each goes, its table in the registry, and its line there.
ADDED = [
    ("kinds/dialogue", "KINDS", '"dialogue": "retold.kinds.dialogue.design:Dialogue",'),
    ("kinds/merging", "KINDS", '"merging": "retold.kinds.merging.design:Merging",'),
    ("backends/parrot.py", "BACKENDS", '"parrot": "retold.backends.parrot:Parrot",'),
    (
        "kinds/chain/coders/verbatim.py",
        "CODERS",
        '"verbatim": "retold.kinds.chain.coders.verbatim:Verbatim",',
    ),
]


def with_toys(root):
    """Makes the copy in this folder, and returns the environment that runs it."""
    for folder in ("workflow", "resources/prompts"):
        shutil.copytree(BUNDLE / folder, root / folder)
    package = root / "workflow/retold"
    registry = package / "core/registry.py"
    for place, table, line in ADDED:
        toy = TOYS / Path(place).name
        (shutil.copytree if toy.is_dir() else shutil.copy)(toy, package / place)
        registry.write_text(registry.read_text().replace(f"{table} = {{", f"{table} = {{{line}"))
    return {"PYTHONPATH": str(root / "workflow")}
