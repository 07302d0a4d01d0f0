"""Per-seed scores with given values, for the tests of intervals and verdicts."""

import numpy as np
import pandas as pd

from lapex.app.catalogue import CATALOGUE
from lapex.report import scores
from lapex.report.claim import Side
from lapex.report.claims_table import all_claims
from lapex.support.setting_types import split_explorer

CLAIMS = all_claims(CATALOGUE)
BY_NAME = {claim.name: claim for claim in CLAIMS}


def runs_of(problem="p", metric="x", step=None, **by_explorer):
    return scores.as_frame(
        [
            ("laptop", problem, *split_explorer(explorer), seed, metric, step, value)
            for explorer, values in by_explorer.items()
            for seed, value in enumerate(values)
        ]
    )


def made_up(claim, effect, noise=0.001, seeds=3, scale="laptop", random=None):
    """Runs in which every contrast has this effect, and in which paired seeds differ widely."""
    random = random or np.random.default_rng(0)
    luck, rows = 100 * claim.is_paired * random.normal(size=seeds), {}
    heights = {}  # a side may be the larger in one contrast and the smaller in another
    for _ in claim.contrasts:
        for larger, smaller in claim.contrasts:
            heights[larger] = heights.setdefault(smaller, 0) + 1
    threshold = next((side for side in heights if not isinstance(side, Side)), None)
    base = luck if threshold is None else np.full(seeds, threshold - heights[threshold] * effect)
    for side, height in heights.items():
        if isinstance(side, Side):
            for explorer in side.explorers:
                values = base + height * effect + noise * random.normal(size=seeds)
                for seed, value in enumerate(values):
                    key = scale, side.problem, *split_explorer(explorer), seed, side.metric, None
                    rows[key] = value
    frame = pd.DataFrame(
        [(*key, value) for key, value in rows.items()], columns=list(scores.COLUMNS)
    )
    return frame.astype(scores.COLUMNS)
