import sys

import pytest
from helpers import ROOT

from lapex.app import command as cli
from lapex.app.catalogue import CATALOGUE
from lapex.estimators.settings import EstimatorSettings
from lapex.pipeline.console_mode import BRIEF
from lapex.support.errors import suggest
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles


@pytest.fixture
def lapex(monkeypatch):
    """Returns the arguments that Snakemake gets, and whether the output is to be brief."""

    def call(*arguments):
        started = []
        monkeypatch.setattr(sys, "argv", ["lapex", *arguments])
        monkeypatch.setattr(cli.os, "environ", {})
        monkeypatch.setattr(cli.os, "execv", lambda _, command: started.extend(command[4:]))
        cli.main()
        return started, BRIEF in cli.os.environ

    return call


def test_the_command_passes_bare_keys_as_config():
    snakefile = ["--snakefile", str(ROOT / "Snakefile")]
    found = cli.snakemake_arguments(["compare", "data=a b", "--config", "target=y"])
    assert found == ["compare", *snakefile, "--cores", "all", "--config", "data=a b", "target=y"]
    found = cli.snakemake_arguments(["--resources", "gpu=1", "-c2", "seeds=0"])
    assert found == [*snakefile, "--resources", "gpu=1", "-c2", "--config", "seeds=0"]
    assert cli.snakemake_arguments(["-c2", "table_3_1"]) == [*snakefile, "-c2", "table_3_1"]


def test_the_output_is_brief_unless_an_option_asks_for_more(lapex):
    arguments, is_brief = lapex("compare", "data=a", "--cores", "1")
    assert is_brief and {"--keep-going", "--scheduler=greedy"} < set(arguments)
    arguments, is_brief = lapex("compare", "data=a", "--verbose")
    assert not is_brief and "--verbose" not in arguments
    assert not lapex("compare", "-n")[1] and not lapex("--list-rules")[1]


@pytest.mark.parametrize(
    ("words", "form"),
    [
        (["--data", "my file.csv"], "'data=my file.csv'"),
        (["--target=price"], "target=price"),
        (["--predict-sheet"], "predict_sheet=VALUE"),
        (["--groups", "site"], "groups=site"),
    ],
)
def test_a_key_written_as_an_option_gets_its_right_form(lapex, words, form):
    with pytest.raises(SystemExit, match=f"isn't an option. Write {form}$"):
        lapex("compare", *words)


def test_a_faulty_config_file_gets_one_line(lapex, tmp_path):
    (path := tmp_path / "mine.yaml").write_text("scale: smoke\n", encoding="utf-16")
    with pytest.raises(SystemExit, match=r"mine\.yaml has another encoding than UTF-8"):
        lapex("compare", "--configfile", str(path), "data=a")


def test_snakemakes_own_option_for_groups_passes(lapex):
    assert "cross_validate=one" in lapex("--groups", "cross_validate=one")[0]


@pytest.mark.parametrize("target", CATALOGUE.user_targets)
def test_a_targets_help_has_all_its_keys_and_nothing_of_the_thesis(lapex, capsys, target):
    lapex(target.name, "--help")
    text = capsys.readouterr().out
    assert (
        text.startswith(f"usage: lapex {target.name} {target.keys[0]}=") and "table_3_1" not in text
    )
    assert [key for key in target.keys if f"{key}=" not in text] == []


def test_only_a_close_name_is_suggested():
    assert suggest("device", EstimatorSettings.model_fields) == ""
    assert suggest("PRIZE", ["Price", "size"]) == "Did you mean 'Price'?"


def test_compare_takes_every_option_of_the_table_reader():
    compare = next(target for target in CATALOGUE.user_targets if target.name == "compare")
    assert {*TableOptions.model_fields, *Roles.model_fields} <= set(compare.keys)


def test_a_read_only_folder_gets_one_line(lapex, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "figures").mkdir()
    monkeypatch.setattr(
        "os.access", lambda path, mode: path.name != "figures"
    )  # root ignores modes
    with pytest.raises(SystemExit, match=r"^lapex: \S+figures is read-only.*write to\.$"):
        lapex("table_3_1")
