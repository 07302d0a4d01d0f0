# Chapter 3 as in the thesis. Chapter 4 keeps its grid and its numbers of real steps, with small
# networks and short rollouts. docs/settings-tested.md says how these settings were chosen.

all_environments:
  reference: {seeds: 10, evaluated_seeds: 10}
  exploration:
    rebuild_every: 200
    model:
      hidden: [64, 64, 64]
      max_steps: 1000
      batch_size: 128
      learning_rate: 0.003
      members: 5
      samples: 5
      subnet_size: 200
    policy:
      episodes: 10
      warmup_episodes: 0
      horizon: 25
      real_updates: 0
      updates_per_step: 2
      hidden: [64, 64]
      batch_size: 256
      target_rate: 0.02
      entropy_weight: 0.1
      warm_start: true # a rebuild makes only a few hundred updates
      branch_share: 0.75 # short rollouts reach further when they start from states in the buffer
      standardise_rewards: true # one entropy weight must suit utilities of very different sizes
      clip_states: true # a small model's rollouts diverge, and SAC exploits that
      imagined_only: false # a short rebuild imagines too few steps to learn from those alone
    utility:
      # MAX's trajectory utility gives every actor the same reward, which standardising would erase.
      shared_spread: false
  evaluation:
    episodes: 30 # real episodes cost little, and a flip can go wrong in any of them
    share_model: true # the evaluator is most of the cost
    side_by_side: true
    model:
      hidden: [200, 200, 200]
      initialisation: torch # the evaluator's other settings were tuned with it
      max_steps: 5000
      members: 2
    policy:
      episodes: 200
      horizon: 10
      updates_per_step: 4
      hidden: [64, 64]
      batch_size: 256
      branch_share: 1
      clip_states: true
  calibration:
    transitions: task_planner # a policy that is learned in a small model doesn't do the task
    max_steps: 5000

environments:
  mountain_car:
    evaluate_together: true # each evaluation takes a few seconds
    exploration:
      model: {hidden: [32, 32, 32]}
      policy: {episodes: 5, actors: 64, batch_size: 128, learning_rate: 0.003, target_rate: 0.05}
    evaluation:
      episodes: 3
      model: {hidden: [32, 32, 32], max_steps: 1000, batch_size: 128, learning_rate: 0.003}
      policy: {episodes: 40, updates_per_step: 6, target_rate: 0.05, learning_rate: 0.003}

  half_cheetah:
    checkpoints: [4000, 10000, 20000]
    # To save time, only the rows that Figure 4.8 draws are evaluated before the last checkpoint.
    early_returns:
      - ensemble-renyi
      - laplace_subnet_mc-entropy
      - laplace_last-information_planned
      - random
    reference:
      seeds: 5
      evaluated_seeds: 5
      headline_seeds: 10
      headline_explorers: # the rows of the thesis's tables, and the closest baselines
        - ensemble-renyi
        - dropout-renyi
        - laplace_last_mc-renyi
        - laplace_subnet_mc-renyi
        - ensemble-entropy
        - dropout-entropy
        - laplace_last_mc-entropy
        - laplace_subnet_mc-entropy
        - ensemble-renyi_reactive
        - random
        - correlated
    exploration:
      rebuild_every: 500
      rebuild_on_reset: false # episodes are short, and the policy is warm-started
      baseline_entropy_weight: 0.5
      policy:
        episodes: 12
        horizon: 15
        batch_size: 128
        learning_rate: 0.003
        discount: 0.95
        target_rate: 0.05
        # Without these two, the small evaluator learns no running from an explorer's buffer.
        entropy_weight: 0.5
        act_with_noise: true
    evaluation:
      model:
        hidden: [160, 160, 160, 160]
        mixed_precision: true # about 1.5 times as fast on a CPU with bfloat16
        max_steps: 10000
        learning_rate: 0.006
        # Without these two, SAC exploits the model's errors and the real cheetah stands still.
        anneal: true
        prior_precision: 30
      policy:
        episodes: 100
        horizon: 30
        hidden: [128, 128]
        batch_size: 128
        learning_rate: 0.002
        discount: 0.98
        target_rate: 0.03
        entropy_weight: 0.1
        branch_share: 0.25

  ant_maze:
    exploration:
      # The Rényi utility saturates at log(members) once the members don't overlap, which five small
      # networks reach almost everywhere. Wider variances overlap for longer.
      utility: {widening: 10}
      planner: {value_weight: 0.3} # the model's variance hardly depends on the ant's position

compute:
  use_gpu: false # networks this small are faster side by side on the CPU
  compile: false # compiling would take longer than it saves
