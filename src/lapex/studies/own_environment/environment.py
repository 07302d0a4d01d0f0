"""Plans `explore`. The environment takes one step here, so that a fault shows before any job."""

import inspect
import sys
from itertools import product

import numpy as np

from lapex import plugins
from lapex.environments.any_gymnasium import AnyGymnasium
from lapex.errors import LapexError
from lapex.pipeline.call import Call
from lapex.pipeline.config import merge
from lapex.pipeline.user_study import UserStudy
from lapex.registry import ACTION_NOISE, ENVIRONMENTS, METHODS, UTILITIES
from lapex.settings.names import split_explorer
from lapex.studies.own_environment.settings import ExploreSettings


class EnvironmentStudy(UserStudy):
    def __init__(self, call: Call) -> None:
        options = call.options
        self.env = str(options["env"])
        if self.env in ENVIRONMENTS:
            raise LapexError(
                f"env= takes a Gymnasium ID. For the thesis's own, use envs={self.env}."
            )
        given = {"exploration": {"steps": options["steps"]}} if "steps" in options else {}
        values = merge(call.config.explore.model_dump(), given)
        values["explorers"] = self._explorers(call)
        self.settings = ExploreSettings.parse(values, lambda keys: ".".join(keys[-1:]))
        self.explorers = (*self.settings.explorers, "random")
        self.seeds = call.selection.seeds or self.settings.seeds
        self.sizes, self.sources = self._try_environment()
        subject = {"source": self.env, "digest": self.env, "question": "exploration"}
        super().__init__(options.get("name"), self.env.rpartition(":")[2], subject, call.scale)

    @staticmethod
    def _explorers(call: Call) -> list[str]:
        """The configured explorers and the plug-ins, or those that methods= and utilities= name."""
        pairs = [split_explorer(explorer) for explorer in call.config.explore.explorers]
        learners = [pair for pair in pairs if pair[0] != "correlated"] or [("ensemble", "entropy")]
        first_method, last_utility = learners[0][0], learners[-1][1]
        pairs += [(method, last_utility) for method in plugins.names_in(METHODS)]
        pairs += [(first_method, utility) for utility in plugins.names_in(UTILITIES)]
        methods, utilities = call.selection.methods, call.selection.utilities
        if "sac" in methods:
            raise LapexError("methods=sac needs a task, and explore has none.")
        if methods and not utilities:
            default_utility = dict(reversed(pairs))
            pairs = [(method, default_utility.get(method, last_utility)) for method in methods]
        elif utilities:
            pairs = list(product(methods or [first_method], utilities))
        pairs = [pair for pair in pairs if pair[0] not in ACTION_NOISE]
        possible = [(m, u) for m, u in pairs if METHODS[m].members or not UTILITIES[u].members]
        # Keep an impossible pair if it is the only use of a name, so that the settings report it.
        used = {name for pair in possible for name in pair}
        kept = [pair for pair in pairs if pair in possible or not used.issuperset(pair)]
        has_noise = "correlated" in (methods or call.config.explore.explorers)
        return [*dict.fromkeys(map("-".join, kept)), *["correlated"] * has_noise]

    def _try_environment(self) -> tuple[tuple[int, int], list[str]]:
        """Returns the sizes of a state and an action, and the files that define the environment."""
        try:
            environment = AnyGymnasium(self.env, self.settings.simulator, seed=0)
            environment.step(np.zeros(environment.action_size, np.float32))
        except LapexError:
            raise
        except Exception as error:
            raise LapexError(f"{self.env} fails on its first reset or step: {error!r}") from None
        registering = sys.modules.get(self.env.rpartition(":")[0])
        modules = inspect.getmodule(type(environment.simulator.unwrapped)), registering
        files = [getattr(module, "__file__", None) or "" for module in modules]
        environment.simulator.close()
        sizes = environment.state_size, environment.action_size
        return sizes, [file for file in files if file.endswith(".py")]

    def introduction(self) -> list[str]:
        return [
            f"Exploring {self.env} for {self.settings.exploration.steps:,} steps with "
            f"{', '.join(self.explorers)}. Seeds: {', '.join(map(str, self.seeds))}."
        ]
