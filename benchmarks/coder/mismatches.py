"""How often `retold check` stops a story and list that agree, and how often ones that do not.

The faults are planted. Run it with RETOLD_DATA set: `python benchmarks/coder/mismatches.py`.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import permutations

from msgspec.structs import replace

from retold.kinds.chain.design import ChainExperiment, Contrast
from retold.kinds.chain.mismatches import mismatches_of
from retold.kinds.chain.osf.archive import read_archive
from retold.kinds.chain.stories import read_story
from retold.paths import BUNDLE
from retold.study.records import Hypothesis, Proposition, Story, Study
from retold.text.words import sentences, stems
from sheets import CodedStory, data_folder, realsumm_sheets, recall_sheets, story_sheets

FEWEST_PROPOSITIONS = 6
CONTRASTS = {"c": Contrast(("negative",), ("positive",), (), Hypothesis())}
Versions = tuple[Story, ...]


def causes(versions: Versions) -> list[str]:
    stories = {str(number): replace(it, name=str(number)) for number, it in enumerate(versions)}
    design = ChainExperiment(
        stories=tuple(stories),
        conditions=(),
        chains=1,
        steps=1,
        contrasts=CONTRASTS,
        families=dict.fromkeys(stories, "0"),
    )
    return [it.cause for it in mismatches_of(design, Study("", 1, {}, stories, {}))]


def report(name: str, cases: Iterable[Versions]) -> None:
    found = [causes(versions) for versions in cases]
    print(f"{name}: {sum(map(bool, found))} of {len(found)} stopped")


def as_story(text: str, claims: Iterable) -> Story:
    return Story("", text, tuple(Proposition(it.id, it.text) for it in claims))


def retellings(sheets: list[CodedStory]) -> Iterator[Versions]:
    """Each retelling as a story, with the propositions that people found in it as its list."""
    for sheet in sheets:
        for text, present in zip(sheet.texts, sheet.present, strict=True):
            if present.sum() >= FEWEST_PROPOSITIONS:
                yield (
                    as_story(text, (c for c, p in zip(sheet.claims, present, strict=True) if p)),
                )


def with_one(story: Story, at: int, proposition: Proposition) -> Story:
    listed = list(story.propositions)
    listed[at] = replace(listed[at], text=proposition.text, gloss="")
    return replace(story, propositions=tuple(listed))


def cut(*stories: Story) -> Versions:
    """To the same ids, which versions must have."""
    size = min(len(it.propositions) for it in stories)
    return tuple(replace(it, propositions=it.propositions[:size]) for it in stories)


def source_of(proposition: Proposition, story: Story) -> str:
    own = set(stems(proposition.text))
    return max(sentences(story.text), key=lambda it: len(own.intersection(stems(it))))


def main() -> None:
    shipped = {it.parent.name: read_story(it.parent) for it in BUNDLE.glob("stories/*/prop*")}
    a, b = shipped["market-day-a"], shipped.pop("market-day-b")
    own = [shipped[name] for name in sorted(shipped)]
    paper = list(read_archive(data_folder() / "acerbi2023").stories.values())
    recalled = [as_story(it.story, it.claims) for it in recall_sheets()]
    swapped = [at for at, it in enumerate(b.propositions) if it.tags]

    print("Stories and lists that agree")
    start = time.process_time()
    report("shipped", [*((it,) for it in own), (a, b)])
    report("acerbi2023", ((it,) for it in paper))
    report("cutler2019", ((it,) for it in recalled))
    print(f"These took {time.process_time() - start:.2f} s")
    report("ChatGPT's summaries", retellings(story_sheets()))
    report("people's recalls", retellings(recall_sheets()))
    report("news summaries", retellings(realsumm_sheets(False)))
    report("news summaries, held out", retellings(realsumm_sheets(True)))

    print("Planted faults")
    pairs = permutations([*own, *paper, *recalled], 2)
    report("another story's list", ((replace(x, text=y.text),) for x, y in pairs))
    report(
        "a sentence deleted",
        (
            (replace(it, text=it.text.replace(source_of(p, it), "")),)
            for it in own
            for p in it.propositions[::2]
        ),
    )
    report(
        "one proposition from another story",
        ((with_one(x, 3, p),) for x, y in permutations(own, 2) for p in y.propositions[1:3]),
    )
    report(
        "one event reversed in the list", ((with_one(b, n, a.propositions[n]),) for n in swapped)
    )
    report(
        "the same, beside its other version",
        ((a, with_one(b, n, a.propositions[n])) for n in swapped),
    )
    report(
        "one event not reworded in a version's story",
        (
            (a, replace(b, text=b.text.replace(source_of(q, b), source_of(p, a))))
            for p, q in zip(a.propositions, b.propositions, strict=True)
            if q.tags
        ),
    )
    report("two stories as versions", (cut(*pair) for pair in permutations(own, 2)))


if __name__ == "__main__":
    main()
