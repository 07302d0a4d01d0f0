"""The `lapex` command, which runs Snakemake on the packaged workflow in the current folder."""

import argparse
import os
import re
import shlex
import sys
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

from lapex.app import folders
from lapex.pipeline.console_mode import BRIEF
from lapex.pipeline.yaml_files import read_yaml
from lapex.support.errors import LapexError

TAKES_KEYS = re.compile(r"-C|--(config|res|.*resource.*|set-.*|group.*|batch)")
SETS_CORES = re.compile(r"--(cores|jobs|profile|executor)\b|-[a-z]*[cj](\d*|all)$")
ONLY_RUNS = re.compile(
    r"-[cj](\d*|all)|-[CFfkR]|--(cores|jobs|config|resources|keep-going|force|rerun-).*"
)
"""Any other option may ask Snakemake to say something, so its output is then left as it is."""


def snakefile() -> Path:
    """The Snakefile inside the installed package, or the checkout's for an editable install."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "dag/Snakefile"
    return packaged if packaged.exists() else package.parents[1] / "Snakefile"


def snakemake_arguments(arguments: list[str]) -> list[str]:
    keys: list[str] = []
    rest: list[str] = []
    for word in arguments:
        option = next((other for other in reversed(rest) if other.startswith("-")), "")
        is_key = re.match(r"\w+=", word) and not TAKES_KEYS.fullmatch(option)
        (keys if is_key else rest).append(word)
    targets = list(takewhile(lambda word: not word.startswith("-"), rest))
    options = rest[len(targets) :]
    if keys:  # a second --config would replace the first
        if "--config" not in options:
            options.append("--config")
        place = options.index("--config") + 1
        options[place:place] = keys
    cores = [] if any(map(SETS_CORES.match, options)) else ["--cores", "all"]
    return [*targets, "--snakefile", str(snakefile()), *cores, *options]


def profile_as_options() -> list[str]:
    """The default profile's settings, since Snakemake prints a line when it reads a profile."""
    profile, nearer = snakefile().parent / "profiles/default", Path("profiles/default")
    if nearer.exists() and not nearer.samefile(profile):
        return []  # Snakemake prefers the user's own
    settings = read_yaml(profile / "config.yaml").items()
    options = [f"--{key}" if value is True else f"--{key}={value}" for key, value in settings]
    return ["--workflow-profile=none", *options]


def check_form(arguments: list[str]) -> None:
    """Refuse a key that is written as an option, such as `--data my.csv`."""
    if not any(word.startswith("--") and not ONLY_RUNS.fullmatch(word) for word in arguments):
        return
    from lapex.app.help_texts import key_names  # loading the studies takes half a second

    for word, following in zip(arguments, [*arguments[1:], ""], strict=True):
        option, _, value = word.partition("=")
        key, value = option.removeprefix("--").replace("-", "_"), value or following
        is_snakemakes = key == "groups" and "=" in value
        if option.startswith("--") and key in key_names() and not is_snakemakes:
            example = value if value and not value.startswith("-") else "VALUE"
            raise LapexError(f"{option} isn't an option. Write {shlex.quote(f'{key}={example}')}")


def check_config_files(arguments: list[str]) -> None:
    """Snakemake opens these before the Snakefile runs, and would end in a traceback."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[])
    for path in parser.parse_known_args(arguments)[0].configfile:
        read_yaml(path)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or {"-h", "--help"} & set(arguments):
        from lapex.app.help_texts import for_arguments

        print(for_arguments(arguments))
        return
    if arguments == ["--version"]:
        print(f"lapex {version('lapex')}")
        return
    try:
        check_form(arguments)
        folders.check_writable()
        check_config_files(snakemake_arguments(arguments))
    except LapexError as error:
        sys.exit(f"lapex: {error}")
    if "--verbose" in arguments:
        arguments.remove("--verbose")  # Snakemake would add its debugging output
    elif all(ONLY_RUNS.fullmatch(word) for word in arguments if word.startswith("-")):
        os.environ[BRIEF] = "1"
        arguments += ["--logger=lapex", *profile_as_options()]
    # -P keeps a user's file, such as random.py, from shadowing a standard module.
    command = [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(arguments)]
    os.execv(sys.executable, command)
