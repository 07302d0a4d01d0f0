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
