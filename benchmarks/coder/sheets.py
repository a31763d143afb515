"""People's codes: the 2023 study, Cutler et al. (2019), REALSumm and Summary of a Haystack."""

import csv
import hashlib
import json
import os
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from retold.kinds.chain.coding.records import Claim, TextCoder
from retold.kinds.chain.osf.archive import read_archive

REALSUMM, SUMMHAY = "realsumm", "summhay"
# Of each document's 16 or so summaries, this many are used, to save time.
SUMMARIES_A_DOCUMENT = 4


@dataclass(frozen=True)
class CodedStory:
    """`present` and `resolutions` have a row for each text and a column for each claim."""

    name: str
    story: str
    claims: list[Claim]
    texts: list[str]
    present: np.ndarray
    resolutions: np.ndarray | None = None
    tags: list[tuple[str, ...]] | None = None
    # Set where the codes are an automatic coder's.
    probability: np.ndarray | None = None
    score: np.ndarray | None = None


def coded_by(coder: TextCoder, sheet: CodedStory) -> CodedStory:
    codes = coder.code(sheet.story, sheet.claims, sheet.texts)
    return replace(
        sheet,
        present=np.array([[code.present for code in row] for row in codes]),
        score=np.array([[code.score for code in row] for row in codes]),
        probability=np.array([[code.probability for code in row] for row in codes]),
    )


def data_folder() -> Path:
    if not os.environ.get("RETOLD_DATA"):
        raise SystemExit("Set RETOLD_DATA to the folder of data that docs/offline-coder.md lists.")
    return Path(os.environ["RETOLD_DATA"])


def story_sheets() -> list[CodedStory]:
    archive = read_archive(data_folder() / "acerbi2023")
    codes = {(c.story, c.chain, c.step, c.proposition): c for c in archive.codes["first"]}
    sheets = []
    for name in dict.fromkeys(key[0] for key in codes):
        coded = {key[3] for key in codes if key[0] == name}
        story = archive.stories[name]
        propositions = [each for each in story.propositions if each.id in coded]
        outputs = [each for each in archive.transcripts if each.story == name]
        rows = [[codes[name, o.chain, o.step, p.id] for p in propositions] for o in outputs]
        sheets.append(
            CodedStory(
                name,
                story.text,
                [Claim(p.id, p.text, p.gloss, "ambiguous" in p.tags) for p in propositions],
                [output.text for output in outputs],
                np.array([[code.present for code in row] for row in rows]),
                np.array([[code.resolution or "" for code in row] for row in rows]),
                [each.tags for each in propositions],
            )
        )
    return sheets


def recall_sheets() -> list[CodedStory]:
    """People's written recalls of three stories, with the consensus of two coders."""
    folder = data_folder() / "cutler2019"
    propositions, texts, codes = (
        pd.read_csv(folder / f"{name}.csv", keep_default_na=False).groupby("story")
        for name in ("propositions", "texts", "codes")
    )
    sheets = []
    for name, listed in propositions:
        recalls = texts.get_group(name).set_index(["subject", "test"])["text"]
        marks = codes.get_group(name).set_index(["subject", "test", "proposition"])["present"]
        sheets.append(
            CodedStory(
                name,
                (folder / f"{name}.txt").read_text(encoding="utf-8"),
                [Claim(str(row.proposition), row.text) for row in listed.itertuples()],
                list(recalls),
                marks.unstack().loc[recalls.index, listed["proposition"]].to_numpy() == 1,
            )
        )
    return sheets


def summhay_summaries() -> list[dict]:
    return json.loads((data_folder() / SUMMHAY / "eval_benchmark_data.json").read_bytes())


def summhay_sheets() -> list[CodedStory]:
    """A sheet for every ninth summary, to save time. Partly covered counts as present."""
    sheets = []
    for summary in summhay_summaries()[::9]:
        coverage = {each["insight_id"]: each["coverage"] for each in summary["annotation"]}
        claims = [
            Claim(each["insight_id"], each["insight"])
            for each in summary["reference_insights"]
            if each["insight_id"] in coverage
        ]
        present = np.array([[coverage[claim.id] != "not_covered" for claim in claims]])
        sheets.append(CodedStory(SUMMHAY, "", claims, ["\n".join(summary["summary"])], present))
    return sheets


def realsumm_sheets(held_out: bool, summaries: int = SUMMARIES_A_DOCUMENT) -> list[CodedStory]:
    """A sheet a document. A hash splits the documents in two. A tied vote counts as absent."""
    votes = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for path in sorted((data_folder() / REALSUMM).glob("*/SCU_rating_results*/*.csv")):
        with path.open(encoding="utf-8", newline="") as stream:
            for row in csv.DictReader(stream):
                summary = votes[row["Input.eventId"]][row["Input.summary_text"]]
                for number in range(1, 17):
                    statement = row[f"Input.statement_{number}"]
                    if statement.strip() != "BLANK":
                        summary[statement].append(row[f"Answer.S{number}Answer"] == "p")
    sheets = []
    for document, rated in sorted(votes.items()):
        if _hash(document)[0] % 2 != held_out:
            continue
        texts = sorted(rated, key=_hash)[:summaries]
        claims = [Claim(f"s{index}", text) for index, text in enumerate(rated[texts[0]])]
        present = [[np.mean(rated[text][claim.text]) > 0.5 for claim in claims] for text in texts]
        sheets.append(CodedStory(REALSUMM, "", claims, texts, np.array(present)))
    return sheets


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
