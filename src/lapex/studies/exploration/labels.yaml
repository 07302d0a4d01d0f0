# What readers see in place of this study's names. `lapex.report.names` explains the sections.

labels:
  task_planner: Planner with the true simulator
  thesis_settings: MountainCar at the thesis's settings
  favourite_minus_max: The thesis's favourite minus MAX
  renyi_minus_entropy: Rényi minus entropy, over four models
  max_minus_reactive: MAX minus its reactive form
  max_minus_prediction_error: MAX minus reactive prediction error
  active_minus_random: The active explorers minus random actions
  active_minus_correlated: The active explorers minus correlated noise
  active_minus_sac: The active explorers minus SAC's buffers
  active_minus_own_sac: The active explorers minus SAC's own policies
  planner_minus_max: Our planner minus MAX
  planner_minus_correlated: Our planner minus correlated noise
  over_runs: Over runs
  over_explorers: Over explorers
  over_model_runs: Over the runs of the explorers that have a model
  all_explorers: The mean of the explorers

problems:
  ablation_start: The start
  ablation_random_subnetwork: A subnetwork of random weights
  ablation_large_subnetwork: A larger subnetwork
  ablation_large_random_subnetwork: A larger subnetwork of random weights
  ablation_fresh_networks: Fresh networks, with MAX's initialisation
  ablation_more_members: More members, with no widening
  ablation_frequent_rebuilds: More frequent rebuilds
  ablation_raw_rewards: Raw rewards, with the thesis's entropy weight
  ablation_current_state: Rollouts from the current state only

in_sentences:
  renyi: the Rényi utility
  entropy: entropy
  trajectory_variance: trajectory variance
  ensemble-renyi: MAX
  ensemble-renyi_reactive: MAX's reactive form
  ensemble-prediction_error_reactive: the reactive explorer that seeks prediction error
  laplace_subnet_mc-entropy: the thesis's favourite
  laplace_subnet-entropy: the linearised subnetwork with entropy
  laplace_last-information_planned: our planner
  random: random actions
  correlated: correlated noise
  sac: model-free SAC
  all_explorers: the explorers' mean
  ablation_start: no change
  ablation_random_subnetwork: a subnetwork of randomly chosen weights
  ablation_large_subnetwork: a larger subnetwork
  ablation_large_random_subnetwork: a larger subnetwork of randomly chosen weights
  ablation_fresh_networks: fresh networks at each rebuild
  ablation_more_members: more members
  ablation_frequent_rebuilds: more frequent rebuilds
  ablation_raw_rewards: rewards that aren't standardised
  ablation_current_state: rollouts from the current state only

quantities:
  average: average return
  average_ause: AUSE
