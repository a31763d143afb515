"""In retold 0.1.0, a local judge stored only the probability of the first of its two labels."""

from retold.calls.records import RawReply
from retold.calls.usage import mapping


def with_all_shares(raw: RawReply) -> RawReply:
    own = mapping(raw.get("retold"))
    if "p_first" not in own:
        return raw
    return raw | {"retold": {"probabilities": [own["p_first"], 1 - own["p_first"]]} | own}
