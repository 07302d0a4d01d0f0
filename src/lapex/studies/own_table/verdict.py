"""Ranks the methods of `compare` by their NLL on one target, and says what follows."""

from dataclasses import dataclass

import pandas as pd

from lapex.datasets.splits import TRAINING_SHARE
from lapex.pipeline.runs import FEWEST_RUNS
from lapex.report.answers import in_a_list
from lapex.report.statistics import paired_effect
from lapex.support.registry import METHODS

TEST_SHARE = 1 - TRAINING_SHARE


@dataclass(frozen=True)
class Ranking:
    nll: pd.DataFrame
    """Each split's NLL, with a column for each method that never failed, from best to worst."""
    test_share: float

    @classmethod
    def of(cls, scores: pd.DataFrame, test_share: float, metric: str = "nll") -> "Ranking":
        failed = scores.method[scores.metric == "diverged"]
        rows = scores[(scores.metric == metric) & ~scores.method.isin(failed)]
        nll = rows.pivot(index="seed", columns="method", values="value")
        return cls(nll[nll.mean().sort_values().index], test_share)

    @property
    def networks(self) -> list[str]:
        return [method for method in self.nll if method in METHODS]

    @property
    def baselines(self) -> list[str]:
        return [method for method in self.nll if method not in METHODS]

    @property
    def can_judge(self) -> bool:
        return len(self.nll) >= FEWEST_RUNS and self.nll.shape[1] >= 2

    def beats(self, method: str, other: str) -> bool:
        """Whether the 95% interval of the paired difference lies on the method's side of zero."""
        return paired_effect(self.nll[other] - self.nll[method], 1, self.test_share).low > 0

    @property
    def leaders(self) -> list[str]:
        """The method with the lowest mean, and then those that it doesn't beat."""
        best, *others = self.nll
        return [best, *(other for other in others if not self.beats(best, other))]

    def marks(self) -> dict[str, str]:
        """The `verdict` column of the predictions."""
        if not self.can_judge:
            return {}
        return dict.fromkeys(self.leaders, "tied") | {self.leaders[0]: "best"}


def _against_baselines(ranking: Ranking) -> str:
    if not (ranking.networks and ranking.baselines):
        return ""
    rival, means = ranking.baselines[0], ranking.nll.mean()
    if winners := [method for method in ranking.networks if ranking.beats(method, rival)]:
        verb = "beats" if len(winners) == 1 else "beat"
        return f"{in_a_list(winners)} clearly {verb} the best baseline, {rival}."
    network = ranking.networks[0]
    margin = " by more than chance" if means[network] < means[rival] else ""
    return (
        f"No network beats the baselines{margin}: {rival} has an NLL of {means[rival]:.3g}, and "
        f"the best network, {network}, has {means[network]:.3g}."
    )


def _in_gaps(ranking: Ranking) -> str:
    if not ranking.can_judge:
        return ""
    if len(leaders := ranking.leaders) == 1:
        return f"Across gaps in the data, {leaders[0]} clearly has the lowest NLL."
    if len(leaders) == ranking.nll.shape[1]:
        return "Across gaps in the data, all the methods tie."
    return f"Across gaps in the data, it is a tie: {in_a_list(leaders)}."


def verdict(
    scores: pd.DataFrame, test_share: float = TEST_SHARE, splits: str = "random splits"
) -> str:
    """Recommend a method or report a tie. `splits` names what the main splits test on."""
    ranking = Ranking.of(scores, test_share)
    if ranking.nll.shape[1] == 1 < scores.method.nunique():
        return f"Use {ranking.nll.columns[0]}. Every other method failed."
    if not ranking.can_judge:
        return f"No verdict: that takes two methods that finish {FEWEST_RUNS} splits."
    if len(leaders := ranking.leaders) == 1:
        choice = f"Use {leaders[0]}. Its NLL on {splits} is clearly the lowest."
    else:
        seconds = scores[scores.metric == "fit_seconds"].groupby("method").value.mean()
        choice = (
            f"A tie on {splits}: {in_a_list(leaders)}. The first has the lowest NLL, but not "
            f"by more than chance. The quickest of them is {seconds[leaders].idxmin()}."
        )
    parts = choice, _against_baselines(ranking), _in_gaps(Ranking.of(scores, 0, "nll_gap"))
    return " ".join(filter(None, parts))
