"""The trainer of any network: Adam, with weight decay."""

from collections.abc import Mapping

import numpy as np

from plystorm.scoring.jit import compiled
from plystorm.scoring.learned.network import Array

WARM_UP_STEPS = 100


class Adam:
    """Changes `weights` in place, which are arrays of float32."""

    def __init__(self, weights: dict[str, Array], decay: float) -> None:
        self.weights = weights
        self._moments = {
            name: np.zeros((2, each.size), np.float32) for name, each in weights.items()
        }
        self._decay, self._steps = decay, 0

    def step(self, slopes: Mapping[str, Array], rate: float) -> None:
        """`slopes` is the gradient of a batch's summed loss."""
        self._steps += 1
        rate *= min(1, self._steps / WARM_UP_STEPS)
        factors = np.array([rate, 1 - self._decay * rate, max(0.005, 1 / self._steps)], np.float32)
        for name, slope in slopes.items():
            _step(self.weights[name].reshape(-1), slope.reshape(-1), self._moments[name], factors)


@compiled
def _step(weights: Array, slopes: Array, moments: Array, factors: Array) -> None:
    (rate, kept, forgotten), momentum, power = factors, moments[0], moments[1]
    # The constants keep an unused weight's moments from becoming denormal, which is very slow.
    tiny = np.float32(1e-9)
    for at in range(len(weights)):
        slope = np.float32(slopes[at]) + tiny
        momentum[at] += np.float32(0.1) * (slope - momentum[at])
        power[at] += forgotten * (slope * slope - power[at])
        change = rate * momentum[at] / (np.sqrt(power[at]) + np.float32(1e-4))
        weights[at] = kept * weights[at] - change
