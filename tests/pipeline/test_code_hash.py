"""Which edits change a job's digest. The tests edit a scratch copy of the package."""

import shutil
from contextlib import contextmanager
from dataclasses import replace
from importlib import metadata

import pytest
from helpers import ROOT

from lapex.app.catalogue import make_plan
from lapex.pipeline import code_hash
from lapex.support.registry import METHODS

FIT = str(ROOT / "workflow/scripts/own_table/cross_validate.py")
NEW_LINE = "\nclass ", "\nX = 1\nclass "


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        copy = shutil.copytree(code_hash.PACKAGE, tmp_path_factory.mktemp("src") / "lapex")
        patch.setattr(code_hash, "PACKAGE", copy)
        forget()
        yield copy
    forget()


def forget():
    code_hash._file_in_package.cache_clear()
    code_hash._read.cache_clear()


def code_of(entry):
    return code_hash.computing_code.__wrapped__((FIT,), (entry,))


def digests(*entries):
    forget()
    return [code_of(entry).digest for entry in entries]


@contextmanager
def edited(path, old, new):
    before = path.read_text()
    assert old in before
    path.write_text(before.replace(old, new, 1))
    yield
    path.write_text(before)


@pytest.fixture(scope="module")
def unedited(package):
    return digests(METHODS["map"], METHODS["swag"])


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("estimators/averaging/swag.py", *NEW_LINE, [False, True]),
        ("networks/mlp.py", *NEW_LINE, [True, True]),
        ("networks/mlp.py", '"""', '# A comment.\n"""Other words. ', [False, False]),
        ("pipeline/job.py", "seeds=snakemake.params.seeds", "seeds=[7]", [True, True]),
        ("report/user_text.py", "_LATEX =", "X = _LATEX =", [False, False]),
        ("support/registry.py", '"SWAG", "#', '"Another label", "#', [False, False]),
        ("support/registry.py", "self.plugin or getattr", "getattr", [True, True]),
        ("networks/settings.py", "nll_beta: ", "nll_beta: int | ", [True, True]),
        ("estimators/settings.py", "needs a hidden layer", "wants a layer", [False, False]),
    ],
)
def test_an_edit_reruns_the_methods_that_it_can_affect(package, unedited, file, old, new, changed):
    with edited(package / file, old, new):
        after = digests(METHODS["map"], METHODS["swag"])
    assert [old != new for old, new in zip(unedited, after, strict=True)] == changed


def test_pointing_an_entry_at_another_class_of_the_same_file_reruns_it():
    entry = METHODS["laplace_full"]
    assert len(set(digests(entry, replace(entry, attribute="LastLayer")))) == 2


def test_a_new_label_redraws_the_figures(package):
    def of_figure():
        forget()
        return code_hash.reporting_digest.__wrapped__("lapex.studies.regression.figures.figure_3_5")

    before = of_figure()
    with edited(package / "support/registry.py", '"MAP"', '"Point estimate"'):
        assert of_figure() != before


def test_a_plug_in_follows_a_method_that_it_calls_by_name_and_its_own_libraries(package, tmp_path):
    (tmp_path / "mine.py").write_text("import lapex, tabulate\nlapex.fit('sw' + 'ag', x, y)")
    entry = replace(METHODS["map"], module=str(tmp_path / "mine.py"), plugin=object)
    before = digests(entry)
    with edited(package / "estimators/averaging/swag.py", *NEW_LINE):
        assert digests(entry) != before
    assert code_of(entry).libraries["tabulate"] == metadata.version("tabulate")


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

    def digest():
        forget()
        return code_hash.computing_code.__wrapped__((str(tmp_path / "mine.py"),), ()).digest

    for name, text in files.items():
        before = digest()
        (tmp_path / name).write_text(f"{text}\nEDITED = True")
        assert (digest() != before) == (name != "unused.py"), name


def test_a_score_follows_the_code_of_the_run_that_it_scores():
    plan = make_plan(ROOT, {"envs": "half_cheetah", "methods": "dropout"}, has_gpu=False)
    jobs = {file.kind: plan.job(file) for file in plan.files if file.option in ("entropy", "")}
    sources = [jobs["task_transitions"].code(), jobs["exploration"].code()]
    assert jobs["task_error"].inputs_code() == sources
