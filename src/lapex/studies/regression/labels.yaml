# What readers see in place of this study's names. `lapex.report.names` explains the sections.

options:
  full: full curvature
  kronecker: Kronecker curvature
  diagonal: diagonal curvature
