# What readers see in place of this study's names. `lapex.report.names` explains the sections.

options:
  full: full curvature
  kronecker: Kronecker curvature
  diagonal: diagonal curvature

in_sentences:
  map: the plain network
  ensemble: the ensemble
  laplace_full: full Laplace
  laplace_last: last-layer Laplace
  laplace_subnet: subnetwork Laplace
  laplace_full_mc: sampled full Laplace
  laplace_last_mc: the sampled last layer
  laplace_subnet_mc: the sampled subnetwork
  simulated: the simulated data
  simulated_resampled: the simulated data
  boston_resampled: Boston

quantities:
  nll: NLL
  rmse: RMSE
  ause: AUSE
  coverage: coverage
