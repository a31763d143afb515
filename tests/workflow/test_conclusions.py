"""Tags on both sides, and a perfect coder checked by people who slip, through the commands."""

from itertools import product

import numpy as np
import pytest

from support.observed import one
from support.study import Study, chain

pytestmark = pytest.mark.xdist_group("conclusions")

TAGS = np.array(["social;gossip", "social", "physical"] * 12)
GOSSIP, SOCIAL = (tag == TAGS for tag in ("social;gossip", "social"))
WORDS = ["".join(parts) for parts in product("bdkmprtvz", "aiou", ("lk", "mp", "nt"))]
EVENTS = np.array([" ".join(WORDS[n::36]).capitalize() + "." for n in range(36)])
CHAINS, STEPS = 20, 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The retellings quote the story, so the lexical coder makes no error."""
    rng = np.random.default_rng(1)
    chances = np.select([GOSSIP, SOCIAL], [0.75, 0.45], 0.2)
    kept = rng.random((CHAINS, STEPS, len(TAGS))) < chances
    sides = {"focal": ["gossip"], "reference": ["social"]}
    contrasts = {it: sides | {"overlap": it} for it in ("focal", "both")} | {"unset": sides}
    contrasts["physical"] = {"focal": ["gossip"], "reference": ["physical"]}
    study = Study(
        tmp_path_factory.mktemp("conclusions"),
        {"old": {"backend": "recorded", "transcripts": "told.csv"}},
        {"talk": chain(chains=CHAINS, contrasts=contrasts)},
        recorded_coders={it: {"model": "old", "codes": f"{it}.csv"} for it in ("ann", "bob")},
    )

    def write(name, header, rows):
        (study / name).write_text("\n".join([header, *rows]) + "\n")

    write("stories/day/story.txt", " ".join(EVENTS), [])
    listed = (f"p{n},{text},{TAGS[n]}" for n, text in enumerate(EVENTS))
    write("stories/day/propositions.csv", "id,text,tags", listed)
    outputs = np.ndindex(CHAINS, STEPS)
    told = (f"day,{c + 1},{s + 1},{' '.join(EVENTS[kept[c, s]])}" for c, s in outputs)
    write("told.csv", "story,chain,step,text", told)
    for name, slips in (("ann", 0.03), ("bob", 0.07)):
        codes = np.ndenumerate(kept ^ (rng.random(kept.shape) < slips))
        rows = (f"day,{c + 1},{s + 1},p{n},{int(code)}" for (c, s, n), code in codes)
        write(f"{name}.csv", "story,chain,step,proposition,present", rows)
    study.retold("run")
    return study, kept


def test_overlap_gives_a_side_to_propositions_with_both_tags(run):
    study, kept = run
    gossip, social = (kept[..., side].mean() for side in (GOSSIP, SOCIAL))
    coded = study.table("effects").query("coder == 'lexical'")
    for method in ("propositions", "chains", "paper"):
        estimates = coded[coded["method"] == method].set_index("contrast")["estimate"]
        assert estimates[["focal", "both", "unset"]].tolist() == pytest.approx(
            (gossip - social) * np.array([1, 0.5, 1])
        )


def test_nested_tags_need_no_warning_and_no_caution(run):
    study, _ = run
    assert "overlap" not in study.retold("check")
    assert not study.table("effects")["caution"].str.contains("tags of both sides").any()


def test_peoples_slips_do_not_accuse_a_perfect_coder(run):
    study, kept = run
    assert study.table("codes").query("coder == 'lexical'")["present"].sum() == kept.sum()
    bias = study.table("coder_bias")
    # Taken at face value, the people's codes do accuse it.
    assert one(bias, contrast="physical", human="bob", measure="sensitivity")["p"] < 0.001
    assert (bias["warning"] == "").all()


def test_people_decide(run):
    primary = run[0].table("effects").query("primary")
    assert set(primary["coder"]) == {"ann"} and not primary["provisional"].any()
