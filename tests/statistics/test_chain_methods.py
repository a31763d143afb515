import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retold.kinds.chain.design import Contrast
from retold.statistics.analysis import analyse
from retold.study.records import Hypothesis
from retold.tables.catalogue import ESTIMATED
from support.observed import CONTRAST, chain_tables, codes, effect, one, plan, retell, story, tags


@pytest.fixture
def kept():
    return retell(np.random.default_rng(1), effect=2.5)


def tables_of(kept, *more, **options):
    return chain_tables(story(tags(len(kept) // 2)), codes(kept), *more, **options)


@pytest.mark.parametrize("empty", [True, False])
def test_every_table_has_its_declared_columns(kept, empty):
    results = analyse({} if empty else tables_of(kept), plan())
    for name, columns in ESTIMATED.items():
        assert results[name].dtypes.astype(str).to_dict() == {
            key: column.dtype for key, column in columns.items()
        }
        assert results[name]["simulated"].all()
    assert len(results["effects"]) == (0 if empty else 4)


def test_chains_is_the_paired_t_test(kept):
    expected = stats.ttest_rel(kept[:10].mean(axis=(0, 2)), kept[10:].mean(axis=(0, 2)))
    row = effect(tables_of(kept), "chains")
    assert (row["p"], row["df"]) == pytest.approx((expected.pvalue, 4))
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected.confidence_interval())


def test_panels_give_mean_and_sd_over_chains_weighted_over_stories(kept):
    short = kept[[0, 1, 18, 19]]
    propositions = pd.concat([story(tags(10)), story(tags(2), "short")])
    results = analyse(chain_tables(propositions, codes(kept), codes(short, story="short")), plan())
    pooled = np.concatenate([kept[:10], short[:2]])[:, :, 1].mean(axis=0)
    each = np.concatenate([it[:, :, 1].mean(axis=0) for it in (kept[:10], short[:2])])
    row = one(results["panels"], story="all", side="focal", step=2)
    assert (row["mean"], row["sd"], row["chains"]) == pytest.approx(
        (pooled.mean(), each.std(ddof=1), 10)
    )
    assert (
        one(results["panels"], story="short", side="focal", step=2)["mean"]
        == short[:2, :, 1].mean()
    )


def test_a_chain_that_ended_is_missing_and_not_zero(kept):
    kept[:, 0, 1:] = np.nan
    results = analyse(tables_of(kept), plan())
    assert one(results["panels"], story="all", side="focal", step=3)["chains"] == 4
    assert len(results["proportions"]) == 2 * 13
    differences = np.nanmean(kept[:10].mean(axis=0) - kept[10:].mean(axis=0), axis=1)
    assert one(results["effects"], method="chains")["estimate"] == pytest.approx(differences.mean())


@pytest.mark.parametrize("method", ["paper", "chains", "propositions"])
@pytest.mark.parametrize("value", [0.0, 1.0, np.nan])
def test_constant_data_is_not_estimable(method, value):
    row = effect(tables_of(np.full((20, 5, 3), value)), method)
    assert (row["status"], np.isnan(row["p"])) == ("not_estimable", True)
    assert row["note"]


@pytest.mark.parametrize("method", ["paper", "chains"])
@pytest.mark.parametrize("copies", [1, 5])
def test_copies_of_one_chain_are_not_evidence(kept, method, copies):
    row = effect(tables_of(kept[:, [0] * copies]), method)
    assert (row["status"], np.isnan(row["p"])) == ("not_estimable", True)
    assert row["estimate"] == pytest.approx(kept[:10, 0].mean() - kept[10:, 0].mean())


def test_statsmodels_keeps_the_effect_when_variances_are_zero():
    singular = 0
    for seed in range(8):
        kept = (
            np.random.default_rng(seed).random((20, 5, 3))
            < np.repeat([0.7, 0.4], 10)[:, None, None]
        )
        row = effect(tables_of(kept.astype(float)), "paper")
        assert row["estimate"] == pytest.approx(kept[:10].mean() - kept[10:].mean())
        singular += row["status"] == "singular"
    assert singular >= 3


def test_one_step_is_fitted_without_a_step_effect(kept):
    row = effect(tables_of(kept[..., :1]), "paper")
    assert row["p"] < 0.05 and "one step" in row["note"]


def test_what_cannot_be_fitted_here_is_skipped_with_the_reason(kept):
    effects = analyse(tables_of(kept), plan(methods=("glmm", "propositions")))["effects"]
    for method, reason in {"glmm": "lme4", "chains": "methods"}.items():
        row = one(effects, method=method)
        assert row["status"] == "skipped" and reason in row["note"]


def test_the_papers_model_is_fitted_to_more_chains_than_its_engine_takes():
    kept = retell(np.random.default_rng(1), each=3, chains=201)
    row = effect(tables_of(kept), "paper")
    assert (row["engine"], row["status"], row["df"]) == ("scipy", "ok", 1002)
    assert row["estimate"] == pytest.approx(kept[:3].mean() - kept[3:].mean())


def test_counts_serve_two_methods_and_never_displace_codes(kept):
    tables = tables_of(kept, codes(kept, coder="book"))
    tables["codes"] = tables["codes"].query("coder != 'book'")
    methods = ("paper", "chains", "propositions")
    effects = analyse(tables, plan(methods=methods, primary_coder="book"))["effects"]
    counted = effects.query("coder == 'book'").set_index("method")
    assert counted["p"].notna().to_dict() == {
        "paper": True, "chains": True, "propositions": False, "glmm": False,
    }  # fmt: skip
    primary = one(effects, primary=True)
    assert primary["coder"] == "offline" and "stands in" in primary["note"]


def test_each_cell_has_one_primary_row_even_with_no_codes(kept):
    others = codes(kept, coder="ann"), codes(kept, model="new"), codes(kept * np.nan, model="mute")
    effects = analyse(tables_of(kept, *others, people=["ann"]), plan(primary_coder="ann"))[
        "effects"
    ]
    assert effects.query("primary")[["model", "coder", "conclusion"]].to_numpy().tolist() == [
        ["m", "ann", "supported"],
        ["new", "offline", "unchecked"],
        ["mute", "offline", "not_estimable"],
    ]
    assert effects.query("not primary")["conclusion"].isna().all()


@pytest.mark.parametrize(
    ("direction", "alpha", "expected"),
    [
        ("greater", 0.05, "supported"),
        ("two_sided", 0.05, "supported"),
        ("less", 0.05, "opposite"),
        # No 999 rearrangements give so small a p-value.
        ("greater", 0.0001, "not_estimable"),
    ],
)
def test_conclusions_follow_the_direction_and_alpha(kept, direction, alpha, expected):
    contrast = Contrast(("negative",), ("positive",), hypothesis=Hypothesis(direction))
    tables = chain_tables(story(tags(10)), codes(kept, coder="ann"), people=["ann"])
    assert effect(tables, contrast=contrast, alpha=alpha)["conclusion"] == expected


@pytest.mark.parametrize(("exploratory", "factor"), [(True, 1), (False, 2)])
def test_another_contrast_changes_only_holm_and_only_in_its_family(kept, exploratory, factor):
    added = Contrast(("positive",), ("negative",), hypothesis=Hypothesis(exploratory=exploratory))
    before, after = (
        analyse(tables_of(kept), plan(contrasts))["effects"].query("contrast == 'valence'")
        for contrasts in ({"valence": CONTRAST}, {"added": added, "valence": CONTRAST})
    )
    numbers = ["estimate", "p", "ci_low", "ci_high"]
    np.testing.assert_array_equal(before[numbers], after[numbers])
    row = one(after, method="chains")
    assert row["p_holm"] == pytest.approx(factor * row["p"])


def test_the_order_of_rows_does_not_matter(kept):
    tables = tables_of(kept)
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in tables.items()}
    pd.testing.assert_frame_equal(*(analyse(it, plan())["effects"] for it in (tables, shuffled)))
