# A check of the workflow. It touches every environment, model and utility, and learns nothing.

regression:
  problems: [simulated, boston]
  seeds: [0, 1]
  estimator: {hidden: [8, 8], epochs: 20, members: 3, subnet_size: 30, backend: lapex}
  changes:
    dropout: {epochs: 20}

all_environments:
  seeds: [0]
  exploration:
    warmup_steps: 40
    rebuild_every: 100
    snapshot_every: 50
    model: &model {hidden: [16, 16], epochs: 3, members: 3, subnet_size: 30, evidence_steps: 10}
    policy: &policy
      episodes: 3
      warmup_episodes: 1
      horizon: 5
      actors: 8
      real_updates: 3
      hidden: [16, 16]
      batch_size: 32
    planner: &search {horizon: 3, samples: 8, elites: 3, kept: 1}
  task_transitions: {<<: *search, episodes: 1}
  task_error: {model: *model}
  evaluation: {policies: 1, model: *model, policy: *policy}
  calibration: {transitions: task_planner, episodes: 2}

environments:
  mountain_car:
    explorers: [laplace_last_mc-renyi, laplace_subnet-entropy]
    checkpoints: [500]
    evaluate_together: true
    exploration: {steps: 500, snapshot_every: 250}
  ant_maze:
    explorers: [laplace_subnet_mc-renyi, dropout-variance, random, correlated]
    checkpoints: [128, 256]
    exploration: {steps: 256}
  half_cheetah:
    explorers:
      - laplace_subnet_mc-entropy
      - ensemble-trajectory_variance
      - ensemble-renyi_reactive
      - ensemble-prediction_error_reactive
      - laplace_last-information_planned
      - sac-running
    checkpoints: [100]
    trials: {buffer: laplace_subnet_mc-entropy, methods: [laplace_subnet]}
    retests: {explorers: [ensemble-renyi], repeats: 2}
    exploration: {steps: 100}

ablation:
  start:
    seeds: [100]
    exploration: {steps: 64, warmup_steps: 40, model: *model, policy: *policy}

thesis_settings:
  seeds: [0]
  exploration: {steps: 120, model: *model, policy: *policy}

survey:
  seeds: [0]
  entries: [hmc, swag, ddu, laplace_full-bridge, constant, temperature_scaling]
  digit_rows: 200
  factors: [1, 5]
  further_factors: 0
  estimator: {epochs: 5, members: 2, samples: 4, snapshots: 4}
  changes: {hmc: &short {iterations: 8, leapfrog_steps: 2, samples: 8}, digits/hmc: *short}

active_learning:
  seeds: [0, 1]
  problems: [friedman_1, boston, hopper]
  simulated_rows: 40
  schedule: {starting_rows: 8, batch_rows: 4, rounds: 2}
  estimator: {hidden: [8], max_steps: 10, members: 3}

compare:
  baselines: [linear]
  splits: 3
  gap_splits: 1
  estimator: {hidden: [8, 8], epochs: 20, max_steps: 100, members: 3, subnet_size: 30}
  yardstick: {methods: [laplace_full], splits: 2}

explore:
  seeds: [0]
  checkpoints: 2
  exploration: {steps: 200, model: *model, policy: *policy, planner: *search}
  evaluator: *model
  control: {<<: *search, episodes: 1}

compute:
  compile: false

benchmark:
  repeats: 1
  width: 16
  members: 2
  subnet_size: 20
  rows: 8
  training_steps: 5
  scaling_rows: [100, 1000]
  table_rows: 100
  policy_scale: smoke
  resnet_weights: null
  images: 1
  image_size: 8
  pool_rows: 100
  large_head: [40, 32, 50]
  language_model: null
  selecting_methods: [laplace_last]
