"""Plans `explore`. It steps the environment once, so that a fault stops the call before any job."""

import inspect
import sys
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from lapex import plugins
from lapex.environments.any_gymnasium import AnyGymnasium
from lapex.errors import LapexError
from lapex.jobs.provenance import digest
from lapex.planning import costs, slices
from lapex.planning.code_hash import code_hash
from lapex.planning.own_study import OwnStudy
from lapex.planning.plan import Plan
from lapex.registry import ACTION_NOISE, ENVIRONMENTS, METHODS, UTILITIES, explorer_entry
from lapex.settings.loading import merge
from lapex.settings.names import split_explorer
from lapex.settings.own_study import ExploreSettings


class OwnEnvironment(OwnStudy):
    target = "explore"

    def __init__(self, plan: Plan, config: Mapping[str, Any]) -> None:
        self.plan, self.env = plan, str(config["env"])
        if self.env in ENVIRONMENTS:
            raise LapexError(
                f"env= takes a Gymnasium ID. For the thesis's own, use envs={self.env}."
            )
        given = {"exploration": {"steps": config["steps"]}} if "steps" in config else {}
        values = merge(plan.study.explore.model_dump(), given)
        values["explorers"] = self._explorers(plan)
        self.chosen = ExploreSettings.parse(values, lambda keys: ".".join(keys[-1:]))
        self.explorers = (*self.chosen.explorers, "random")
        self.seeds = plan.selection.seeds or self.chosen.seeds
        self.sizes, self.sources = self._try_environment()
        subject = {"source": self.env, "digest": self.env, "question": "exploration"}
        super().__init__(config.get("name"), self.env.rpartition(":")[2], subject, plan.scale)

    @staticmethod
    def _explorers(plan: Plan) -> list[str]:
        """The configured ones and the plug-ins', or all that methods= and utilities= make."""
        pairs = [split_explorer(explorer) for explorer in plan.study.explore.explorers]
        learners = [pair for pair in pairs if pair[0] != "correlated"] or [("ensemble", "entropy")]
        first_method, last_utility = learners[0][0], learners[-1][1]
        pairs += [(method, last_utility) for method in plugins.plugged(METHODS)]
        pairs += [(first_method, utility) for utility in plugins.plugged(UTILITIES)]
        methods, utilities = plan.selection.methods, plan.selection.utilities
        if "sac" in methods:
            raise LapexError("methods=sac needs a task, and explore has none.")
        if methods and not utilities:
            usual = dict(reversed(pairs))
            pairs = [(method, usual.get(method, last_utility)) for method in methods]
        elif utilities:
            pairs = list(product(methods or [first_method], utilities))
        pairs = [pair for pair in pairs if pair[0] not in ACTION_NOISE]
        possible = [(m, u) for m, u in pairs if METHODS[m].members or not UTILITIES[u].members]
        # A method or a utility with no possible partner stays, and the settings then refuse it.
        used = {name for pair in possible for name in pair}
        kept = [pair for pair in pairs if pair in possible or not used.issuperset(pair)]
        has_noise = "correlated" in (methods or plan.study.explore.explorers)
        return [*dict.fromkeys(map("-".join, kept)), *["correlated"] * has_noise]

    def _try_environment(self) -> tuple[tuple[int, int], list[str]]:
        """Its sizes, and the files that define it."""
        try:
            trial = AnyGymnasium(self.env, self.chosen.simulator, seed=0)
            trial.step(np.zeros(trial.action_size, np.float32))
        except LapexError:
            raise
        except Exception as error:
            raise LapexError(f"{self.env} fails on its first reset or step: {error!r}") from None
        registering = sys.modules.get(self.env.rpartition(":")[0])
        modules = inspect.getmodule(type(trial.simulator.unwrapped)), registering
        files = [getattr(module, "__file__", None) or "" for module in modules]
        trial.simulator.close()
        return (trial.state_size, trial.action_size), [f for f in files if f.endswith(".py")]

    def settings(self, explorer: str) -> slices.Slice:
        method, utility = split_explorer(explorer)
        simulator = self.chosen.simulator.model_dump()
        own = {"problem": self.env, "method": method, "utility": utility, "simulator": simulator}
        return own | slices.of_explorer(self.chosen.exploration, method, utility)

    def scoring(self, explorer: str) -> slices.Slice:
        steps, count = self.chosen.exploration.steps, self.chosen.checkpoints
        checkpoints = sorted({max(2, steps * (index + 1) // count) for index in range(count)})
        evaluator = self.chosen.evaluator.used_by(slices.EVALUATOR)
        return self.settings(explorer) | {"checkpoints": checkpoints, "evaluator": evaluator}

    def code(self, explorer: str) -> str:
        method, utility = split_explorer(explorer)
        entries = METHODS.get(method), UTILITIES.get(utility), explorer_entry(method, utility)
        modules = [entry.module for entry in entries if entry]
        return code_hash("lapex.jobs.own_exploration", *modules, *self.sources)

    def digest_of_runs(self) -> str:
        """Each run is scored against all the others, so its scores depend on them."""
        return digest([self.seeds, [(self.settings(e), self.code(e)) for e in self.explorers]])

    def seconds(self, explorer: str) -> int:
        settings = self.settings(explorer)
        return round(costs.exploration_seconds(settings, self.plan.cpu_rates, self.sizes))

    def introduction(self) -> list[str]:
        return [
            f"Exploring {self.env} for {self.chosen.exploration.steps:,} steps with "
            f"{', '.join(self.explorers)}. Seeds: {', '.join(map(str, self.seeds))}."
        ]
