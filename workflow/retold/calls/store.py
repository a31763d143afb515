"""The call store: one immutable, self-checking JSON file for each call."""

import errno
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from retold.calls.records import Call, StoredCall
from retold.core.files import read_json, readable_json, write_atomically, write_once
from retold.errors import Problem, RetoldError

# Format 2 took reasoning and markers out of a reply's text. 3 added `parents` and `passed_on`.
FORMAT = 3
FORMAT_OF_TURNS = 3
KEY = re.compile(r"[0-9a-f]{64}")
SPARE_NAME = re.compile(r"[0-9a-f]{64}-[0-9a-f]{8}\.json")
CHANGES = "changes.json"
MIN_FREE_BYTES = 32 * 2**20
REPLY_FIELDS = ("status", "text", "answered_by", "finish_reason", "usage", "decoding")
DECODER = msgspec.json.Decoder(StoredCall)


class Changes(msgspec.Struct, frozen=True):
    """What the researcher chose for replies that were drawn under other names or settings."""

    format: int = 1
    # For the key of a call that has a new name, the key of the reply that answers it.
    kept: dict[str, str] = {}
    # The keys of replies in whose place new ones were paid for.
    replaced: list[str] = []


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def path(self, key: str) -> Path:
        return self.root / f"{key[:2]}/{key}.json"

    def folders(self) -> list[Path]:
        return sorted(self.root.glob("??/"))

    def keys(self) -> Iterator[str]:
        return (key for folder in self.folders() for key in self.keys_in(folder))

    def keys_in(self, folder: Path) -> list[str]:
        """Other files, such as the copies that a syncing service makes, are no replies."""
        names = (name[:-5] for name in os.listdir(folder) if name.endswith(".json"))  # noqa: PTH208
        return sorted(filter(KEY.fullmatch, names))

    def displaced(self) -> dict[Path, Path]:
        """Files named after a reply that is not in its place, each with that place."""
        found = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = {*folders} - {"spare", "failed", "waiting"}
            for name in names:
                key = KEY.search(name)
                in_place = key and name == f"{key[0]}.json" and folder[-3:] == os.sep + key[0][:2]
                if key and not in_place and not name.endswith(".tmp"):
                    found[Path(folder, name)] = self.path(key[0])
        return {path: place for path, place in found.items() if not place.exists()}

    @cached_property
    def changes(self) -> Changes:
        path = self.root / CHANGES
        try:
            return read_json(path, Changes)
        except FileNotFoundError:
            return Changes()
        except msgspec.DecodeError as error:
            fix = "Restore it from a backup, or delete it: the next run asks again what to keep."
            raise RetoldError(Problem(f"This file is damaged: {error}.", fix, path)) from None

    def record(self, changes: Changes) -> None:
        if changes != self.changes:
            write_atomically(self.root / CHANGES, readable_json(changes))
            self.changes = changes

    def has(self, call: Call) -> bool:
        return self.path(call.key).exists() or bool(self._kept_for(call))

    def reply_to(self, call: Call) -> StoredCall | None:
        """Its own reply, or else one that was kept from when it had another name."""
        return self.get(call.key) or self._kept_for(call)

    def _kept_for(self, call: Call) -> StoredCall | None:
        key = self.changes.kept.get(call.key, "")
        kept = self.get(key) if KEY.fullmatch(key) else None
        # The list can be edited, and must not pass off a pilot's reply, or another prompt's.
        return kept if kept and _question(kept) == _question(call) else None

    def spares(self) -> Iterator[StoredCall]:
        """Probes, and replies that lost a race to be stored: paid for, and never used."""
        paths = (it for it in sorted(self.root.glob("spare/*")) if SPARE_NAME.fullmatch(it.name))
        return (decode(path.read_bytes(), path) for path in paths)

    def __iter__(self) -> Iterator[StoredCall]:
        return (stored for key in self.keys() if (stored := self.get(key)))

    def get(self, key: str) -> StoredCall | None:
        path = self.path(key)
        try:
            stored = decode(path.read_bytes(), path)
        except FileNotFoundError:
            return None
        if stored.key != key:
            raise _damaged(path, "it holds another call's reply")
        return stored

    def put(self, stored: StoredCall) -> StoredCall:
        """Returns the version in use, which is another process's if that was stored first."""
        path, content = self.path(stored.key), encode(stored)
        if write_once(path, content, self.root / ".lock"):
            return stored
        if (earlier := path.read_bytes()) != content:
            self.put_spare(stored)
        return decode(earlier, path)

    def put_spare(self, stored: StoredCall) -> None:
        content = encode(stored)
        name = f"{stored.key}-{hashlib.sha256(content).hexdigest()[:8]}.json"
        write_atomically(self.root / "spare" / name, content)

    def note_failure(self, failed: StoredCall) -> None:
        """A call that got no reply is tried again by the next run, unless it is set aside."""
        write_atomically(self.root / "failed" / f"{failed.key}.json", encode(failed))

    def accept_failure(self, key: str) -> None:
        noted = self.root / "failed" / f"{key}.json"
        if noted.exists() and not self.path(key).exists():
            self.put(decode(noted.read_bytes(), noted))

    def require_room(self) -> None:
        """Called before a reply is paid for, since one that cannot be written is lost."""
        self.root.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.root).free < MIN_FREE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.root))
        if not os.access(self.root, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(self.root))


def _question(call: Call | StoredCall) -> tuple[object, ...]:
    return call.identity.get("draws"), call.request.model, call.request.messages


def _first_line(rest: bytes) -> bytes:
    return b'{"sha256": "%s",' % hashlib.sha256(rest).hexdigest().encode()


def encode(stored: StoredCall) -> bytes:
    """Valid JSON, whose first line holds the SHA-256 of all the other lines."""
    plain = msgspec.structs.asdict(stored)
    plain["reply"] = {name: getattr(stored.reply, name) for name in REPLY_FIELDS}
    rest = readable_json(plain).partition(b"\n")[2]
    return _first_line(rest) + b"\n" + rest


def decode(content: bytes, path: Path) -> StoredCall:
    # git may have changed the line endings; those inside texts are escaped, and so are safe.
    first, _, rest = content.replace(b"\r\n", b"\n").partition(b"\n")
    if first != _first_line(rest):
        raise _damaged(path, "its checksum does not match")
    try:
        version = msgspec.json.decode(content, type=dict[str, msgspec.Raw])["format"]
        if int(bytes(version)) <= FORMAT:
            return DECODER.decode(content)
    except (msgspec.DecodeError, KeyError, ValueError) as error:
        raise _damaged(path, str(error)) from None
    raise RetoldError(Problem("A later version of retold stored this.", "Upgrade retold.", path))


def _damaged(path: Path, why: str) -> RetoldError:
    fix = (
        "Restore it from a backup. To draw it again, and say so in your paper, move it away and "
        "delete results/."
    )
    return RetoldError(Problem(f"This stored reply is damaged: {why}.", fix, path))
