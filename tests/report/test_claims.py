"""Made-up runs with a known effect drive each verdict."""

import numpy as np
import pandas as pd
import pytest
from made_up_scores import BY_NAME, CLAIMS, made_up, runs_of
from scipy import stats

from lapex.app.catalogue import CATALOGUE
from lapex.report import scores
from lapex.report.claim import SLIDES, Claim, Contrast, Side
from lapex.report.claims_table import judge_all
from lapex.report.statistics import runs_to_settle, unpaired_effect
from lapex.report.verdicts import judge, verdicts
from lapex.studies.exploration.comparisons import ACTIVE


@pytest.mark.parametrize("claim", CLAIMS, ids=BY_NAME)
def test_each_claim_can_get_each_verdict(claim):
    failed = "not reproduced" if claim.section == SLIDES else "contradicted"
    for effect, verdict in ((3, "supported"), (-3, failed)):
        row = judge(claim, made_up(claim, effect, scale="thesis"))
        assert (row["verdict"], row["runs"]) == (verdict, 3)
        assert row["low"] < row["effect"] == pytest.approx(effect, abs=0.01)
    assert judge(claim, made_up(claim, -claim.margin, noise=1))["verdict"] == "inconclusive"
    assert judge(claim, made_up(claim, 3)[:0])["verdict"] == "not run"


def test_as_good_as_allows_its_margin():
    claim = BY_NAME["subnetwork_substitutes"]
    found = [judge(claim, made_up(claim, effect))["verdict"] for effect in (-0.15, -0.25)]
    assert found == ["supported", "contradicted"]


def test_losing_to_one_rival_contradicts_being_best():
    claim = BY_NAME["laplace_leads_on_boston"]
    runs = made_up(claim, 3)
    runs.loc[runs.method == "ensemble", "value"] -= 4
    row = judge(claim, runs)
    assert (row["verdict"], row["effect"]) == ("contradicted", pytest.approx(-1, abs=0.01))


def test_one_model_is_enough_to_cover_the_maze():
    claim = BY_NAME["maze_is_covered"]
    runs = made_up(claim, -30)
    runs.loc[(runs.method == "dropout") & (runs.utility == "entropy"), "value"] += 35
    row = judge(claim, runs)
    assert (row["verdict"], row["effect"]) == ("supported", pytest.approx(5, abs=0.01))


def test_small_networks_contradict_no_claim_about_large_ones():
    small, same_size = BY_NAME["laplace_beats_max"], BY_NAME["laplace_leads_on_boston"]
    assert judge(small, made_up(small, -3, scale="laptop"))["verdict"] == "not reproduced"
    assert judge(same_size, made_up(same_size, -3, scale="laptop"))["verdict"] == "contradicted"


def test_explorers_are_compared_on_all_their_seeds_by_welchs_test():
    many, few = np.random.default_rng(0).normal(400, [[30], [90]], (2, 12))
    by_explorer = {"laplace_subnet_mc-entropy": many, "ensemble-renyi": few[:4]}
    row = judge(BY_NAME["laplace_beats_max"], runs_of("half_cheetah", "average", **by_explorer))
    expected = stats.ttest_ind(many, few[:4], equal_var=False).confidence_interval()
    assert [row["low"], row["high"], row["runs"]] == pytest.approx([*expected, 4])


def test_the_interval_of_a_mean_over_explorers_holds_its_level():
    random, held = np.random.default_rng(0), []
    for _ in range(400):
        first = pd.DataFrame(random.normal([1, 3], [1, 4], (10, 2)))
        first.iloc[4:, 1] = np.nan
        found = unpaired_effect(first, pd.DataFrame(random.normal(0, 1, (5, 1))))
        held.append(found.low < 2 < found.high)
    assert np.mean(held) == pytest.approx(0.95, abs=0.025)


def test_chapter_4_counts_each_comparison_once_and_on_the_thesiss_metrics():
    contrasts = [c for claim in CLAIMS if claim.depends_on_scale for c in claim.contrasts]
    assert len(contrasts) == len(set(contrasts))
    assert not any("task_error" in side.metric for c in contrasts for side in c.sides)


def test_no_claim_of_the_thesis_rests_on_our_own_explorers():
    sides = [s for claim in CLAIMS for pair in claim.contrasts for s in pair if isinstance(s, Side)]
    explorers = {explorer for side in sides for explorer in side.explorers}
    assert "ensemble-renyi" in explorers
    assert not explorers & {"laplace_last-information_planned", "correlated"}


def test_an_inconclusive_claim_about_some_method_shows_a_method_that_is_still_in_doubt():
    claim = BY_NAME["maze_is_covered"]
    runs = made_up(claim, -10)
    runs.loc[(runs.method == "dropout") & (runs.utility == "renyi"), "value"] += [-20, 0, 14]
    row = judge(claim, runs)
    assert row["verdict"] == "inconclusive" and row["low"] < 0 < row["high"]


def test_too_few_runs_or_a_diverged_seed_leave_it_open():
    claim = BY_NAME["laplace_beats_max"]
    assert judge(claim, made_up(claim, 3, seeds=2))["verdict"] == "inconclusive"
    runs = made_up(claim, 3, seeds=4)
    runs.loc[0, "metric"] = "diverged"
    assert judge(claim, runs)["verdict"] == "inconclusive"


def test_only_the_last_checkpoint_counts():
    claim = BY_NAME["laplace_beats_max"]
    early, late = made_up(claim, 3).assign(step=10), made_up(claim, -3).assign(step=20)
    assert judge(claim, pd.concat([early, late]))["verdict"] == "not reproduced"


def test_with_no_effect_a_claim_is_rarely_given_a_verdict():
    claim, random = BY_NAME["laplace_leads_on_boston"], np.random.default_rng(0)
    found = [judge(claim, made_up(claim, 0, noise=1, random=random))["verdict"] for _ in range(200)]
    assert found.count("inconclusive") >= 190


def above_zero(*sides, **options):
    """A claim that each side's mean is positive. A side is some explorers, with spaces between."""
    contrasts = tuple(Contrast(Side("p", tuple(side.split()), "x"), 0.0) for side in sides)
    return Claim("name", "", "", "", "", contrasts, **options)


def test_a_side_is_the_mean_of_its_explorers_on_the_seeds_that_all_of_them_have():
    runs = runs_of(a=[1, 2, 3, 99], b=[2, 3, 4, 99], c=[9, 10, 11], d=[50, 51, 52, 53])
    row = judge(above_zero("d", "a b c"), runs)
    low, high = stats.ttest_1samp([4, 5, 6], 0).confidence_interval()
    assert [row[key] for key in ("effect", "low", "high", "runs")] == pytest.approx(
        [5, low, high, 3]
    )


@pytest.mark.parametrize(
    ("sign", "options", "verdict", "comparisons"),
    [
        (1, {}, "supported", 1),
        (-1, {}, "inconclusive", 2),
        (1, {"one_is_enough": True}, "inconclusive", 2),
        (-1, {"one_is_enough": True}, "contradicted", 1),
    ],
)
def test_only_a_verdict_that_one_contrast_can_give_is_corrected(
    sign, options, verdict, comparisons
):
    values = sign * np.array([2, 3, 4])
    assert 0.025 < stats.ttest_1samp(values, 0).pvalue < 0.05
    row = judge(above_zero("a", "b", **options), runs_of(a=values, b=values))
    expected = stats.ttest_1samp(values, 0).confidence_interval(1 - 0.05 / comparisons)
    assert (row["verdict"], row["corrected_for"]) == (verdict, comparisons)
    assert [row["low"], row["high"]] == pytest.approx(expected)


def test_the_comparison_that_is_shown_is_the_one_against_the_claim():
    runs = runs_of(map=[-50, 10, 70], ensemble=[-3, -1, 0])
    assert judge(above_zero("map", "ensemble"), runs)["comparison"] == "Deep ensemble minus 0"


def test_fresh_splits_of_boston_get_nadeau_and_bengios_interval_and_simulated_data_dont():
    gaps = np.array([1.0, 2, 4, 8, 9])
    for name, ratio in (("laplace_leads_on_boston", 1 / 3), ("last_layer_is_weak", 0)):
        claim = BY_NAME[f"{name}_resampled"]
        runs = made_up(claim, 0, noise=0, seeds=5)
        worse = {contrast.larger.explorers[0] for contrast in claim.contrasts}
        runs.loc[runs.method.isin(worse), "value"] += np.tile(gaps, len(worse))
        error, row = np.sqrt((1 / 5 + ratio) * gaps.var(ddof=1)), judge(claim, runs)
        assert [row["low"], row["high"]] == pytest.approx(stats.t.interval(0.95, 4, 4.8, error))


def test_one_contrast_with_too_few_runs_leaves_the_claim_open():
    runs = runs_of(a=[5, 5.01, 5.02], b=[9, 9.01])
    assert judge(above_zero("a", "b"), runs)["verdict"] == "inconclusive"


def test_each_problem_has_its_own_last_checkpoint():
    runs = pd.concat([runs_of(step=10, a=[5, 5.1, 5.2]), runs_of("longer", step=20, a=[0, 0, 0])])
    assert judge(above_zero("a"), runs)["verdict"] == "supported"


@pytest.mark.parametrize(
    ("means", "options", "deciding_gap", "comparisons"),
    [
        ((1, 2), {}, 1, 1),  # both must be shown
        ((1, 2), {"margin": 0.5}, 1.5, 1),
        ((-1, -2, 3), {}, -2, 3),  # one is enough to contradict it
        ((1, 2, -3), {"one_is_enough": True}, 2, 3),
        ((-1, -2), {"one_is_enough": True}, -1, 1),
    ],
)
def test_the_runs_to_settle_give_the_deciding_contrast_its_power(
    means, options, deciding_gap, comparisons
):
    runs = runs_of(**{f"m{n}": mean + np.array([-4, 0, 4]) for n, mean in enumerate(means)})
    needed = judge(above_zero(*runs.method.unique(), **options), runs)["runs_to_settle"]
    critical = stats.t.isf(0.025 / comparisons, needed - 1)
    power = stats.nct.sf(critical, needed - 1, abs(deciding_gap) / 4 * needed**0.5)
    assert power == pytest.approx(0.8, abs=0.015)


def test_no_number_of_runs_settles_a_tiny_gap():
    assert runs_to_settle(0.01, 1, 1) == np.inf


def test_the_lead_ruled_out_is_the_lowest_upper_end():
    row = judge(above_zero("wide", "narrow"), runs_of(wide=[-9, 1, 11], narrow=[0, 1, 2]))
    expected = stats.ttest_1samp([0, 1, 2], 0).confidence_interval(0.975).high
    assert row["lead_ruled_out"] == pytest.approx(expected)


def test_results_ranked_as_the_thesis_says_support_all_its_rankings():
    """`made_up` reads a contrast's direction from the claim, so it can't notice a reversed one."""

    def falling(problem, metric, explorers, top=0, gap=1):
        values = {name: [top - gap * rank] * 3 for rank, name in enumerate(explorers)}
        return runs_of(problem, metric, **values)

    def rising(problem, metric, explorers):
        return falling(problem, metric, explorers, gap=-1)

    methods = "laplace_full laplace_subnet ensemble laplace_last map dropout"
    runs = [
        falling(problem, metric, methods.split(), gap=-0.1)  # within the subnetwork's margin
        for problem in ("simulated", "simulated_resampled", "boston", "boston_resampled")
        for metric in ("nll", "nll_out", "ause_sum")
    ]
    runs += [
        falling(problem, metric, ["ensemble", "laplace_last", "dropout"], top=90)
        for problem in ("simulated", "simulated_resampled", "boston", "boston_resampled")
        for metric in ("coverage", "coverage_out")
    ]
    favourite_first = sorted(ACTIVE, key=lambda name: name != "laplace_subnet_mc-entropy")
    rivals = ["ensemble-renyi_reactive", "ensemble-prediction_error_reactive", "random", "sac"]
    calibrated = ["ensemble", "laplace_subnet_mc", "laplace_last_mc", "dropout"]
    by_calibration = [f"{m}-{utility}" for m in calibrated for utility in ("renyi", "entropy")]
    runs += [
        falling("ant_maze", "coverage", [*ACTIVE, "random"], top=81),
        falling("half_cheetah", "average", favourite_first + rivals),
        falling("half_cheetah", "average_own", ["sac"], top=-20),
        rising("half_cheetah", "average_ause_sum", by_calibration),
    ]
    rankings = [claim for claim in CLAIMS if claim.sides[0].problem != "benchmark"]
    found = verdicts(rankings, pd.concat(runs))
    found = found[found.section != SLIDES]
    assert list(found.claim[found.verdict != "supported"]) == []


def test_a_study_is_judged_on_its_own_runs_of_a_problem_that_the_survey_shares():
    def on_boston(seeds, laplace_nll):
        rivals = "map", "ensemble", "dropout", "laplace_last", "laplace_subnet"
        nll = dict.fromkeys(rivals, 3) | {"laplace_full": laplace_nll}
        rows = [("laptop", "boston", m, "", s, "nll", None, nll[m]) for m in nll for s in seeds]
        return scores.as_frame(rows)

    studies = {"regression": on_boston(range(4), 2), "survey": on_boston(range(10), 9)}
    judged = judge_all(CATALOGUE, studies, scores.as_frame([]), None).set_index("claim")
    row = judged.loc["laplace_leads_on_boston"]
    assert (row.verdict, row.effect, row.runs) == ("supported", 1, 4)
