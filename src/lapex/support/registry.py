"""The names of the methods, utilities, data and environments, and where each is implemented.

Entries are imported on use, so that the workflow can check names without importing torch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from lapex.support.errors import unknown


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
    """The kind of method, such as "Laplace" or "Ensembles"."""
    colour: str = ""
    """A method's or a baseline's colour in every figure."""
    sizes: tuple[int, int] = (0, 0)
    """The lengths of an environment's state and action, for the estimate of cost."""
    plugin: Any = None
    """A user's own class or function. `module` is then the path of its file."""

    @property
    def is_joint(self) -> bool:
        """Whether a method has functions that hold for all rows. Dropout draws anew for each."""
        is_dropout = "dropout_rate" in self.reads and not self.plugin
        return self.family == "Laplace" or (self.members and not is_dropout)

    def load(self) -> Any:
        return self.plugin or getattr(import_module(self.module), self.attribute)


class Registry(dict[str, Entry]):
    def __init__(self, kind: str, **entries: Entry) -> None:
        super().__init__(entries)
        self.kind = kind

    def __missing__(self, name: str) -> Entry:
        raise unknown(self.kind, name, self)


Tasks = tuple[str, ...]
TASKS = ("regression", "classification")


def _family(family: str, *shared: str) -> Callable[..., Entry]:
    """Returns a function that builds the registry entries of one family of methods."""

    def entry(place: str, label: str, colour: str, *reads: str, tasks: Tasks = TASKS) -> Entry:
        """`place` is the method's `module.Class` in `lapex.estimators`."""
        module, _, attribute = f"lapex.estimators.{place}".rpartition(".")
        reads = shared + reads
        has_members = "members" in reads or "samples" in reads
        return Entry(module, attribute, label, reads, has_members, tasks, family, colour)

    return entry


_CURVATURE = ("curvature", "curvature_weighted", "noise_per_output", "evidence_steps", "backend")
_SUBNET, _DROPOUT = ("subnet_size", "subnet_selection"), ("dropout_rate", "dropout_layer")
_GAUSSIAN = ("samples", "temperature")

_point = _family("One forward pass", "mixup")
_ensemble = _family("Ensembles", "mixup", "members")
_laplace = _family("Laplace", "mixup", "temperature", "tune_by_evidence", *_CURVATURE)
_sampler = _family("Sampling", "chains", "step_size", *_GAUSSIAN)
_variational = _family("Variational", "mixup")
_averaging = _family("Weight averaging", "mixup", "snapshots")

# The colours are from Okabe and Ito's and Paul Tol's colour-blind-safe palettes. The survey's
# methods are shades of their family's colour.
_LAPLACE = "laplace.estimator"
THESIS_METHODS = {
    "map": _point("point.Point", "MAP", "#7f7f7f"),
    "ensemble": _ensemble("ensemble.Ensemble", "Deep ensemble", "#0072b2"),
    "dropout": _variational("dropout.Dropout", "MC dropout", "#e69f00", "members", *_DROPOUT),
    "laplace_full": _laplace(f"{_LAPLACE}.Full", "Laplace, full", "#009e73", "link"),
    "laplace_last": _laplace(f"{_LAPLACE}.LastLayer", "Laplace, last layer", "#cc79a7", "link"),
    "laplace_subnet": _laplace(
        f"{_LAPLACE}.Subnet", "Laplace, subnetwork", "#d55e00", "link", *_SUBNET
    ),
    "laplace_full_mc": _laplace(
        f"{_LAPLACE}.FullSampled", "Laplace MC, full", "#117733", "members"
    ),
    "laplace_last_mc": _laplace(
        f"{_LAPLACE}.LastLayerSampled", "Laplace MC, last layer", "#aa4499", "members"
    ),
    "laplace_subnet_mc": _laplace(
        f"{_LAPLACE}.SubnetSampled", "Laplace MC, subnetwork", "#44aa99", "members", *_SUBNET
    ),
}

METHODS = Registry(
    "method",
    **THESIS_METHODS,
    hmc=_sampler("sampling.hmc.HMC", "HMC", "#332288", "iterations", "leapfrog_steps"),
    sghmc=_sampler("sampling.sghmc.SGHMC", "SGHMC", "#5544aa", "mixup"),
    sgld=_sampler("sampling.sgld.SGLD", "SGLD", "#8877cc", "mixup"),
    mean_field_vi=_variational(
        "variational.mean_field.MeanField", "Mean-field VI", "#b37700", *_GAUSSIAN
    ),
    variational_dropout=_variational(
        "variational.dropout.VariationalDropout", "Variational dropout", "#cc9933", *_GAUSSIAN
    ),
    subspace=_variational(
        "variational.subspace.Subspace",
        "Subspace inference",
        "#8c6010",
        "snapshots",
        "rank",
        *_GAUSSIAN,
    ),
    rank1_bnn=_variational(
        "variational.rank1.Rank1", "Rank-1 BNN", "#d9b24c", "members", *_GAUSSIAN
    ),
    swa=_averaging("averaging.swa.SWA", "SWA", "#cc6677"),
    swag=_averaging("averaging.swag.SWAG", "SWAG", "#aa3355", *_GAUSSIAN),
    multi_swa=_averaging("averaging.multi_swa.MultiSWA", "Multi-SWA", "#dd8899", "members"),
    multi_swag=_averaging(
        "averaging.multi_swag.MultiSWAG", "Multi-SWAG", "#882255", "members", *_GAUSSIAN
    ),
    dropout_ensemble=_ensemble(
        "ensembles.dropout.DropoutEnsemble", "Dropout ensemble", "#2288cc", "samples", *_DROPOUT
    ),
    hyper_ensemble=_ensemble("ensembles.hyper.HyperEnsemble", "Hyper-ensemble", "#004488"),
    batch_ensemble=_ensemble("ensembles.batch.BatchEnsemble", "Batch ensemble", "#56b4e9"),
    snapshot_ensemble=_ensemble(
        "ensembles.snapshot.SnapshotEnsemble", "Snapshot ensemble", "#6699cc"
    ),
    fge=_ensemble("ensembles.fge.FastGeometric", "Fast geometric ensemble", "#33a0c0"),
    duq=_point(
        "one_pass.duq.DUQ", "DUQ", "#555555", "length_scale", "gradient_penalty", tasks=TASKS[1:]
    ),
    ddu=_point("one_pass.ddu.DDU", "DDU", "#3b3b3b", "spectral_bound", "residual", tasks=TASKS[1:]),
)

LAPLACE_METHODS = [name for name, entry in METHODS.items() if entry.family == "Laplace"]

BUILT_IN_METHODS = dict(METHODS)
"""The methods as they are before any plug-in replaces one."""


def _table_baseline(module: str, attribute: str, label: str, colour: str) -> Entry:
    module = f"lapex.estimators.baselines.{module}"
    return Entry(module, attribute, label, tasks=TASKS, family="Baselines", colour=colour)


TABLE_BASELINES = Registry(
    "baseline",
    constant=_table_baseline("constant", "Constant", "Constant", "#bbbbbb"),
    linear=_table_baseline("linear", "Linear", "Linear model", "#222222"),
    gaussian_process=_table_baseline(
        "gaussian_process", "GaussianProcess", "Gaussian process", "#663333"
    ),
    boosting=_table_baseline("boosting", "Boosting", "Gradient boosting", "#999933"),
)
"""The simple models that a network has to beat on a table."""


def _utility(module: str, label: str, *reads: str, members: bool = False) -> Entry:
    return Entry(f"lapex.rl.utilities.{module}", module, label, reads, members)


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

ENVIRONMENTS = Registry(
    "environment",
    mountain_car=Entry(
        "lapex.rl.environments.mountain_car",
        "MountainCar",
        "MountainCar",
        tasks=("flag",),
        sizes=(2, 1),
    ),
    ant_maze=Entry("lapex.rl.environments.ant_maze", "AntMaze", "AntMaze", sizes=(31, 8)),
    half_cheetah=Entry(
        "lapex.rl.environments.half_cheetah",
        "HalfCheetah",
        "HalfCheetah",
        tasks=("running", "flipping"),
        sizes=(19, 6),
    ),
)

_ACTIVE = Entry("lapex.rl.explorers.active", "Active", "Active")
_PLANNED = Entry("lapex.rl.explorers.planned", "Planned", "Planned")
_REACTIVE = Entry("lapex.rl.explorers.reactive", "Reactive", "Reactive")

BASELINES = Registry(
    "baseline",
    random=Entry("lapex.rl.explorers.base", "Explorer", "Random actions", colour="#222222"),
    correlated=Entry(
        "lapex.rl.explorers.correlated", "Correlated", "Correlated noise", colour="#8c8c8c"
    ),
    sac=Entry("lapex.rl.explorers.model_free", "ModelFree", "Model-free SAC", colour="#999933"),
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
