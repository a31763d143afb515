"""Files with one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from retold.errors import Problem, RetoldError
from retold.reading.encodings import decode
from retold.reading.limits import MAX_DATA_BYTES, read_bytes
from retold.reading.problems import raise_any

FIX = "Put one whole JSON object on each line."


def read_json_lines(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Each object with its line."""
    text = decode(read_bytes(path, MAX_DATA_BYTES), path).replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip("\ufeff \n\t").startswith("["):
        raise RetoldError(Problem("The file is a JSON list, not JSON lines.", FIX, path, 1))
    records, problems = [], []
    for line, written in enumerate(text.split("\n"), start=1):
        if not (written := written.lstrip("\ufeff").strip()):
            continue
        try:
            record = json.loads(written)
        except (ValueError, RecursionError) as error:
            reason = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or long"
            problems.append(Problem(f"The line is not valid JSON ({reason}).", FIX, path, line))
            continue
        if isinstance(record, dict):
            records.append((line, record))
        else:
            problems.append(Problem("The line is not a JSON object.", FIX, path, line))
    raise_any(problems)
    return records
