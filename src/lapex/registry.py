"""The names of the methods, utilities, data and environments, and where each is implemented.

Entries are imported on use, so that the workflow can check names without importing torch.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from lapex.errors import unknown


@dataclass(frozen=True)
class Entry:
    module: str
    attribute: str
    label: str
    reads: tuple[str, ...] = ()
    """Settings that only some entries use. Changing one reruns just those entries' jobs."""
    members: bool = False
    """Whether a method predicts with several members, or a utility needs it to."""
    tasks: tuple[str, ...] = ()
    """The keys of an environment's `tasks`."""
    plugin: Any = None
    """A user's own class or function. `module` is then the path of its file."""

    def load(self) -> Any:
        return self.plugin or getattr(import_module(self.module), self.attribute)


class Registry(dict[str, Entry]):
    def __init__(self, kind: str, **entries: Entry) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        raise unknown(self.kind, name, self)


def _laplace(attribute: str, label: str, *reads: str) -> Entry:
    shared = ("curvature", "curvature_weighted", "noise_per_output", "evidence_steps", "backend")
    module = "lapex.estimators.laplace.estimator"
    return Entry(module, attribute, label, shared + reads, members="members" in reads)


_SUBNET = ("subnet_size", "subnet_selection")
_DROPOUT = ("members", "dropout_rate", "dropout_layer")

METHODS = Registry(
    "method",
    map=Entry("lapex.estimators.point", "Point", "MAP"),
    ensemble=Entry("lapex.estimators.ensemble", "Ensemble", "Deep ensemble", ("members",), True),
    dropout=Entry("lapex.estimators.dropout", "Dropout", "MC dropout", _DROPOUT, True),
    laplace_full=_laplace("Full", "Laplace, full"),
    laplace_last=_laplace("LastLayer", "Laplace, last layer"),
    laplace_subnet=_laplace("Subnet", "Laplace, subnetwork", *_SUBNET),
    laplace_full_mc=_laplace("FullSampled", "Laplace MC, full", "members"),
    laplace_last_mc=_laplace("LastLayerSampled", "Laplace MC, last layer", "members"),
    laplace_subnet_mc=_laplace("SubnetSampled", "Laplace MC, subnetwork", "members", *_SUBNET),
)


def _utility(module: str, label: str, *reads: str, members: bool = False) -> Entry:
    return Entry(f"lapex.exploration.utilities.{module}", module, label, reads, members)


UTILITIES = Registry(
    "utility",
    renyi=_utility("renyi", "Rényi", "tempering", members=True),
    entropy=_utility("entropy", "Entropy", "variance_floor"),
    variance=_utility("variance", "Variance"),
    trajectory_variance=_utility("trajectory_variance", "Trajectory variance"),
    renyi_reactive=_utility("renyi", "Rényi, reactive", "tempering", members=True),
    prediction_error_reactive=_utility("prediction_error", "Prediction error, reactive"),
)

PROBLEMS = Registry(
    "problem",
    simulated=Entry("lapex.datasets.simulated", "split", "Simulated"),
    boston=Entry("lapex.datasets.boston", "split", "Boston"),
    simulated_resampled=Entry("lapex.datasets.simulated", "split", "Simulated, fresh splits"),
    boston_resampled=Entry("lapex.datasets.boston", "split", "Boston, fresh splits"),
    boston_standard=Entry("lapex.datasets.boston", "standard_split", "Boston, standard splits"),
)
YARDSTICK = "boston_standard"
"""Not the thesis's: it measures the default recipe."""
THESIS_PROBLEMS = [name for name in PROBLEMS if name != YARDSTICK]

ENVIRONMENTS = Registry(
    "environment",
    mountain_car=Entry(
        "lapex.environments.mountain_car", "MountainCar", "MountainCar", tasks=("flag",)
    ),
    ant_maze=Entry("lapex.environments.ant_maze", "AntMaze", "AntMaze"),
    half_cheetah=Entry(
        "lapex.environments.half_cheetah",
        "HalfCheetah",
        "HalfCheetah",
        tasks=("running", "flipping"),
    ),
)

_ACTIVE = Entry("lapex.exploration.explorers.active", "Active", "Active")
_REACTIVE = Entry("lapex.exploration.explorers.reactive", "Reactive", "Reactive")

BASELINES = Registry(
    "baseline",
    random=Entry("lapex.exploration.explorers.base", "Explorer", "Random actions"),
    sac=Entry("lapex.exploration.explorers.model_free", "ModelFree", "Model-free SAC"),
)


def explorer_entry(method: str, utility: str) -> Entry:
    """The kind of explorer that a method and a utility make together."""
    if method in BASELINES:
        return BASELINES[method]
    return _REACTIVE if utility.endswith("_reactive") else _ACTIVE
