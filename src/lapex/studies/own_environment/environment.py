"""Plans `explore`. It checks the keys and the environment before any job starts."""

import json
from functools import partial
from itertools import product

from lapex import plugins
from lapex.pipeline.call import Call
from lapex.pipeline.user_study import UserStudy
from lapex.rl.environments.any_gymnasium import AnyGymnasium
from lapex.studies.own_environment.first_steps import take_first_steps
from lapex.studies.own_environment.keywords import read_keywords
from lapex.studies.own_environment.settings import ExploreSettings
from lapex.support.errors import LapexError
from lapex.support.registry import ACTION_NOISE, ENVIRONMENTS, METHODS, PLANNED, UTILITIES
from lapex.support.setting_types import split_explorer
from lapex.support.settings import merge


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
        self.keywords = read_keywords(options.get("env_kwargs", {}))
        make = partial(AnyGymnasium, self.env, self.settings.simulator, 0, self.keywords)
        self.facts = take_first_steps(self.env, make)
        question = f"exploration{self._keywords_note()}"
        subject = {"source": self.env, "digest": self.env, "question": question}
        super().__init__(options.get("name"), self.env.rpartition(":")[2], subject, call.scale)

    @staticmethod
    def _explorers(call: Call) -> list[str]:
        """The configured explorers and the plug-ins, or those that methods= and utilities= name."""
        pairs = [split_explorer(explorer) for explorer in call.config.explore.explorers]
        # The planner's utility doesn't suit every method, so methods= alone never picks it.
        learners = [pair for pair in pairs if pair[0] != "correlated" and pair[1] != PLANNED]
        learners = learners or [("ensemble", "entropy")]
        first_method, last_utility = learners[0][0], learners[-1][1]
        pairs += [(method, last_utility) for method in plugins.names_in(METHODS)]
        pairs += [(first_method, utility) for utility in plugins.names_in(UTILITIES)]
        methods, utilities = call.selection.methods, call.selection.utilities
        if "sac" in methods:
            raise LapexError("methods=sac needs a task, and explore has none.")
        if methods and not utilities:
            default_utility = dict(pair for pair in reversed(pairs) if pair[1] != PLANNED)
            pairs = [(method, default_utility.get(method, last_utility)) for method in methods]
        elif utilities:
            pairs = list(product(methods or [first_method], utilities))
        pairs = [pair for pair in pairs if pair[0] not in ACTION_NOISE]
        possible = [(m, u) for m, u in pairs if METHODS[m].members or not UTILITIES[u].members]
        # Keep an impossible pair if it is the only use of a name, so that the settings report it.
        used = {name for pair in possible for name in pair}
        kept = [pair for pair in pairs if pair in possible or not used.issuperset(pair)]
        explorers = list(dict.fromkeys(map("-".join, kept)))
        if "correlated" in (methods or call.config.explore.explorers):
            explorers.append("correlated")
        return explorers

    def introduction(self) -> list[str]:
        lines = [
            f"Exploring {self.env}{self._keywords_note()} for {self.settings.exploration.steps:,} "
            f"steps with {', '.join(self.explorers)}. Seeds: {', '.join(map(str, self.seeds))}."
        ]
        if not self.facts.obeys_seed:
            lines.append(
                f"Notice: {self.env} ignores its seed. The same seed and actions gave different "
                "episodes, so its runs can't be repeated or resumed exactly. Call "
                "super().reset(seed=seed) in its reset, and draw from self.np_random."
            )
        return lines

    def _keywords_note(self) -> str:
        return f" (env_kwargs={json.dumps(self.keywords)})" if self.keywords else ""
