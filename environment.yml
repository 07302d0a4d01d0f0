# conda env create --file environment.yml && conda activate lapex
# The pins are in pyproject.toml, so this is the environment that ./run builds.
name: lapex
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --editable .[benchmark,dev]
