# What readers see in place of this study's names. `lapex.report.names` explains the sections.

quantities:
  ensemble_passes: cost
