# The environment that Snakemake builds for the jobs, if it is called with `--sdm conda`.
# lapex.post-deploy.sh then installs the lock file into it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
