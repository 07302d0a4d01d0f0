"""The report as a page, the report of an unfinished study, and the committed reference."""

import os
import re
import shutil

import pandas as pd
import pytest
from checkouts import SMOKE
from helpers import ROOT
from playwright.sync_api import sync_playwright

from lapex import records
from lapex.app.catalogue import CATALOGUE
from lapex.pipeline.catalogue import in_report
from lapex.pipeline.costs import RECORDED

FAULTS = """() => [
    ...[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => "image " + i.alt),
    ...[...document.links].map(link => link.getAttribute("href"))
        .filter(to => to[0] == "#" && !document.querySelector(to)),
    ...(document.documentElement.scrollWidth > 390 ? ["sideways scrolling"] : []),
    ...[...document.querySelectorAll("body *")]
        .filter(e => getComputedStyle(e).overflowX == "auto" && e.scrollWidth > e.clientWidth)
        .filter(e => e.firstElementChild?.tagName != "TABLE").map(e => "scrolls: " + e.outerHTML),
]"""
THESIS_ITEMS = [
    *(f"table_{number}" for number in ("3_1", "4_1", "4_2", "4_3", "4_4", "b_1")),
    *(f"figure_{number}" for number in ("3_4", "3_5", "3_6", "4_5", "4_6", "4_7", "4_8")),
]


@pytest.fixture
def page():
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        yield browser.new_page(viewport={"width": 1280, "height": 800})


@pytest.mark.parametrize("study", ["reference", "smoke"])
def test_the_page_shows_the_thesis_and_works_offline_on_a_phone(study, smoke, page):
    root = smoke.path if study == "smoke" else ROOT
    path, requests, errors = root / f"report/{study}/index.html", [], []
    page.on("request", lambda sent: sent.url.startswith("data:") or requests.append(sent.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(path.as_uri())
    for part in page.locator(".findings li, header img").all():
        assert part.evaluate("part => part.getBoundingClientRect().bottom") <= 2 * 800
    assert all(page.locator(f"#{stem}").is_visible() for stem in THESIS_ITEMS)
    assert not page.locator("#figure_s_4").is_visible()

    page.set_viewport_size({"width": 390, "height": 800})
    headings = page.locator("#table_4_3 thead").first.locator("th:visible").all_inner_texts()
    steps = [int(heading.replace(",", "")) for heading in headings[:-1]]
    assert steps == [max(steps), *sorted(set(steps))[:-1]]
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate(FAULTS) == errors == []
    shown = page.locator("img, figure .not-run").count()
    assert shown == len(in_report(CATALOGUE.figures, study)) + len(CATALOGUE.videos)

    # A user's report is one file, and the committed one has its figures beside it.
    figures = (ROOT / "figures/reference").as_uri()
    others = [url for url in requests if study == "smoke" or not url.startswith(figures)]
    assert others == [path.as_uri()]
    assert path.stat().st_size < (10_000_000 if study == "smoke" else 1_500_000)


def test_the_committed_pages_links_lead_somewhere():
    folder = ROOT / "report/reference"
    links = re.findall(r'href="(?!#|data:)([^"]+)"', (folder / "index.html").read_text())
    assert "../../README.md" in links
    assert [link for link in links if not (folder / link).exists()] == []


def test_smoke_runs_get_no_verdicts(smoke):
    claims = pd.read_csv(smoke.path / "results/smoke/tables/claims.csv")
    assert (
        ",".join(claims)
        == "claim,section,verdict,effect,low,high,runs,scale,lead_ruled_out,runs_to_settle,"
        "comparison,corrected_for"
    )
    assert set(claims.verdict) == {"not run"}
    page = (smoke.path / "report/smoke/index.html").read_text()
    assert 'class="findings"' not in page
    answers = re.findall(r'<div class="answer">(.*?)</div>', page, re.S)
    assert {answer.strip() for answer in answers} == {"<p>Smoke runs give no findings.</p>"}


@pytest.mark.slow
def test_report_so_far_works_while_a_run_holds_the_locks(smoke, fresh):
    for problem in ("boston", "ant_maze"):
        runs = f"results/smoke/runs/{problem}"
        shutil.copytree(smoke.path / runs, fresh.path / runs)
    (fresh.path / "workflow/scripts/survey/prepare_survey.py").write_text(
        "import sys, time; print('holding', file=sys.stderr); time.sleep(600)"
    )
    running = fresh.start("survey", *SMOKE, cores=1, start_new_session=True)
    try:
        assert any(line.startswith("holding") for line in running.stdout)
        refusal = fresh.lapex("survey", *SMOKE, fails=True)
        assert refusal.startswith("lapex: Another call is making") and refusal.count("\n") == 1
        fresh.snakemake("report_so_far", *SMOKE)
    finally:
        os.killpg(running.pid, 9)
        running.communicate()
    copied = len(list((fresh.path / "results/smoke/runs").rglob("*.npz")))
    assert f"snapshot: {copied} of its" in (fresh.path / "report/smoke/so_far.html").read_text()
    table = pd.read_csv(fresh.path / "results/smoke/so_far/table_3_1.csv")
    assert table.groupby("problem").runs.max().to_dict() == {"boston": 2, "simulated": 0}


@pytest.mark.slow
def test_reference_rebuilds_the_committed_tables_unchanged(fresh):
    tables = [f"results/reference/tables/{stem}.csv" for stem in (*CATALOGUE.tables, "claims")]
    (fresh.path / RECORDED).unlink()
    fresh.with_reference().snakemake(*tables, RECORDED)
    assert (fresh.path / RECORDED).read_text() == (ROOT / RECORDED).read_text()
    committed = (ROOT / "results/reference/tables").iterdir()
    assert fresh.tables("reference") == {path.name: path.read_text() for path in committed}


def test_a_narrowed_reference_leaves_the_readme_alone(fresh):
    jobs = fresh.with_reference().planned("reference", "--config", "methods=map,dropout")
    assert "write_report" in jobs and "write_results" not in jobs


def test_reference_runs_come_from_committed_code_and_stay_small():
    paths = list((ROOT / "results/reference/runs").rglob("*.npz"))
    assert 0 < sum(path.stat().st_size for path in paths) < 25_000_000
    for path in paths:
        header = records.read(path).header
        assert header["scale"] == path.parts[-5] != "smoke"
        assert re.fullmatch("[0-9a-f]{40}", header["commit"]) and not header["modified"]
