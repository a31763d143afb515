"""The waits that a user feels, for this checkout and for another beside it.

./run python benchmarks/waits.py first-run|edit-loop|wide [OTHER_CHECKOUT...] [--busy] [--avx2]

Each runs in its own pinned environment, with the models downloaded. Building that is not timed.
--busy gives one core to another program.
--avx2 holds the libraries to the instructions of an older processor. `first-run` also scores the
time left that the run gave, and --record FILE keeps each of those estimates.
"""

import argparse
import csv
import json
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from retold.paths import BUNDLE, PROGRESS
from retold.workflow.ending import read_record
from retold.workflow.run_progress import FEW_SECONDS, Progress

PROMPTS = [
    *("summarize", "summarize_plain", "summarize_half", "summarize_gist", "retell"),
    *("elaborate", "funny", "for_child", "for_friend", "for_news"),
]
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}
FACTOR = 1.5


def timed(checkout: Path, folder: Path, *command: str) -> str:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, used = time.perf_counter(), cpu()
    launcher = checkout.resolve() / "run"
    done = subprocess.run([launcher, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-3000:])
    return f"{time.perf_counter() - started:.1f} s, {cpu() - used:.1f} s of CPU"


def first_run(checkout: Path, folder: Path, record: Path | None = None) -> Iterator[str]:
    timed(checkout, folder, "retold", "init", ".")
    seen, started = [], time.perf_counter()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(timed, checkout, folder, "retold", "run")
        while not wait([run], timeout=0.5).done:
            if progress := read_record(folder / PROGRESS, Progress):
                seen.append((time.perf_counter() - started, progress))
    total = time.perf_counter() - started
    yield run.result()
    if record and seen:
        rows = [(at, it.stage, it.replies, it.seconds_left, total - at) for at, it in seen]
        with record.open("w", newline="") as file:
            csv.writer(file).writerows([("seconds", "stage", "replies", "said", "true"), *rows])
    yield from scored([(total - at, it.seconds_left) for at, it in seen if at > total / 5])


def scored(pairs: Sequence[tuple[float, float | None]]) -> Iterator[str]:
    """Each pair is the true time left, and the run's estimate."""
    ratios = [said / true for true, said in pairs if said and said >= FEW_SECONDS]
    if ratios:
        within = sum(1 / FACTOR <= it <= FACTOR for it in ratios)
        yield (
            f"after the first fifth, the time left was {min(ratios):.2f} to {max(ratios):.2f} "
            f"times the truth, and within a factor of {FACTOR} at {within} of {len(ratios)} "
            f"moments. It was not given at {sum(said is None for _, said in pairs)}"
        )
    if nearly := [true for true, said in pairs if said and said < FEW_SECONDS]:
        yield f"it first said 'nearly done' {max(nearly):.0f} s before the end"


def edit_loop(checkout: Path, folder: Path) -> Iterator[str]:
    timed(checkout, folder, "retold", "init", ".", "--preset", "simulated")
    timed(checkout, folder, "retold", "run")
    config = folder / "config/config.yaml"
    edited, count = re.subn(r"focal: \[gossip, social\]", "focal: [social]", config.read_text())
    assert count == 1
    config.write_text(edited)
    yield f"after a changed contrast: {timed(checkout, folder, 'retold', 'run')}"
    yield f"Rscript refit.R: {timed(checkout, folder / 'results', 'Rscript', 'refit.R')}"


def wide(checkout: Path, folder: Path) -> Iterator[str]:
    timed(checkout, folder, "retold", "init", ".", "--preset", "simulated")
    contrast = {"negative_vs_positive": {"focal": ["negative"], "reference": ["positive"]}}
    experiment = {"kind": "chain", "stories": ["stories/night-train"], "prompts": PROMPTS}
    config = {
        "models": {f"m{n}": {"backend": "simulated", "temperature": n / 20} for n in range(20)},
        "coder": {"kind": "lexical"},
        "experiments": {"mood": experiment | {"contrasts": contrast}},
    }
    (folder / "config/config.yaml").write_text(json.dumps(config))
    yield f"20 simulated models by 10 prompts: {timed(checkout, folder, 'retold', 'run')}"


def main() -> None:
    waits: dict[str, Callable[..., Iterator[str]]] = {
        "first-run": first_run,
        "edit-loop": edit_loop,
        "wide": wide,
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("wait", choices=waits)
    parser.add_argument("others", nargs="*", type=Path)
    parser.add_argument("--busy", action="store_true")
    parser.add_argument("--avx2", action="store_true")
    parser.add_argument("--keep", action="store_true", help="keep the studies' folders")
    parser.add_argument("--record", type=Path, metavar="FILE.csv")
    given = parser.parse_args()
    waits["first-run"] = partial(first_run, record=given.record)
    os.environ.update(AVX2 if given.avx2 else {})
    rival = given.busy and subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        for checkout in (BUNDLE, *given.others):
            with TemporaryDirectory(prefix="retold-", delete=not given.keep) as folder:
                for line in waits[given.wait](checkout, Path(folder)):
                    print(f"{checkout.name}: {line}", flush=True)
    finally:
        if rival:
            rival.kill()


if __name__ == "__main__":
    main()
