# What readers see in place of this study's names. `lapex.report.names` explains the sections.

labels:
  temperature_scaling: Temperature scaling
  survey: The survey
  digits: Digits
  moons: Two moons
  tta: test-time noise
  glm: sampled logits
  probit: uncentred probit

options:
  mlp: MLP
  cnn: CNN
  mixer: MLP-Mixer
  transformer: Vision transformer
  small: small
  medium: medium
  large: large
  within_runs: Within a run
  across_runs: Across runs
  line: Straight line
  chain: Polygonal chain
  bezier: Bézier curve
  softmax_entropy: Softmax entropy
  feature_density: Feature density
  auto_mpg: Auto MPG
  constant_variance: One constant variance

colours:
  temperature_scaling: "#997755"

numbers:
  survey: table_s_3

in_sentences:
  gaussian_process: a Gaussian process
  mean_field_vi: mean-field VI
  rank1_bnn: the rank-1 BNN
  fge: the fast geometric ensemble
  dropout_ensemble: the dropout ensemble
  within_runs: checkpoints of one run
  across_runs: checkpoints of separate runs
  chain: the polygonal chain
  bezier: the Bézier curve
  softmax_entropy: the softmax entropy
  feature_density: the features' density
  mixer-small: the small Mixer
  mixer-large: the large Mixer
  transformer-small: the small transformer
  transformer-large: the large transformer

quantities:
  accuracy: accuracy
  auroc: AUROC
  disagreement: disagreement
  ece: calibration error
