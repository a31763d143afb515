"""Which of a proposition's tags count in a contrast, when it has tags of both sides."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from retold.kinds.chain.design import Contrast
from retold.study.records import AMBIGUOUS, RESOLUTION_TAGS


def on_both_sides(tags: Collection[str], contrast: Contrast) -> bool:
    return all(any(tag in tags for tag in side) for side in (contrast.focal, contrast.reference))


def settled(contrast: Contrast, tagged: Iterable[Collection[str]]) -> Contrast:
    """The contrast with `overlap` filled in, if it is unset and one side's tags are narrower.

    `tagged` has each proposition's tags. If all gossip is also social, and not the reverse, gossip
    is the narrower tag, and takes the propositions that have both.
    """
    tagged = list(tagged)
    shared = [tags for tags in tagged if on_both_sides(tags, contrast)]
    if contrast.overlap or not shared:
        return contrast

    def is_nested(side: Collection[str]) -> bool:
        overlapping = {tag for tags in shared for tag in tags if tag in side}
        return all(on_both_sides(it, contrast) for it in tagged if overlapping.intersection(it))

    if (focal := is_nested(contrast.focal)) == is_nested(contrast.reference):
        return contrast
    return replace(contrast, overlap="focal" if focal else "reference")


def dropped_tags(tags: Collection[str], contrast: Contrast) -> list[str]:
    """Those that the contrast names, and that its `overlap` takes from this proposition."""
    if contrast.overlap in (None, "both") or not on_both_sides(tags, contrast):
        return []
    sides = {"focal": contrast.focal, "reference": contrast.reference}
    losing = (tag for side, own in sides.items() if side != contrast.overlap for tag in own)
    return [tag for tag in losing if tag in tags]


def counted_tags(tags: Collection[str], contrast: Contrast) -> list[str]:
    """An ambiguous detail counts for each resolution that the contrast names."""
    dropped = dropped_tags(tags, contrast)
    return [
        tag
        for tag in dict.fromkeys(contrast.focal + contrast.reference)
        if (AMBIGUOUS if tag in RESOLUTION_TAGS else tag) in tags and tag not in dropped
    ]
