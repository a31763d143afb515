"""Replies with their right answers, as the cases and the public data give them."""

import json

from retold.answers.forms import Choice, Number, Rating, Verdict
from retold.answers.reading import read_answer


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def form_of(row):
    match row.get("form", "verdict"):
        case "choice":
            return Choice(tuple(row["labels"]), tuple(row.get("options", ())))
        case "rating":
            return Rating(*row["scale"])
        case "number":
            return Number()
    return Verdict(own=row.get("asked") == "own")


def read(row):
    return read_answer(row["reply"], form_of(row)).value


def scores(data):
    """For each set of real replies: how many there are, are lost, and are read wrongly."""
    counts = {}
    for row in rows(data / "answers/replies.jsonl"):
        value, own = read(row), counts.setdefault(row["set"], [0, 0, 0])
        own[0] += 1
        own[1] += value is None
        own[2] += value not in (None, row["right"])
    return counts
