"""Stories, lists and versions that do not belong together, found by their words alone."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from retold.kinds.chain.coding.notation import is_notation, spell_out
from retold.kinds.chain.design import ChainExperiment
from retold.kinds.chain.overlap import counted_tags
from retold.kinds.chain.stories import MISSING_TEXT
from retold.study.records import Proposition, Story, Study
from retold.text.language import differs_in_language
from retold.text.wording import Wording, says_the_opposite

# A list is another story's if, on average, no sentence has this share of a proposition's words.
OWN_LIST = 0.22
# A list follows its story if this share of its propositions have all their words in one sentence.
FOLLOWS = 0.75
# Two lists are versions of one if this share of their ids have a word in common.
SAME_EVENTS = 0.3
SHOWN = 20


class Mismatch(NamedTuple):
    stories: tuple[str, ...]
    cause: str
    fix: str


def mismatches_of(design: ChainExperiment, study: Study) -> Iterator[Mismatch]:
    """Only the first fault of a story's versions is given, since the others would follow."""
    families: dict[str, list[Story]] = {}
    for name in design.stories:
        if (story := study.stories[name]).propositions:
            families.setdefault(design.families.get(name, name), []).append(story)
    for versions in families.values():
        # A model that selects is given the list itself.
        told = [it for it in versions if it.text != MISSING_TEXT and not design.selects]
        yield from (
            [found for story in told for found in _against_story(story, told)]
            or [found for pair in combinations(versions, 2) for found in _not_versions(*pair)]
            or _unswapped(versions, design)
        )


def _against_story(story: Story, versions: Sequence[Story]) -> Iterator[Mismatch]:
    text, said = _wording(story), _statements(story)
    shares = {key: max(map(text.share_of, own)) for key, own in said.items()}
    if fmean(shares.values()) < OWN_LIST:
        if not differs_in_language(" ".join(own[0] for own in said.values()), story.text):
            cause = (
                f"The story '{story.name}' and its list of propositions do not belong together: "
                "hardly any proposition has the words of a sentence of the story."
            )
            yield Mismatch((story.name,), cause, "Put the right story and list in its folder.")
        return
    follows = fmean(any(map(text.has_all_of, own)) for own in said.values()) >= FOLLOWS
    others = [(_by_id(it), _wording(it)) for it in versions if it is not story]
    untold = [
        it
        for it in story.propositions
        # Notation names relations, such as BECAUSE or POSSESS, that a story need not put in words.
        if (it.gloss or not is_notation(it.text))
        and (
            (follows and all(map(text.lacks, said[it.id])))
            or all(map(text.denies, said[it.id]))
            or any(_is_of_other_version(it, text, *other) for other in others)
        )
    ]
    if untold:
        yield Mismatch(
            (story.name,),
            f"The story '{story.name}' does not tell these propositions:{_listed(untold)}",
            "\nNo retelling could keep them. Reword the story or the list, so that they agree.",
        )


def _is_of_other_version(
    own: Proposition, story: Wording, listed: dict[str, Proposition], other: Wording
) -> bool:
    """Whether only the list was reworded for this version, or only the story."""
    twin = listed[own.id]
    if set(twin.tags) == set(own.tags) or story.has_all_of(own.text):
        return False
    return story.has_all_of(twin.text) or (own.text == twin.text and other.has_all_of(own.text))


def _not_versions(one: Story, other: Story) -> Iterator[Mismatch]:
    first, second, telling = _statements(one), _statements(other), _wording(one).telling_stems
    alike = sum(bool(telling(own[-1]) & telling(second[key][-1])) for key, own in first.items())
    if alike < SAME_EVENTS * len(first) and not differs_in_language(one.text, other.text):
        yield Mismatch(
            (one.name, other.name),
            f"'{one.name}' and '{other.name}' are not versions of one story: only {alike} of their "
            f"{len(first)} ids name events that have a word in common.",
            "List them as two stories, without the inner brackets, or give each event the same id "
            "in both.",
        )


def _unswapped(versions: Sequence[Story], design: ChainExperiment) -> list[Mismatch]:
    lists = [_by_id(it) for it in versions]

    def sides(proposition: Proposition) -> frozenset[tuple[str, bool]]:
        return frozenset(
            (name, tag in contrast.focal)
            for name, contrast in design.contrasts.items()
            for tag in counted_tags(proposition.tags, contrast)
        )

    pairs = [(a[key], b[key]) for a, b in combinations(lists, 2) for key in a]
    kept = [(one, other) for one, other in pairs if sides(one) == sides(other) and sides(one)]
    names = tuple(it.name for it in versions)
    both = " and ".join(f"'{name}'" for name in names)
    fix = "Tag each event as it reads in that version: negative in one, and positive in the other."
    if kept and all(sides(one) == sides(other) for one, other in pairs):
        # The same events in another order are versions too, and rightly keep their tags.
        reordered = len({it.text for it in versions}) > 1 and all(a.text == b.text for a, b in kept)
        cause = f"No event changes sides between the versions {both}: each has the same tags."
        return [] if reordered else [Mismatch(names, cause, fix)]
    if turned := [other for one, other in kept if _turns(one, other, pairs)]:
        cause = f"These events are reversed between {both}, but keep their side:{_listed(turned)}"
        return [Mismatch(names, cause, f"\n{fix}")]
    return []


def _turns(one: Proposition, other: Proposition, pairs: Sequence[tuple[Proposition, ...]]) -> bool:
    """Whether it is reversed, in a story whose other reversed events mostly do change tags."""
    if not says_the_opposite(one.text, other.text):
        return False
    return fmean(a.tags != b.tags for a, b in pairs if says_the_opposite(a.text, b.text)) >= 0.5


def _statements(story: Story) -> dict[str, list[str]]:
    """Each proposition in words, and then its gloss if it has one."""
    texts = {it.id: it.text for it in story.propositions}
    return {
        it.id: [spell_out(it.text, texts).text, *filter(None, [it.gloss])]
        for it in story.propositions
    }


def _wording(story: Story) -> Wording:
    return Wording(story.text, [own[-1] for own in _statements(story).values()])


def _by_id(story: Story) -> dict[str, Proposition]:
    return {it.id: it for it in story.propositions}


def _listed(propositions: Sequence[Proposition]) -> str:
    more = f"\n  and {len(propositions) - SHOWN} more" if len(propositions) > SHOWN else ""
    return "".join(f"\n  {it.id}: {it.text[:90]}" for it in propositions[:SHOWN]) + more
