# The environment that Snakemake builds for the jobs, if it is called with `--sdm conda`.
# src/lapex/app/conda_environment.py adds the script that installs the lock file into it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
