"""The `lapex` command, which runs Snakemake on the packaged workflow in the current folder."""

import os
import re
import sys
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

HELP = """\
usage: lapex [TARGET] [KEY=VALUE ...] [Snakemake's options]

Results go to results/, figures/ and report/ in the current folder.

Your own problem
  compare        Which method suits a table?
                   lapex compare data=my.csv target=price
                   lapex compare data=my.xlsx target=a,b predict=new.csv methods=ensemble,dropout
  explore        Which explorer suits a Gymnasium environment?
                   lapex explore env=Pendulum-v1
                   lapex explore env=my_module:MyEnv-v0 steps=4000 plugins=mine.py

The thesis
  all            Every table and figure, and the report. It takes hours or days
                   lapex --cores all --resources gpu=1
                   lapex --cores all --config scale=smoke    (a check that takes minutes)
  table_3_1, table_4_1 … table_4_4, table_b_1, table_s_1, table_s_2, table_s_4, claims
  figure_3_1, figure_3_2, figure_3_4 … figure_3_6, figure_4_4 … figure_4_8,
  figure_b_1 … figure_b_3, figure_s_1 … figure_s_17, videos
                 One of them, and only the runs that it needs
                   lapex table_4_2 methods=ensemble,random seeds=0
  survey         Every method on one leaderboard, and the survey's experiments
  active_learning
                 Three ways to choose the rows to label, on six problems
  report_so_far  A report from the runs that have finished
  benchmark      Speed measurements. They need the `benchmark` extra
  check_gpu      Try every kind of GPU job for a few steps, and price the whole run on this card
  utility_sizes  How large each utility is beside SAC's entropy term, with the thesis's network
  reference, missing_reference, update_reference
                 Rebuild from the committed runs, or add to them, in a clone of the repository

Keys
  any target     scale=smoke|laptop|thesis  methods=  utilities=  seeds=  envs=  problems=  plugins=
  compare        data=  target=  task=regression|classification  name=  splits=
                 predict=  predict_sheet=
                 sheet=  header=  encoding=  decimal=point|comma  text=  drop=  keep=
  explore        env=  name=  steps=

Keys may also follow --config. All cores are used unless --cores says otherwise. --dry-run shows
the jobs and their cost, and `snakemake --help` lists the other options.
"""

TAKES_KEYS = re.compile(r"-C|--(config|res|.*resource.*|set-.*|group.*|batch)")
SETS_CORES = re.compile(r"--(cores|jobs|profile|executor)\b|-[a-z]*[cj](\d*|all)$")


def snakefile() -> Path:
    """The Snakefile inside the installed package, or the checkout's for an editable install."""
    package = Path(__file__).resolve().parent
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


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or {"-h", "--help"} & set(arguments):
        print(HELP, end="")
    elif arguments == ["--version"]:
        print(f"lapex {version('lapex')}")
    else:
        # -P keeps a user's file, such as random.py, from shadowing a standard module.
        command = [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(arguments)]
        os.execv(sys.executable, command)
