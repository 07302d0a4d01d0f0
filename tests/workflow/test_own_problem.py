"""`compare`, `explore`, plug-ins and the installed command, as a user calls them."""

import os
import re
import subprocess
import sys
import sysconfig

import numpy as np
import pandas as pd
import pytest
from checkouts import SMOKE
from helpers import ROOT
from scipy import stats

import lapex

NASTY = "=<img src=x> $a_{b} \\input | `touch pwned` #1"
MODULE = """
import gymnasium
gymnasium.register("Swing-v0", "gymnasium.envs.classic_control:PendulumEnv", max_episode_steps=70)
"""


def table(rows=80):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=rows), "kind": random.choice(["a", "b"], rows)})
    return frame.assign(**{"007": frame.x**2, NASTY: 100 * frame.x + random.normal(size=rows)})


def write_plugin(folder):
    """The example in the docs."""
    page = (ROOT / "docs/your-problem.md").read_text()
    (folder / "mine.py").write_text(re.search(r"```py\n(# mine\.py.*?)```", page, re.S)[1])


def test_compare_with_two_targets_new_rows_and_a_plugin(fresh):
    name = "my {1} $(touch pwned).csv"
    table().to_csv(fresh.path / name, index=False, sep=";", decimal=",")
    (fresh.path / "new.csv").write_text("KIND,x\na,0.5\nz,\n")
    write_plugin(fresh.path)
    call = "compare", *SMOKE, f"data={name}", f"target=007,{NASTY}", "name=my", "predict=new.csv"
    call += "plugins=mine.py", "methods=laplace_last,nearest"
    said = fresh.lapex(*call)
    assert len(said.splitlines()) < 40 and "rule " not in said and "Linear model" in said
    assert said.endswith("The report is report/my/index.html.\n")
    (fresh.path / "results/my/models/old.npz").touch()
    again = fresh.lapex(*call)
    assert "Everything is up to date" in again and "Linear model" in again
    assert "Files left from other data or settings: 1." in again

    results = fresh.path / "results/my"
    rows = pd.read_csv(results / "predictions/held_out.csv", dtype={"target": str})
    assert set(rows.target) == {"007", f"'{NASTY}"}
    rows = rows[(rows.method == "nearest") & (rows.target == "007")]
    np.testing.assert_allclose(rows.observed, table()["007"][rows.row - 2])
    spread = np.sqrt(rows.aleatoric + rows.epistemic)
    nll = pd.Series(-stats.norm(rows["mean"], spread).logpdf(rows.observed), rows.split)
    scores = pd.read_csv(results / "tables/compare.csv", dtype={"problem": str})
    scores = scores[(scores.method == "nearest") & (scores.problem == "007")].set_index("metric")
    assert scores.value["nll_gap"] == pytest.approx(nll["gap in x"].mean())
    assert scores.value["nll"] == pytest.approx(nll.drop("gap in x").mean())
    assert {"rmse", "crps", "coverage", "ause", "fit_seconds"} < set(scores.index)

    new = pd.read_csv(results / "predictions/new/new.csv").query("method == 'laplace_last'")
    model = lapex.load(results / "models/laplace_last.npz")
    expected = model.predict(pd.DataFrame({"x": [0.5], "kind": ["a"]})).mean[0]
    assert new["mean"][:2].tolist() == pytest.approx(expected, rel=1e-4)
    assert set(pd.read_csv(results / "predictions/new/new.csv").verdict) > {"best"}
    assert new.note.iloc[-1] == "'x' is missing. 'kind' has a new value."

    page = (fresh.path / "report/my/index.html").read_text()
    assert "&lt;img src=x&gt;" in page and "<img src=x" not in page
    latex = (results / "tables/compare.tex").read_text()
    assert r"\$a\_\{b\} \textbackslash{}input" in latex and r"\input" not in latex
    assert not (fresh.path / "pwned").exists()


def test_compare_on_a_class_column(fresh):
    frame = table()[["x"]].assign(side=lambda f: np.where(f.x > 0, "=right", "left"))
    frame.to_csv(fresh.path / "sides.csv", index=False)
    (fresh.path / "new.csv").write_text("x\n0.5\n")
    call = "compare", *SMOKE, "data=sides.csv", "target=side", "predict=new.csv", "methods=hmc,ddu"
    said = fresh.snakemake(*call)
    assert "HMC on side hasn't mixed" in said and "On all the rows, hmc hasn't mixed" in said
    assert "ddu does only classification" in fresh.snakemake(*call, "target=x", fails=True)

    results = fresh.path / "results/sides"
    rows = pd.read_csv(results / "predictions/held_out.csv")
    rows = rows[(rows.method == "ddu") & rows.split.str.startswith("random")]
    is_left = frame.side[rows.row - 2].to_numpy() == "left"
    assert ((rows.observed == "left") == is_left).all()
    scores = pd.read_csv(results / "tables/compare.csv").set_index(["method", "metric"]).value
    expected = -np.log(np.where(is_left, rows["p(left)"], rows["p(=right)"])).mean()
    assert scores["ddu", "nll"] == pytest.approx(expected)
    new = pd.read_csv(results / "predictions/new/new.csv").set_index("method")
    p = lapex.load(results / "models/ddu.npz").predict(pd.DataFrame({"x": [0.5]}))
    assert p.classes.tolist() == ["=right", "left"]
    assert new["p(left)"]["ddu"] == pytest.approx(p.probabilities[0, 1], rel=1e-4)
    assert "by how sure it is" in (fresh.path / "report/sides/index.html").read_text()


def test_explore_a_users_module_with_a_plugin(fresh):
    (fresh.path / "swing.py").write_text(MODULE)
    write_plugin(fresh.path)
    call = "explore", *SMOKE, "env=swing:Swing-v0", "plugins=mine.py"
    call += "methods=nearest", "utilities=widest"
    said = fresh.lapex(*call)
    assert said.index("There will be no verdict") < said.index("Model error")
    scores = pd.read_csv(fresh.path / "results/Swing-v0/tables/explore.csv")
    final = scores[scores.metric.str.endswith("_final")]
    assert sorted(final.method) == ["nearest", "nearest", "random", "random"]
    assert (final.value > 0).all() and (fresh.path / "report/Swing-v0/index.html").exists()
    with (fresh.path / "mine.py").open("a") as file:
        file.write("EDITED = True\n")
    (rerun,) = fresh.planned(*call)["explore_own_environment"]
    assert "nearest-widest" in rerun


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare"], "compare needs a table and a column"),
        (["compar"], "Unknown target 'compar'. Did you mean 'compare'?"),
        (["compare", "--config", "data=bad.csv", "target=y"], "bad.csv: row 3, column 'y': 'oops'"),
        (["explore", "--config", "env=CartPol-v1"], "Gymnasium can't make 'CartPol-v1'"),
        (["--config", "plugins=bad.py"], "bad.py, line 2: ZeroDivisionError"),
    ],
)
def test_a_mistake_gets_one_message_and_no_job(fresh, arguments, message):
    (fresh.path / "bad.csv").write_text("x,y\n1,2\n3,oops\n5,6\n")
    (fresh.path / "bad.py").write_text("\n1 / 0\n")
    output = fresh.snakemake(*arguments, fails=True)
    assert message in output and "Traceback" not in output and not (fresh.path / "report").exists()


@pytest.mark.slow
def test_the_wheel_works_in_an_empty_folder(tmp_path):
    """Only lapex is installed anew. Its dependencies are this environment's."""
    prefix, work = tmp_path / "venv", tmp_path / "work"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    install = ["--python", prefix / "bin/python", "install", "--quiet", "--no-deps", ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    work.mkdir()
    table().to_csv(work / "my.csv", index=False)

    def call(*arguments):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        options = {"cwd": work, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run([prefix / "bin/lapex", *arguments], **options)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout + done.stderr

    assert "lapex compare data=" in call("--help")
    assert str(packages) in call(
        "compare", "data=my.csv", "target=007", "scale=smoke", "methods=map", "--verbose"
    )
    assert (
        "<code>lapex compare data=my.csv target=007" in (work / "report/my/index.html").read_text()
    )
    call("table_4_1", "--cores", "all", *SMOKE)
    assert (work / "results/smoke/tables/table_4_1.tex").exists()
