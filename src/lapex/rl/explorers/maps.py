"""Figure 4.5's map of a model's uncertainty."""

import numpy as np
import torch

from lapex.rl.dynamics import Dynamics
from lapex.rl.environments.base import Environment
from lapex.rl.explorers.base import Snapshot

MAP_SIDE, MAP_ACTIONS = 32, 5


def uncertainty_map(model: Dynamics, environment: Environment) -> Snapshot:
    """Compute the epistemic variance on a grid of states, averaged over actions, as a snapshot.

    The result is empty unless the state has two dimensions. The random stream is left unchanged.
    """
    if not environment.state_box:
        return {}
    runtime = model.runtime
    axes = [torch.linspace(*span, MAP_SIDE) for span in environment.state_box]
    states = torch.cartesian_prod(*axes).to(runtime.device)
    before = runtime.generator.get_state()
    total = states.new_zeros(len(states))
    for force in np.linspace(-1, 1, MAP_ACTIONS):
        actions = states.new_full((len(states), environment.action_size), force)
        total += model.predict(states, actions).epistemic.sum(1)
    runtime.generator.set_state(before)
    return {"uncertainty": (total / MAP_ACTIONS).view(MAP_SIDE, MAP_SIDE).tolist()}
