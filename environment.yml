# conda env create --file environment.yml && conda activate lapex
# It installs the same lock file as ./run.
name: lapex
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement workflow/envs/lock.txt
      - --editable .[benchmark,dev]
