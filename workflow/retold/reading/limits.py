"""How large an input may be."""

from pathlib import Path

from retold.errors import Problem, RetoldError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 20 * MEGABYTE
# Transcripts, codes and answers grow with the size of a study.
MAX_DATA_BYTES = 100 * MEGABYTE
# An xlsx or docx file is a zip; unpacked, it may be this many times its size limit.
UNPACKED_RATIO = 5
MAX_ZIP_MEMBERS = 500_000
MAX_CELLS = 20_000_000
MAX_STORY_CHARACTERS = 1_000_000


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.is_file() and path.stat().st_size <= max_bytes:
            return path.read_bytes()
        if path.is_file():
            cause = f"The file is larger than the limit of {megabytes(max_bytes)}."
            raise RetoldError(Problem(cause, "Check that it is the right file.", path))
        cause = "This is not a file." if path.exists() else "The file does not exist."
        raise RetoldError(Problem(cause, "Check the path.", path))
    except OSError as error:
        cause = f"The file cannot be read: {error.strerror}."
        raise RetoldError(Problem(cause, "Check the path and its permissions.", path)) from None


def megabytes(size: int) -> str:
    return f"{size / MEGABYTE:g} MB"
