"""Digests, and writes that a crash cannot leave half done."""

import errno
import hashlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
# Windows gives EINVAL, on memory sticks and on many network drives.
NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL)
# In seconds. Windows replaces no file while another process, such as a virus scanner, reads it.
PAUSES_WHILE_OPEN = (0.01, 0.03, 0.1, 0.3, 1.0)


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
    # A short name, since Windows limits the length of a path.
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        yield draft
    finally:
        with suppress(FileNotFoundError, PermissionError):
            draft.unlink()


def put_in_place(draft: Path, path: Path) -> None:
    """Replaces `path` in one step, and waits a moment for any reader that prevents it."""
    for pause in PAUSES_WHILE_OPEN:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def link_or_copy(source: Path, target: Path) -> None:
    """Makes a file or folder appear at `target`. Windows lets only administrators link one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        target.symlink_to(source.resolve(), source.is_dir())
    if target.exists():
        return
    if source.is_dir():
        shutil.copytree(source, target, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(source, target)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def write_atomically(path: Path, content: bytes) -> None:
    with draft_for(path) as draft:
        write_durably(draft, content)
        put_in_place(draft, path)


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
            # Slow to import, and seldom needed.
            from filelock import FileLock

            with FileLock(lock_file):
                if path.exists():
                    return False
                put_in_place(draft, path)
    return True
