#!/usr/bin/env bash
# Snakemake runs this in the checkout's folder, after it has built lapex.yaml.
python -m pip install --requirement workflow/envs/lock.txt --editable ".[benchmark,dev]"
