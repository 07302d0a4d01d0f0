"""What the report says of each verdict, and where it says it."""

import numpy as np
import pandas as pd
import pytest
from made_up_scores import BY_NAME, CLAIMS, made_up
from scipy import stats

from lapex.app.catalogue import CATALOGUE
from lapex.report.claims_table import worded_tests
from lapex.report.statistics import runs_to_settle
from lapex.report.verdicts import judge, verdicts


def test_an_inconclusive_verdict_says_what_it_rules_out_and_what_would_settle_it():
    claim = BY_NAME["laplace_beats_max"]
    runs, gaps = made_up(claim, 0, noise=0, seeds=5), np.array([-20, 5, 10, 15, 40])
    runs.loc[runs.method == "laplace_subnet_mc", "value"] += gaps
    row = judge(claim, runs)
    upper_end = stats.ttest_1samp(gaps, 0).confidence_interval().high
    assert (row["verdict"], row["lead_ruled_out"]) == ("inconclusive", pytest.approx(upper_end))
    studies = np.random.default_rng(0).normal(
        10, gaps.std(ddof=1), (4000, int(row["runs_to_settle"]))
    )
    assert (stats.ttest_1samp(studies, 0, axis=1).pvalue < 0.05).mean() == pytest.approx(
        0.8, abs=0.03
    )
    worded = next(
        row for row in worded_tests(CATALOGUE, verdicts(CLAIMS, runs)) if row["claim"] == claim.name
    )
    assert f"more than {upper_end:.0f} in the claim's favour is ruled out" in worded["outlook"]


def test_it_says_when_the_seeds_that_would_settle_it_belong_to_another_comparison():
    claim = BY_NAME["subnetwork_entropy_is_best"]
    runs = made_up(claim, 3, noise=0, seeds=30).assign(value=-100.0)
    runs.loc[(runs.method == "laplace_subnet_mc") & (runs.utility == "entropy"), "value"] = 0
    close, clear = ((runs.method == "dropout") & (runs.utility == u) for u in ("renyi", "entropy"))
    runs.loc[close, "value"] = 0.1 + np.tile([-1, 0, 1], 10)
    runs.loc[clear, "value"] = 2 + np.tile([-1, 0, 1], 10)
    runs = runs[~clear | (runs.seed < 3)]
    [row] = worded_tests(CATALOGUE, verdicts([claim], runs))
    assert (row["verdict"], row["runs"]) == ("inconclusive", 30)
    needed = runs_to_settle(2, 1, len(claim.contrasts))
    assert f"Another comparison has fewer seeds, and about {needed:.0f} there" in row["outlook"]


def test_smoke_gets_no_verdict_and_laptop_says_what_it_is():
    claims = [BY_NAME["laplace_beats_max"], BY_NAME["laplace_leads_on_boston"]]
    assert set(verdicts(CLAIMS, made_up(claims[0], 3, scale="smoke")).verdict) == {"not run"}
    judged = worded_tests(
        CATALOGUE, verdicts(CLAIMS, pd.concat([made_up(claim, 3) for claim in claims]))
    )
    caveats = {row["claim"]: row["caveat"] for row in judged if row["verdict"] == "supported"}
    assert "isn't the thesis's" in caveats["laplace_beats_max"]
    assert caveats["laplace_leads_on_boston"] == ""


@pytest.mark.parametrize(
    ("name", "method", "offset", "expected"),
    [
        (
            "laplace_beats_max",
            "laplace_subnet_mc",
            30,
            "The average return is 30 higher for the thesis's favourite than for MAX (95% interval "
            "25 to 35).",
        ),
        (
            "laplace_beats_max",
            "laplace_subnet_mc",
            -1,
            "The average return is 1.00 lower for the thesis's favourite than for MAX (95% "
            "interval 5.97 lower to 3.97 higher).",
        ),
        (
            "rivals_are_overconfident_out_of_distribution",
            "ensemble",
            80,
            "The coverage of the ensemble is 80, which is 15 points below 95 (95% interval 10 to "
            "20).",
        ),
    ],
)
def test_a_comparison_reads_as_a_sentence(name, method, offset, expected):
    """Three runs that are 2 apart have a 95% interval of ± 4.97."""
    claim = BY_NAME[name]
    runs = made_up(claim, 0, noise=0, seeds=3).assign(value=0.0)
    runs.loc[runs.method == method, "value"] = offset + np.array([-2, 0, 2])
    [row] = worded_tests(CATALOGUE, verdicts([claim], runs))
    assert row["comparison"] == expected


def test_every_claim_has_its_place_in_one_section_of_the_report():
    for claim in CLAIMS:
        assert sum(claim.sides[0].problem in s.claims_on for s in CATALOGUE.sections) == 1


def test_a_verdict_on_rows_that_had_other_settings_says_so():
    claims = [BY_NAME["active_beats_model_free"], BY_NAME["laplace_beats_max"]]
    judged = pd.concat([verdicts([claim], made_up(claim, 3)) for claim in claims])
    rows = worded_tests(CATALOGUE, judged, {"half_cheetah": ["ensemble", "sac-running"]})
    assert [row["is_outdated"] for row in rows] == [True, False]


@pytest.mark.parametrize(
    ("run", "flags"), [("swa", [True, False]), ("width", [False, True]), ("sgld", [False, False])]
)
def test_a_verdict_on_the_slides_says_so_too(run, flags):
    claims = [BY_NAME["swa_generalises_better"], BY_NAME["larger_is_worse_calibrated"]]
    judged = pd.concat([verdicts([claim], made_up(claim, 3)) for claim in claims])
    assert [
        row["is_outdated"] for row in worded_tests(CATALOGUE, judged, {"survey": [run]})
    ] == flags
