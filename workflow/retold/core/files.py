"""Digests, and writes that a crash cannot leave half done."""

import errno
import fcntl
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


def canonical_json(value: object) -> bytes:
    """The same bytes for equal values. Stored keys and locks depend on this: never change it."""
    plain = msgspec.to_builtins(value)
    return json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def read_json(path: Path, shape: type[T]) -> T:
    return msgspec.json.decode(path.read_bytes(), type=shape, dec_hook=decode_subclass)


def decode_subclass(base: Any, data: object) -> object:
    """For a field whose class is known only from its data, as an experiment's is by its kind."""
    return data if base is object else base.decode(data)


def digest(value: object) -> str:
    return hashlib.sha256(canonical_json(value)).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def draft_for(path: Path) -> Iterator[Path]:
    """A unique hidden file beside `path`, removed afterwards unless it was moved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(6)}.tmp")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def write_atomically(path: Path, content: bytes) -> None:
    with draft_for(path) as draft:
        write_durably(draft, content)
        draft.replace(path)


def write_once(path: Path, content: bytes, lock_file: Path) -> bool:
    """False if the file was there already. `lock_file` is for disks with no hard links."""
    with draft_for(path) as draft:
        write_durably(draft, content)
        try:
            # Unlike a rename, a link fails if the name is taken, on NFS too.
            os.link(draft, path)
        except FileExistsError:
            return False
        except OSError as error:
            if error.errno not in NO_HARD_LINKS:
                raise
            with lock_file.open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if path.exists():
                    return False
                draft.rename(path)
    return True
