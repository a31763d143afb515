"""Draws the decisions that matter most to the contrasts, and writes them out for people."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import to_builtins
from msgspec.structs import replace

from retold.checking.blinding import Drawn, make_key
from retold.checking.export import Exported, Handout, write_sheets
from retold.checking.folder import Folder, open_folder
from retold.checking.layout import lay_out
from retold.checking.records import Key
from retold.checking.samples import returned_samples
from retold.core.files import digest
from retold.errors import Problem, RetoldError
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.sheets.allocation import combined_sizes, influences, share_out, too_thin
from retold.kinds.chain.sheets.decisions import standing_codes, weigh
from retold.kinds.chain.sheets.output_export import UNPLANNED, outputs_to_code, statements_of
from retold.kinds.chain.sheets.outputs import Tags, lacks_resolution, listed_tags
from retold.kinds.chain.sheets.pair_sampling import Floats, Integers, draw_along
from retold.kinds.chain.sheets.pairs import Frame, PairList, automatic_guesses
from retold.kinds.chain.sheets.questions import CONVEYS, stories_shown
from retold.study.records import Study

TABLES_NEEDED = ("responses", "propositions", "coders", "codes")


def export_decisions(
    study: Study,
    tables: Mapping[str, pd.DataFrame],
    directory: Path,
    count: int,
    handout: Handout,
) -> Exported:
    """The same request gives the same sample until codes come back. After that it is a top-up."""
    folder, tags = open_folder(directory), listed_tags(tables["propositions"])
    pairs = PairList(outputs_to_code(study, tables["responses"]), tags)
    _check_up_to_date(study, tags)
    table = pairs.table()
    earlier = _earlier_frame(folder, pairs, tags)
    frame = earlier.over(automatic_guesses(table, tables))
    guessed = table.assign(probability=frame.probability, guess=frame.guess)[frame.covered]
    designs = {k: it for k, it in study.experiments.items() if isinstance(it, ChainExperiment)}
    contrasts = list(influences(designs, guessed, tables["propositions"]))
    used = combined_sizes(contrasts, pairs.size) > 0
    if not used[~frame.known].any():
        raise _nothing_to_draw(bool(used.any()))
    packed = pairs.pack(Frame(np.where(used, frame.probability, np.nan), frame.guess, frame.known))
    chances = share_out(contrasts, count, frame.known, earlier.covered)
    # The draw's name says how it is made, so that it is never taken for an earlier release's.
    order = digest([study.seed, count, packed, digest(chances.round(9).tobytes().hex()), "sorted"])
    rng = np.random.default_rng(int(order, 16))
    drawn = draw_along(chances, _groups(table, tags), rng, frame.probability)
    key = _key(study, directory, pairs, drawn, chances, {it.story for it in packed.values()})
    key = replace(key, order=order[:16], sampling={"frame": to_builtins(packed)})
    sheet_for = partial(lay_out, CONVEYS, stories_shown(study))
    written = write_sheets(study, directory, key, handout, sheet_for)
    coded = frame.known & used
    remarks = [f"They are drawn from {np.count_nonzero(chances):,} uncoded pairs."]
    if coded.any():
        remarks.append(f"This is a top-up: it adds to the {coded.sum():,} that people have coded.")
        remarks.append(UNPLANNED)
    return Exported(written, (*remarks, *too_thin(contrasts, coded, chances, drawn)))


def _check_up_to_date(study: Study, tags: Tags) -> None:
    listed = {story for story, _, _ in tags}
    now = {
        (name, each.id, each.text): list(each.tags) or [""]
        for name, story in study.stories.items()
        for each in story.propositions
        if name in listed
    }
    if sorted(now.items(), key=lambda it: it[0][0]) != sorted(
        tags.items(), key=lambda it: it[0][0]
    ):
        cause = "The propositions have changed since the tables were built."
        raise RetoldError(Problem(cause, "Run `retold run tables` first."))


def _earlier_frame(folder: Folder, pairs: PairList, tags: Tags) -> Frame:
    """The guesses that earlier samples rest on, and all that people have coded."""
    samples = returned_samples(folder, CONVEYS.name)
    frame = weigh(samples, pairs)[0] if samples else pairs.empty_frame()
    known = np.zeros(pairs.size, dtype=bool)
    for cell, (_, mark) in standing_codes(folder, pairs.starts, tags).items():
        known[pairs.number(cell)] = not lacks_resolution(cell, mark, tags)
    return Frame(frame.probability, frame.guess, known)


def _groups(table: pd.DataFrame, tags: Tags) -> Integers:
    """Like propositions lie together in the list, so that each kind gets its due share."""
    kinds = [(story, name, "|".join(sorted(own))) for (story, name, _), own in tags.items()]
    listed = table.merge(pd.DataFrame(kinds, columns=["story", "proposition", "tags"]), how="left")
    by = ["experiment", "model", "condition", "story", "tags", "proposition"]
    return listed.groupby(by, observed=True).ngroup().to_numpy()


def _key(
    study: Study,
    directory: Path,
    pairs: PairList,
    drawn: Integers,
    chances: Floats,
    stories: set[str],
) -> Key:
    outputs = [pairs.outputs[number] for number in pairs.output_of[drawn]]
    statements = statements_of(study, stories)
    items = [
        Drawn(it, statements[it.source][pairs.proposition_of[number]], float(chances[number]))
        for it, number in zip(outputs, drawn, strict=True)
    ]
    return make_key(study, directory, CONVEYS, items, statements=statements)


def _nothing_to_draw(all_coded: bool) -> RetoldError:
    if all_coded:
        cause = "People have coded every pair that a contrast uses."
        return RetoldError(Problem(cause, "Nothing is left to check: run `retold run`."))
    cause = "No contrast rests on an automatic coder's codes, so there is nothing to check."
    fix = "Run a chain experiment with a contrast and a `coder`, or export without --decisions."
    return RetoldError(Problem(cause, fix))
