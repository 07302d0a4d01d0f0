"""What `lapex --help` prints, alone and after a target."""

GENERAL = """\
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
  table_3_1, table_4_1 … table_4_4, table_b_1, table_s_1 … table_s_13, claims
  figure_3_1, figure_3_2, figure_3_4 … figure_3_6, figure_4_4 … figure_4_8,
  figure_b_1 … figure_b_3, figure_s_1 … figure_s_23, videos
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

Keys of any target
  scale=smoke|laptop|thesis  methods=  utilities=  seeds=  envs=  problems=  plugins=

`lapex compare --help` and `lapex explore --help` list their own keys.
"""

COMPARE = """\
usage: lapex compare data=FILE target=COLUMN [KEY=VALUE ...]

Compares networks and simple baselines on a table, and says which to use.

The problem
  data=my.csv          Text, a workbook, Parquet or ARFF
  target=a,b           One column or several
  task=classification  For numeric class codes. A column of words is classes anyway
  log=a,b              Model these columns' logarithms. Results keep the columns' units
  drop=  keep=  text=  Columns to leave out, to use although they look useless, or to read as text

The splits, which are random by default
  groups=patient       Test on groups that weren't trained on
  time=date            Train on the past. time=row takes the file's order
  test=other.csv       Test on another file. test_sheet= picks its sheet
  splits=20            Their number, in place of 10. seeds=0,1,2 picks some of them

The methods
  methods=ensemble,map Any of lapex.methods(). plugins=mine.py adds your own
  baselines=linear     Some of constant, linear, gaussian_process and boosting, or none

The output
  predict=new.csv      Rows to predict for. predict_sheet= picks its sheet
  name=my              The folder in results/, figures/ and report/

Reading the file
  sheet=  header=  footer=  encoding=  decimal=point|comma
"""

EXPLORE = """\
usage: lapex explore env=ID [KEY=VALUE ...]

Compares explorers with random actions in a Gymnasium environment, and saves what they learn.

  env=Pendulum-v1      An ID, or my_module:MyEnv-v0. States and actions must be continuous
  'env_kwargs={g: 5}'  Arguments for gymnasium.make
  steps=4000           Real steps in each run, in place of 2,000
  seeds=0,1,2          The seeds themselves. A verdict needs three
  methods=ensemble     The models of the dynamics
  utilities=entropy    What the explorers seek
  plugins=mine.py      Your own methods and utilities
  name=my              The folder in results/, figures/ and report/
"""

OPTIONS = """
All cores are used unless --cores says otherwise. --dry-run shows the jobs and their cost, and
--verbose shows Snakemake's own output. `snakemake --help` lists the other options.
"""

BY_TARGET = {"compare": COMPARE, "explore": EXPLORE}
