"""The studies that the page can open, and the little that it remembers of each."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from retold import api
from retold.paths import CONFIG, REPORT, RESPONSES, RESULTS, SCORES

T = TypeVar("T")


class OpenStudy:
    def __init__(self, folder: Path) -> None:
        self.folder, self.replies = folder, api.ReplyWatcher(folder)
        # The last run that this page started.
        self.run: api.StartedRun | None = None
        # The same run, once Stop has been pressed.
        self.stopped: api.StartedRun | None = None
        # Until its jobs have ended too. On Windows they outlast it.
        self.stopping = False
        # Held while a button is acted on, so that two tabs take turns.
        self.turn = threading.RLock()
        self._answers: dict[object, tuple[object, Any]] = {}

    @property
    def runs_here(self) -> bool:
        return bool(self.run and self.run.running)

    @property
    def running(self) -> bool:
        running = self.runs_here or api.progress(self.folder).state == "running"
        self.stopping &= running
        return running

    def ask(self, question: Callable[[Path], T]) -> T:
        """A slow function of `api`, which is called again only if a file or a key has changed."""
        with self.turn:
            state = self._files(), dict(os.environ), self.run, self.running
            if question not in self._answers or self._answers[question][0] != state:
                self._answers[question] = state, question(self.folder)
            return cast(T, self._answers[question][1])

    def _files(self) -> list[object]:
        """For the many replies and results, a folder's time stands for its files'."""
        paths, many = (
            [self.folder / REPORT],
            [self.folder / it for it in (RESPONSES, RESULTS, SCORES)],
        )
        for folder, folders, names in os.walk(self.folder):
            folders[:] = sorted(it for it in folders if not it.startswith("."))
            paths += [Path(folder, it) for it in folders]
            if not any(map(Path(folder).is_relative_to, many)):
                paths += [Path(folder, it) for it in names if not it.startswith(".")]
        return [(it, it.stat().st_mtime_ns, it.stat().st_size) for it in paths if it.exists()]


class Studies:
    """`root` is a study, a folder for one new study, or a folder that holds several."""

    def __init__(self, root: Path) -> None:
        # Resolving it would turn a network drive's letter into a path that Windows cannot run in.
        self.root = Path(os.path.normpath(root.absolute()))
        self._open: dict[Path, OpenStudy] = {}

    @property
    def is_one(self) -> bool:
        return (self.root / CONFIG).is_file() or not any(self.root.glob("[!.]*"))

    def folders(self) -> dict[str, Path]:
        found = [self.root] if self.is_one else sorted(self.root.glob("[!.]*/"))
        return {it.name: it for it in found if os.access(it / CONFIG, os.R_OK)}

    def get(self, name: str) -> OpenStudy | None:
        folder = self.folders().get(name)
        return self._open.setdefault(folder, OpenStudy(folder)) if folder else None

    def stop_runs(self) -> None:
        for run in (it.run for it in self._open.values() if it.run and it.run.running):
            print("Stopping the run, and storing the replies that are on their way.")
            run.stop()
            run.wait()
