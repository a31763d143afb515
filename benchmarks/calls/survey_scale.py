"""CPU time and memory of a simulated survey, from nothing to the report.

./run python benchmarks/calls/survey_scale.py [CALLS] [--against FOLDER]

FOLDER is another checkout of retold, which then runs the same study in its own environment.
"""

import argparse
import json
import resource
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import measure

from retold.paths import BUNDLE

ITEMS, VERSIONS = 50, ("gain", "loss")


def write_study(folder: Path, calls: int) -> None:
    experiment = {
        "kind": "survey",
        "items": "items.csv",
        "answer": {"choice": ["A", "B"]},
        "counterbalance": True,
        "repeats": calls // ITEMS // len(VERSIONS),
        "contrasts": {"frame": {"focal": ["gain"], "reference": ["loss"], "outcome": "A"}},
    }
    models = {"lab": {"backend": "simulated", "survey": {"bias": {"gain": 0.5}}}}
    config = {"name": "scale", "models": models, "experiments": {"frames": experiment}}
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text(json.dumps(config))
    rows = (
        f"i{n},{it},Item {n} as a {it}.,Be safe.,Risk it.\n"
        for n in range(ITEMS)
        for it in VERSIONS
    )
    (folder / "items.csv").write_text("item,version,text,option_a,option_b\n" + "".join(rows))


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("calls", nargs="?", type=int, default=50_000)
    parser.add_argument("--against", type=Path, help="another checkout of retold")
    given = parser.parse_args()
    for tree in filter(None, (BUNDLE, given.against)):
        launcher = str(tree.resolve() / "run")
        # Its environment may have to be built, which is not timed.
        subprocess.run([launcher, "true"], check=True)
        with TemporaryDirectory(prefix="retold-") as folder:
            write_study(Path(folder), given.calls)
            before = cpu_seconds()
            _, megabytes = measure([launcher, "retold", "run"], Path(folder))
            print(f"{tree}: {cpu_seconds() - before:.0f} s of CPU, {megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
