"""The specs of the jobs that follow an exploration of a user's environment."""

from lapex.rl.settings import DynamicsSettings
from lapex.rl.specs import AnyExploration, EnvironmentSpec
from lapex.studies.own_environment.settings import ControlSettings


class AfterExploringSpec(EnvironmentSpec):
    utility: str
    exploration: AnyExploration
    evaluator: DynamicsSettings


class PlanningSpec(AfterExploringSpec):
    control: ControlSettings


class ScoringSpec(AfterExploringSpec):
    checkpoints: tuple[int, ...]
    runs_digest: str
    """A digest of the seeds and specs of all the runs, since the test set is pooled from them."""
