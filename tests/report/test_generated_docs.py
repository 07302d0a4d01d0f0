"""The README's findings and the page of results are those of the committed runs."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from lapex.app.catalogue import CATALOGUE
from lapex.report import claims_table, markdown_pages
from lapex.support.errors import LapexError

README = (ROOT / "README.md").read_text()
REMEDY = "Run `./run snakemake reference --cores all --forcerun write_results`."


def test_the_readmes_findings_are_current(reference_scores):
    assert markdown_pages.with_findings(README, CATALOGUE, reference_scores) == README, REMEDY


def test_the_page_of_results_is_current(reference_scores):
    judged = claims_table.read(ROOT / "results/reference/tables/claims.csv")
    written = markdown_pages.results_page(CATALOGUE, reference_scores, judged)
    assert written == (ROOT / "docs/results.md").read_text(), REMEDY
    assert all(claim.statement in written for claim in claims_table.all_claims(CATALOGUE))


def test_only_the_marked_part_of_the_readme_is_written(reference_scores):
    text = f"Before\n{markdown_pages.START}\nstale\n{markdown_pages.END}\nAfter"
    written = markdown_pages.with_findings(text, CATALOGUE, reference_scores)
    assert written.startswith("Before\n") and written.endswith("\nAfter") and "stale" not in written
    with pytest.raises(LapexError, match="no place for the findings"):
        markdown_pages.with_findings(markdown_pages.START, CATALOGUE, reference_scores)


def test_the_readme_stays_short():
    assert len(README.split()) < 900


def test_the_readmes_example_gives_error_bars_that_hold(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    houses = pd.DataFrame({"area": random.uniform(40, 200, 500)})
    houses["town"] = random.choice(["Jaca", "Teruel"], 500)
    houses["price"] = 2 * houses.area + 50 * (houses.town == "Jaca") + random.normal(0, 20, 500)
    houses.loc[3, "area"] = np.nan
    monkeypatch.chdir(tmp_path)
    houses[:200].to_csv("houses.csv", index=False)
    houses[200:].drop(columns="price").to_csv("new_houses.csv", index=False)

    exec(re.search(r"```py\n(.*?)```", README, re.S)[1], {})
    written = pd.read_csv("intervals.csv").set_axis(houses.index[200:])
    assert houses.price[200:].between(written.low, written.high).mean() > 0.9
    assert np.median(written.high - written.low) == pytest.approx(2 * 1.96 * 20, rel=0.25)
