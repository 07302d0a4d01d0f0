"""Which edits change a job's digest. Each test edits a scratch copy of the package."""

import re
import shutil
from dataclasses import replace

import pytest
from helpers import ROOT

from lapex.pipeline import code_hash
from lapex.registry import METHODS
from lapex.workflow.catalogue import STUDIES, make_plan

FIT = str(ROOT / "workflow/scripts/own_table/cross_validate.py")


@pytest.fixture
def package(tmp_path, monkeypatch):
    copy = shutil.copytree(code_hash.PACKAGE, tmp_path / "src/lapex")
    skipped = {copy / path.relative_to(code_hash.PACKAGE) for path in code_hash.WITHOUT_EFFECT}
    monkeypatch.setattr(code_hash, "WITHOUT_EFFECT", skipped)
    monkeypatch.setattr(code_hash, "PACKAGE", copy)
    yield copy
    forget()


def forget():
    for function in (code_hash._read, code_hash.run_hash, code_hash.code_hash):
        function.cache_clear()


def digests(*entries):
    forget()
    return [code_hash.run_hash((FIT,), (entry,)) for entry in entries]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("estimators/averaging/swag.py", "\nclass ", "\nX = 1\nclass ", [False, True]),
        ("networks/mlp.py", "\nclass ", "\nX = 1\nclass ", [True, True]),
        ("networks/mlp.py", '"""', '# A comment.\n"""Other words. ', [False, False]),
        ("reporting/user_text.py", "_LATEX =", "X = _LATEX =", [False, False]),
        ("registry.py", '"SWAG", "#', '"Another label", "#', [False, False]),
        ("settings/estimator.py", "    rank:", "    new: int = 0\n    rank:", [False, False]),
        ("settings/estimator.py", "nll_beta: ", "nll_beta: int | ", [True, True]),
        ("settings/estimator.py", "needs a hidden layer", "wants a layer", [False, False]),
        ("settings/estimator.py", "rows // 64", "rows // 32", [True, True]),
    ],
)
def test_an_edit_reruns_the_methods_that_it_can_affect(package, file, old, new, changed):
    before = digests(METHODS["map"], METHODS["swag"])
    edit(package / file, old, new)
    after = digests(METHODS["map"], METHODS["swag"])
    assert [old != new for old, new in zip(before, after, strict=True)] == changed


def test_pointing_an_entry_at_another_class_of_the_same_file_reruns_it():
    entry = METHODS["laplace_full"]
    assert len(set(digests(entry, replace(entry, attribute="LastLayer")))) == 2


def test_a_new_label_redraws_the_figures(package):
    def of_figure():
        forget()
        return code_hash.code_hash("lapex.studies.regression.figures.figure_3_5")

    before = of_figure()
    edit(package / "registry.py", '"MAP"', '"Point estimate"')
    assert of_figure() != before


def test_an_edit_to_a_module_that_a_plug_in_imports_reruns_it(tmp_path):
    files = {
        "mine.py": "import numpy, neighbour, kit.part\ndef fit():\n    from tools import layers",
        "neighbour.py": "",
        "kit/__init__.py": "",
        "kit/part.py": "",
        "tools/__init__.py": "",
        "tools/layers.py": "from .sizes import WIDTH",
        "tools/sizes.py": "WIDTH = 1",
        "unused.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    entry = replace(METHODS["map"], module=str(tmp_path / "mine.py"))
    for name, text in files.items():
        before = digests(entry)
        (tmp_path / name).write_text(f"{text}\nEDITED = True")
        assert (digests(entry) != before) == (name != "unused.py"), name


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_each_stage_names_the_script_that_its_rule_runs(study):
    rules = (ROOT / f"workflow/rules/{study.name}.smk").read_text()
    declared = "".join(
        p.read_text() for p in (ROOT / "src/lapex/studies" / study.name).glob("*.py")
    )
    pairs = re.findall(r'params_of\((\w+)\).*?"\.\./scripts/(.*?)"', rules, re.S)
    pairs = [pair for pair in pairs if pair[1] != "survey/join_parts.py"]  # it computes nothing
    assert pairs
    for stage, script in pairs:
        assert re.search(rf'class {stage}\(.*?"(\w+/\w+\.py)"', declared, re.S)[1] == script


def test_a_score_follows_the_code_of_the_run_that_it_scores():
    plan = make_plan(ROOT, {"envs": "half_cheetah", "methods": "dropout"}, has_gpu=False)
    jobs = {file.kind: plan.job(file) for file in plan.files if file.utility in ("entropy", "")}
    sources = [jobs["task_transitions"].code(), jobs["exploration"].code()]
    assert jobs["task_error"].inputs_code() == sources
