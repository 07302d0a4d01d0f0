# Every setting, at the thesis's values. laptop.yaml and smoke.yaml only override.
# docs/configuration.md explains the estimator settings, and docs/methods.md gives the sources.

regression: # chapter 3
  problems: [simulated, boston, simulated_resampled, boston_resampled]
  methods: [map, ensemble, dropout, laplace_full, laplace_last, laplace_subnet]
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  estimator:
    hidden: [25, 25]
    activation: tanh
    log_variance_range: null
    standardise_inputs: true
    standardise_targets: false
    precision: float32
    mixed_precision: false
    epochs: 500
    max_steps: null
    batch_size: 150
    learning_rate: 0.01
    anneal: false
    prior_precision: 0.2
    prior_counted: per_batch
    nll_beta: 0
    gradient_clip: null
    warm_start: false
    validation_folds: null
    members: 10
    dropout_rate: 0.25
    dropout_layer: last
    subnet_size: 200
    subnet_selection: magnitude
    curvature: full
    curvature_weighted: false
    noise_per_output: false
    evidence_steps: 20
    backend: laplace_torch
  changes: # where the author's notebooks train a method differently
    ensemble: {initialisation: xavier}
    dropout: {epochs: 2000, prior_precision: 0} # their prior term reads another network's weights
  simulated: # where the simulated data are treated differently
    standardise_inputs: false

all_environments: # chapter 4; `environments` below adds to this
  seeds: [0, 1, 2]
  early_returns: null # the explorers that are evaluated before the last checkpoint; null is all
  evaluate_together: false # one job for all of a run's checkpoints, with the same results
  calibrate: false
  reference: # the number of seeds in the committed runs, counted from 0
    seeds: 3
    evaluated_seeds: 3 # of those, the ones that get the evaluator and Table S.2
    headline_explorers: [] # these get more seeds, which are evaluated at the last checkpoint
    headline_seeds: 3
  exploration: &exploration # Algorithm 1
    warmup_steps: 256 # random steps at the start
    rebuild_every: 25 # real steps between policies
    rebuild_on_reset: true # whether a policy is also built when an episode ends
    snapshot_every: 2000 # real steps between uncertainty maps, and model-free SAC's own scores
    model: &model
      hidden: [512, 512, 512, 512]
      activation: swish
      initialisation: xavier
      log_variance_range: [-5, -1]
      standardise_inputs: true
      standardise_targets: true
      precision: float32
      mixed_precision: false
      epochs: 50
      max_steps: null
      batch_size: 256
      learning_rate: 0.001
      anneal: false
      prior_precision: 1
      prior_counted: once
      nll_beta: 0
      gradient_clip: 5
      warm_start: false
      validation_folds: null
      members: 32
      samples: 32
      dropout_rate: 0.25
      dropout_layer: middle
      subnet_size: 1000
      subnet_selection: magnitude
      curvature: full
      curvature_weighted: false
      noise_per_output: false
      evidence_steps: 50
      backend: lapex
    policy: &policy # Algorithm 3
      episodes: 50 # imagined ones
      warmup_episodes: 3 # of those, with random actions
      horizon: 50 # steps in each
      actors: 128 # imagined side by side
      real_updates: 100 # on the relabelled buffer, before imagining
      updates_per_step: 1
      hidden: [256, 256]
      batch_size: 4096
      learning_rate: 0.001
      discount: 0.99
      target_rate: 0.005
      entropy_weight: 0.02
      imagined_only: true # clear the replay memory after those first updates, as MAX does
      # Departures from the thesis, all off:
      warm_start: false # keep the agent from one rebuild to the next
      branch_share: 0 # the share of actors that start from states in the buffer
      standardise_rewards: false # within each batch
      clip_states: false # keep imagined states near the buffer's range
      act_with_noise: false # draw real actions from the policy, in place of its mean
    planner: # for information_planned, which is ours and not the thesis's
      horizon: 12 # steps in each sequence of actions
      samples: 64 # sequences tried in each iteration
      iterations: 2 # before each real step
      elites: 8 # the best sequences, whose mean and spread the next iteration draws from
      kept: 3 # of those, the ones that are carried into the next iteration
      spread: 1 # of the first iteration's actions
      noise_exponent: 0.25 # their power falls as 1 / frequency to this power
      value_weight: 0 # of the value of the state in which a plan ends; 0 leaves it out
      value_lag: 30 # that value uses the part of the state that changes little in this many steps
    utility:
      tempering: 0.1 # for Rényi; 1 leaves the variances as they are
      widening: 1 # a departure if above 1: multiplies Rényi's variances, so that it saturates later
      variance_floor: 1.0e-12 # for entropy
      shared_spread: true # MAX's trajectory utility; false: each actor's squared distance from the mean
    baseline_entropy_weight: 0.2 # for trajectory variance and prediction error
  evaluation: # Algorithm 2, always with an ensemble
    policies: 3 # for each task
    episodes: 1 # real ones, for each policy
    share_model: false # a departure: fit one model for all tasks and policies
    side_by_side: false # train a task's policies at once; it needs share_model, and more memory
    model:
      <<: *model
      epochs: 200
    policy:
      <<: *policy
      episodes: 250
      horizon: 100
      entropy_weight: 0.4
      imagined_only: false
  task_transitions: # the test set, from a planner that has the true simulator
    seed: 1000 # tune with another, so that the reported test set stays unseen
    episodes: 10 # for each task
    horizon: 12
    samples: 40
    iterations: 2
    elites: 6
    kept: 3
    spread: 1
    noise_exponent: 1
    posture_weight: 10 # in the search alone; it keeps the running cheetah upright
  calibration: # Table B.1
    transitions: own_policy # a policy learned in the model makes them; or task_planner
    episodes: 100 # of that policy
    max_steps: null # replaces exploration.model.max_steps, since this model starts from scratch
  task_error: # ours: the error of this network on the test set, after training on a buffer
    measured: false
    model:
      <<: *model
      hidden: [160, 160, 160, 160]
      initialisation: torch
      mixed_precision: true
      epochs: 5000
      max_steps: 5000
      learning_rate: 0.006
      anneal: true
      prior_precision: 30
  trials: # Table S.2
    buffer: ensemble-renyi # the models share this explorer's buffer, so it must be in `explorers`
    methods: []

environments:
  # An explorer is method-utility, `random`, `correlated`, or sac-task.
  mountain_car:
    explorers:
      - ensemble-renyi
      - dropout-renyi
      - laplace_last_mc-renyi
      - laplace_subnet_mc-renyi
      - ensemble-entropy
      - dropout-entropy
      - laplace_last_mc-entropy
      - laplace_subnet_mc-entropy
      - laplace_subnet-entropy
      - laplace_last-information_planned
      - random
      - correlated
    tasks: [flag]
    checkpoints: [500, 1000, 1500, 2000, 2500]
    simulator: &mountain_car {episode_steps: 500, observation_noise: 0}
    exploration: {steps: 2500, warmup_steps: 100, snapshot_every: 500}

  ant_maze:
    explorers:
      - ensemble-renyi
      - dropout-renyi
      - laplace_last_mc-renyi
      - laplace_subnet_mc-renyi
      - ensemble-entropy
      - dropout-entropy
      - laplace_last_mc-entropy
      - laplace_subnet_mc-entropy
      - laplace_subnet-entropy
      - laplace_last-information_planned
      - random
      - correlated
    tasks: [] # its score is coverage, which needs no evaluator
    checkpoints: [256, 2000, 4000, 6000, 8000, 10000, 12000]
    simulator: &ant_maze {episode_steps: 300, observation_noise: 0.02}
    exploration: {steps: 12000}

  half_cheetah:
    explorers:
      - ensemble-renyi
      - dropout-renyi
      - laplace_last_mc-renyi
      - laplace_subnet_mc-renyi
      - ensemble-entropy
      - dropout-entropy
      - laplace_last_mc-entropy
      - laplace_subnet_mc-entropy
      - laplace_subnet-entropy
      - ensemble-trajectory_variance
      - ensemble-renyi_reactive
      - ensemble-prediction_error_reactive
      - laplace_last-information_planned
      - random
      - correlated
      - sac-running
      - sac-flipping
    tasks: [running, flipping]
    checkpoints: [2000, 4000, 6000, 8000, 10000, 12000, 14000, 16000, 18000, 20000]
    task_error: {measured: true}
    calibrate: true
    trials:
      methods: [ensemble, dropout, laplace_last_mc, laplace_subnet_mc, laplace_subnet]
    retests: # Table S.10, which the default call leaves out
      explorers: [ensemble-renyi, laplace_subnet_mc-entropy]
      seeds: [100]
      repeats: 4
    simulator: {episode_steps: 100, observation_noise: 0.02}
    exploration: {steps: 20000}

ablation: # Table S.8, which the default call leaves out
  start: # small networks, with every departure that is in question
    environment: ant_maze
    explorers: [ensemble-renyi, ensemble-entropy, laplace_subnet_mc-entropy]
    seeds: [100, 101, 102, 103, 104] # the settings are chosen on these, so no other table has them
    simulator: *ant_maze
    exploration:
      <<: *exploration
      steps: 12000
      rebuild_every: 200
      model: &small
        <<: *model
        hidden: [64, 64, 64]
        initialisation: torch
        epochs: 200
        max_steps: 200
        batch_size: 128
        learning_rate: 0.003
        warm_start: true
        members: 5
        samples: 5
        subnet_size: 200
      policy:
        <<: *policy
        episodes: 10
        warmup_episodes: 0
        horizon: 25
        real_updates: 0
        updates_per_step: 2
        hidden: [64, 64]
        batch_size: 256
        target_rate: 0.02
        entropy_weight: 0.1
        warm_start: true
        branch_share: 0.75
        standardise_rewards: true
        clip_states: true
        imagined_only: false
      utility: {widening: 10}
  changes: # each is made alone
    random_subnetwork:
      explorers: [laplace_subnet_mc-entropy]
      exploration: {model: {subnet_selection: random}}
    fresh_networks:
      exploration: {model: {warm_start: false, initialisation: xavier, epochs: 50, max_steps: 1000}}
    raw_rewards:
      exploration: {policy: {standardise_rewards: false, entropy_weight: 0.02}}
    current_state:
      exploration: {policy: {branch_share: 0}}
    large_subnetwork:
      explorers: [laplace_subnet_mc-entropy]
      exploration: {model: {subnet_size: 1000}}
    large_random_subnetwork:
      explorers: [laplace_subnet_mc-entropy]
      exploration: {model: {subnet_size: 1000, subnet_selection: random}}
    more_members:
      exploration: {model: {members: 16}, utility: {widening: 1}}
    frequent_rebuilds:
      exploration: {rebuild_every: 50}

thesis_settings: # Table S.9, which the default call leaves out: a run's first steps at full size
  environment: mountain_car
  explorers: [laplace_last_mc-renyi, random]
  seeds: [0, 1, 2]
  simulator: *mountain_car
  exploration: {<<: *exploration, steps: 500, warmup_steps: 100, snapshot_every: 500}

survey: # not in the thesis; see docs/survey.md
  seeds: [0, 1, 2]
  reference_seeds: 10 # the number of seeds in the committed runs, counted from 0
  without_further_seeds: [hmc] # their committed runs have only `seeds`, since they are so slow
  split_jobs: [hmc, architectures] # these get a job for each seed and problem, with equal results
  entries: # each is a method, method-option, or one of the three baselines
    - hmc
    - sghmc
    - sgld
    - map
    - ensemble
    - dropout
    - laplace_full
    - laplace_last
    - laplace_subnet
    - laplace_full_mc
    - laplace_last_mc
    - laplace_subnet_mc
    - mean_field_vi
    - variational_dropout
    - subspace
    - rank1_bnn
    - swa
    - swag
    - multi_swa
    - multi_swag
    - dropout_ensemble
    - hyper_ensemble
    - batch_ensemble
    - snapshot_ensemble
    - fge
    - duq
    - ddu
    - map-mixup
    - map-tta
    - map-calibrated
    - ensemble-calibrated
    - laplace_full-bridge
    - laplace_full-glm
    - laplace_full-probit
    - constant
    - gaussian_process
    - temperature_scaling
  calibrated: # these entries also call `model.calibrate` on the validation rows
    - laplace_full
    - laplace_last
    - laplace_subnet
    - laplace_full_mc
    - laplace_last_mc
    - laplace_subnet_mc
    - laplace_full-bridge
    - laplace_full-glm
    - laplace_full-probit
    - map-calibrated # these two show what the same rows do for methods without Laplace
    - ensemble-calibrated
  options:
    calibrated: {}
    mixup: {mixup: 0.2}
    tta: {test_noise: 0.1}
    bridge: {link: bridge}
    glm: {link: mc}
    probit: {link: probit}
  experiments: [diversity, ensemble_size, connectivity, sweeps, width, blends, architectures, converged]
  digit_rows: 2000 # to train on; half as many validate, and half as many test
  estimator: # over the defaults of lapex.fit
    hidden: [25, 25]
    activation: tanh
    log_variance_range: [-8, 3]
    batch_size: 128
    learning_rate: 0.02
    anneal: true
    prior_precision: 1
    nll_beta: 0
    validation_folds: null # the tuning has a separate validation set
    members: 5
    samples: 30
    subnet_size: 200
  changes: # by problem, then by method, then by problem/method
    simulated: {standardise_inputs: false, max_steps: 2000}
    boston: {prior_precision: 10, max_steps: 600}
    digits: &classifier
      hidden: [32, 32]
      activation: relu
      standardise_inputs: false
      max_steps: 800
      batch_size: 64
      learning_rate: 0.005
      subnet_size: 500
    moons: {<<: *classifier, standardise_inputs: true}
    dropout: &passes {members: 30}
    laplace_full_mc: *passes
    laplace_last_mc: *passes
    laplace_subnet_mc: *passes
    hmc: {iterations: 300, leapfrog_steps: 256, samples: 200}
    digits/hmc: {iterations: 50, leapfrog_steps: 32} # short, since longer chains don't mix here either
    digits/laplace_full: &kronecker {curvature: kronecker}
    digits/laplace_full_mc: *kronecker
  tuned: prior_precision # on each problem and seed, by the NLL of validation rows
  tuned_instead: {variational_dropout: learning_rate, duq: length_scale} # the prior matters less
  factors: [0.2, 1, 5] # the candidates, as multiples of the value above
  further_factors: 4 # while the best candidate is the outermost, the search goes on by up to so many

active_learning: # not in the thesis; see docs/active-learning.md
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  problems: [friedman_1, friedman_3, boston, diabetes, hopper, half_cheetah]
  methods: [ensemble, laplace_full] # each is run with all three strategies
  simulated_rows: 1000 # in the pool, and as many in the test set; a table is split 3 to 1
  schedule:
    starting_rows: 32 # random ones, which the strategies share
    batch_rows: 32 # labelled in each round
    rounds: 4 # each ends with a fit from scratch
  estimator: # over the defaults of lapex.fit
    hidden: [20, 20]
    activation: swish
    max_steps: 200
    batch_size: 160 # so every step sees all the labelled rows
    learning_rate: 0.03
    anneal: true
    prior_precision: 5
    validation_folds: null
    members: 10

compare: # your own table, at any scale but smoke; see docs/compare.md
  methods: [map, ensemble, dropout, laplace_full, laplace_last, laplace_subnet]
  baselines: [constant, linear, gaussian_process, boosting]
  splits: 10 # besides the gap splits
  gap_splits: 3 # one for each of this many features
  estimator: {} # over the defaults of lapex.fit
  yardstick: # Table S.1: the default recipe on Boston's standard UCI splits
    methods: [map, ensemble, dropout, laplace_full, laplace_last, laplace_subnet]
    splits: 20

explore: # your own environment, at any scale but smoke
  explorers: # beside random actions
    - ensemble-renyi
    - laplace_subnet-entropy
    - laplace_last-information_planned
    - correlated
  seeds: [0, 1, 2]
  checkpoints: 4 # evenly spaced
  simulator: {episode_steps: 1000, observation_noise: 0} # the environment's time limit also applies
  exploration:
    steps: 2000
    warmup_steps: 100
    rebuild_every: 100
    snapshot_every: 1000000
    learn_terminations: true # imagined episodes and plans end where a classifier expects real ones to
    model: *small
    policy:
      <<: *policy
      episodes: 8
      warmup_episodes: 0
      horizon: 25
      actors: 64
      real_updates: 0
      updates_per_step: 2
      hidden: [64, 64]
      batch_size: 128
      learning_rate: 0.003
      target_rate: 0.05
      entropy_weight: 0.1
      warm_start: true
      branch_share: 0.75
      standardise_rewards: true
      clip_states: true
      imagined_only: false
    planner: {horizon: 20} # far enough ahead to see a fall coming
    utility: {tempering: 0.1, variance_floor: 1.0e-12}
    baseline_entropy_weight: 0.2
  evaluator: # the ensemble whose held-out error is reported, and which is saved and planned in
    <<: *small
    epochs: 1500
    max_steps: 1500
    members: 3
  control: # planning in that ensemble for the environment's own reward
    episodes: 3 # real ones, and as many with random actions
    horizon: 20
    samples: 64
    iterations: 2
    elites: 8
    kept: 3
    spread: 0.5
    noise_exponent: 1

compute: # for chapter 4's jobs; changing these reruns nothing
  use_gpu: true # if there is one
  threads: 1 # for each job
  compile: true # torch.compile for the Rényi utility
  cuda_graphs: true
  tf32: true
  checkpoint_seconds: 90

benchmark: # at the size that the thesis states for HalfCheetah
  repeats: 9
  width: 512
  members: 32
  subnet_size: 1000
  rows: 128
  training_steps: 1000
  scaling_rows: [20000, 200000]
  policy_scale: thesis # whose HalfCheetah settings the hot loops and the memory are measured at
  resnet_weights: timm/resnet18.a1_in1k # from Hugging Face; null takes one untrained stage
  images: 32
  image_size: 64
  pool_rows: 100000
  table_rows: 1000000 # of the CSV files that are read
  large_head: [1000, 512, 2000] # classes, features and rows
  language_model: distilbert/distilbert-base-uncased-finetuned-sst-2-english # null leaves it out
  selecting_methods: [laplace_full, laplace_subnet, ensemble]
