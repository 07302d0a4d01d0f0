# ./run snakemake --profile profiles/slurm
# Each rule asks for its own time, memory and GPU. Add your site's slurm_partition and
# slurm_account with --default-resources, or in a copy of this folder.
executor: slurm
jobs: 100
cores: 1024 # in all; with `jobs`, the cluster decides how many run at once
local-cores: 2 # for tables and figures, on the login node
set-threads:
  measure_speed: 2 # elsewhere it takes every core
latency-wait: 60
config:
  - scale=thesis
# The GPUs are the cluster's, not the login node's. This line tells the Snakefile so, and unlike
# `config` it survives a --config on the command line.
set-resource-scopes:
  - gpu=global
