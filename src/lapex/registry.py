"""The names of the methods, utilities, data and environments, and where each is implemented.

Entries are imported on use, so that the workflow can check names without importing torch.
"""

from collections.abc import Callable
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
    """What a method can learn, or the keys of an environment's `tasks`."""
    family: str = ""
    """A method's, in the survey."""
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


TASKS = ("regression", "classification")


def _family(family: str, *shared: str) -> Callable[..., Entry]:
    """Makes its entries, from `module.Class` in `lapex.estimators`, a label, and what it reads."""

    def entry(place: str, label: str, *own: str, tasks: tuple[str, ...] = TASKS) -> Entry:
        module, _, attribute = f"lapex.estimators.{place}".rpartition(".")
        reads = shared + own
        has_members = "members" in reads or "samples" in reads
        return Entry(module, attribute, label, reads, has_members, tasks, family)

    return entry


_CURVATURE = ("curvature", "curvature_weighted", "noise_per_output", "evidence_steps", "backend")
_SUBNET, _DROPOUT = ("subnet_size", "subnet_selection"), ("dropout_rate", "dropout_layer")
_GAUSSIAN = ("samples", "temperature")

_point = _family("One forward pass", "mixup")
_ensemble = _family("Ensembles", "mixup", "members")
_laplace = _family("Laplace", "mixup", "temperature", *_CURVATURE)
_sampler = _family("Sampling", "chains", "step_size", *_GAUSSIAN)
_variational = _family("Variational", "mixup")
_averaging = _family("Weight averaging", "mixup", "snapshots")

_LAPLACE = "laplace.estimator"
THESIS_METHODS = {
    "map": _point("point.Point", "MAP"),
    "ensemble": _ensemble("ensemble.Ensemble", "Deep ensemble"),
    "dropout": _variational("dropout.Dropout", "MC dropout", "members", *_DROPOUT),
    "laplace_full": _laplace(f"{_LAPLACE}.Full", "Laplace, full", "link"),
    "laplace_last": _laplace(f"{_LAPLACE}.LastLayer", "Laplace, last layer", "link"),
    "laplace_subnet": _laplace(f"{_LAPLACE}.Subnet", "Laplace, subnetwork", "link", *_SUBNET),
    "laplace_full_mc": _laplace(f"{_LAPLACE}.FullSampled", "Laplace MC, full", "members"),
    "laplace_last_mc": _laplace(
        f"{_LAPLACE}.LastLayerSampled", "Laplace MC, last layer", "members"
    ),
    "laplace_subnet_mc": _laplace(
        f"{_LAPLACE}.SubnetSampled", "Laplace MC, subnetwork", "members", *_SUBNET
    ),
}

METHODS = Registry(
    "method",
    **THESIS_METHODS,
    hmc=_sampler("sampling.hmc.HMC", "HMC", "iterations", "leapfrog_steps"),
    sghmc=_sampler("sampling.sghmc.SGHMC", "SGHMC", "mixup"),
    sgld=_sampler("sampling.sgld.SGLD", "SGLD", "mixup"),
    mean_field_vi=_variational("variational.mean_field.MeanField", "Mean-field VI", *_GAUSSIAN),
    variational_dropout=_variational(
        "variational.dropout.VariationalDropout", "Variational dropout", *_GAUSSIAN
    ),
    subspace=_variational(
        "variational.subspace.Subspace", "Subspace inference", "snapshots", "rank", *_GAUSSIAN
    ),
    rank1_bnn=_variational("variational.rank1.Rank1", "Rank-1 BNN", "members", *_GAUSSIAN),
    swa=_averaging("averaging.swa.SWA", "SWA"),
    swag=_averaging("averaging.swag.SWAG", "SWAG", *_GAUSSIAN),
    multi_swa=_averaging("averaging.multi_swa.MultiSWA", "Multi-SWA", "members"),
    multi_swag=_averaging("averaging.multi_swag.MultiSWAG", "Multi-SWAG", "members", *_GAUSSIAN),
    dropout_ensemble=_ensemble(
        "ensembles.dropout.DropoutEnsemble", "Dropout ensemble", "samples", *_DROPOUT
    ),
    hyper_ensemble=_ensemble("ensembles.hyper.HyperEnsemble", "Hyper-ensemble"),
    batch_ensemble=_ensemble("ensembles.batch.BatchEnsemble", "Batch ensemble"),
    snapshot_ensemble=_ensemble("ensembles.snapshot.SnapshotEnsemble", "Snapshot ensemble"),
    fge=_ensemble("ensembles.fge.FastGeometric", "Fast geometric ensemble"),
    duq=_point("one_pass.duq.DUQ", "DUQ", "length_scale", "gradient_penalty", tasks=TASKS[1:]),
    ddu=_point("one_pass.ddu.DDU", "DDU", "spectral_bound", tasks=TASKS[1:]),
)

BUILT_IN_METHODS = dict(METHODS)
"""As they are before any plug-in replaces one."""


def _utility(module: str, label: str, *reads: str, members: bool = False) -> Entry:
    return Entry(f"lapex.exploration.utilities.{module}", module, label, reads, members)


_RENYI = ("tempering", "widening")
UTILITIES = Registry(
    "utility",
    renyi=_utility("renyi", "Rényi", *_RENYI, members=True),
    entropy=_utility("entropy", "Entropy", "variance_floor"),
    variance=_utility("variance", "Variance"),
    trajectory_variance=_utility("trajectory_variance", "Trajectory variance", "shared_spread"),
    renyi_reactive=_utility("renyi", "Rényi, reactive", *_RENYI, members=True),
    prediction_error_reactive=_utility("prediction_error", "Prediction error, reactive"),
    information_planned=_utility("variance", "Planned information (ours)"),
)
PLANNED = "information_planned"
"""The utility of lapex's own explorer, which isn't in the thesis."""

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
_PLANNED = Entry("lapex.exploration.explorers.planned", "Planned", "Planned")
_REACTIVE = Entry("lapex.exploration.explorers.reactive", "Reactive", "Reactive")

BASELINES = Registry(
    "baseline",
    random=Entry("lapex.exploration.explorers.base", "Explorer", "Random actions"),
    correlated=Entry("lapex.exploration.explorers.correlated", "Correlated", "Correlated noise"),
    sac=Entry("lapex.exploration.explorers.model_free", "ModelFree", "Model-free SAC"),
)
TASK_PLANNER = "task_planner"
"""Stands in a method's place for the planner that has the true simulator. It isn't an explorer."""
ACTION_NOISE = ("random", "correlated")
"""The baselines that learn nothing."""


def explorer_entry(method: str, utility: str) -> Entry:
    """The kind of explorer that a method and a utility make together."""
    if method in BASELINES:
        return BASELINES[method]
    if utility == PLANNED:
        return _PLANNED
    return _REACTIVE if utility.endswith("_reactive") else _ACTIVE
