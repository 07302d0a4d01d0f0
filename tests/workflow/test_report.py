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
        .filter(to => to[0] == "#" ? !document.querySelector(to) : !/^data:.*,./.test(to)),
    ...(document.documentElement.scrollWidth > 390 ? ["sideways scrolling"] : []),
    ...[...document.querySelectorAll("body *")]
        .filter(e => getComputedStyle(e).overflowX == "auto" && e.scrollWidth > e.clientWidth)
        .filter(e => e.firstElementChild?.tagName != "TABLE").map(e => "scrolls: " + e.outerHTML),
]"""


@pytest.mark.parametrize("study", ["reference", "smoke"])
def test_the_page_opens_short_and_works_offline_on_a_phone(study, smoke):
    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    root = smoke.path if study == "smoke" else ROOT
    path, events = root / f"report/{study}/index.html", []
    assert path.stat().st_size < 10_000_000
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.on("request", lambda sent: sent.url.startswith("data:") or events.append(sent.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollHeight") < 12_000
        for part in page.locator(".scale, .findings li, .opening img").all():
            assert part.evaluate("part => part.getBoundingClientRect().bottom") <= 800
        assert page.locator("table:visible").count() == 0
        page.set_viewport_size({"width": 390, "height": 800})
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate(FAULTS) == []
        shown = page.locator("img, section .not-run, figure .not-run").count()
        assert shown == len(in_report(CATALOGUE.figures, study)) + 3  # and three videos
    assert events == [path.as_uri()]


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


def test_reference_runs_come_from_committed_code_and_stay_small():
    paths = list((ROOT / "results/reference/runs").rglob("*.npz"))
    assert 0 < sum(path.stat().st_size for path in paths) < 25_000_000
    for path in paths:
        header = records.read(path).header
        assert header["scale"] == path.parts[-5] != "smoke"
        assert re.fullmatch("[0-9a-f]{40}", header["commit"]) and not header["modified"]
