# What readers see in place of this study's names. `lapex.report.names` explains the sections.

labels:
  active_learning: Active learning
  all_problems: All problems
  friedman_1: Friedman 1
  friedman_3: Friedman 3
  diabetes: Diabetes
  hopper: Hopper
  random_picks: random picks
  top_variances: top variances
