"""A rough estimate of chapter 4's times, for jobs that no committed run has timed."""

import math
from dataclasses import dataclass

from lapex.estimators import cost
from lapex.rl.settings import DynamicsSettings, PolicySettings, SearchSettings
from lapex.rl.specs import EvaluationSpec, ExplorationSpec, ModelFreeSpec, PlannerSpec, PolicySpec
from lapex.support.rates import Rates

STEP_SECONDS = 7e-4
"""One real step, with the choice of its action."""


def sac_flops(policy: PolicySettings, states: int, actions: int) -> float:
    actor = cost.weights(states, *policy.hidden, 2 * actions)
    critic = cost.weights(states + actions, *policy.hidden, 1)
    return 2 * policy.batch_size * (4 * actor + 12 * critic)


def _rebuilds(spec: ExplorationSpec) -> float:
    schedule, episode_steps = spec.schedule, spec.simulator.episode_steps
    share_of_steps = 1 / schedule.rebuild_every
    if schedule.rebuild_on_reset:
        share_of_steps += 1 / episode_steps - 1 / math.lcm(schedule.rebuild_every, episode_steps)
    return 1 + share_of_steps * (schedule.steps - schedule.warmup_steps)


@dataclass(frozen=True)
class Seconds:
    """The time of each algorithm, for states and actions of these lengths."""

    states: int
    actions: int
    rates: Rates

    def of_fit(self, model: DynamicsSettings, method: str, rows: int) -> float:
        inputs = self.states + self.actions
        return cost.fit_seconds(model, method, rows, inputs, self.states, self.rates)

    def of_policy(self, model: DynamicsSettings, method: str, policy: PolicySettings) -> float:
        step = self.rates.imagining_overhead + policy.actors * self._of_row(model, method)
        return policy.imagined_steps * step + policy.updates * self._of_update(policy)

    def of_search(self, model: DynamicsSettings, method: str, search: SearchSettings) -> float:
        """Choosing one action. A planned step has a fifth of an imagined step's overhead."""
        step = self.rates.imagining_overhead / 5 + search.samples * self._of_row(model, method)
        return search.iterations * search.horizon * step

    def of_rebuild(self, spec: ExplorationSpec) -> float:
        """One rebuild, at the mean size of the run's buffer."""
        rows = (spec.schedule.steps + spec.schedule.warmup_steps) // 2
        if isinstance(spec, ModelFreeSpec):  # it makes one update for each real step
            return spec.schedule.steps / _rebuilds(spec) * self._of_update(spec.policy)
        if isinstance(spec, PlannerSpec):
            return self.of_fit(spec.model, spec.method, rows)
        if isinstance(spec, PolicySpec):
            policy = self.of_policy(spec.model, spec.method, spec.policy)
            return self.of_fit(spec.model, spec.method, rows) + policy
        return 0

    def of_exploration(self, spec: ExplorationSpec) -> float:
        schedule = spec.schedule
        seconds = schedule.steps * STEP_SECONDS + _rebuilds(spec) * self.of_rebuild(spec)
        if isinstance(spec, PlannerSpec):
            search = self.of_search(spec.model, spec.method, spec.planner)
            seconds += (schedule.steps - schedule.warmup_steps) * search
        return seconds

    def of_evaluation(self, spec: EvaluationSpec, rows: int) -> float:
        settings = spec.evaluation
        policies = len(spec.tasks) * settings.policies
        fits = 1 if settings.share_model else policies
        learning = self.of_policy(settings.model, spec.evaluator, settings.policy)
        playing = settings.episodes * spec.simulator.episode_steps * STEP_SECONDS
        fitting = self.of_fit(settings.model, spec.evaluator, rows)
        return fits * fitting + policies * (learning + playing)

    def _of_row(self, model: DynamicsSettings, method: str) -> float:
        flops = cost.prediction_flops(model, method, self.states + self.actions, self.states)
        return flops / self.rates.flops

    def _of_update(self, policy: PolicySettings) -> float:
        flops = sac_flops(policy, self.states, self.actions)
        return self.rates.sac_overhead + flops / self.rates.flops
