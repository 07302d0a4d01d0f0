"""Noise that is correlated in time, for actions."""

import numpy as np

PINK = 1.0
"""The exponent of pink noise. White noise has 0, and a random walk has 2."""


def coloured(white: np.ndarray, exponent: float) -> np.ndarray:
    """Filter white noise (steps, …) so that its power at frequency f falls as 1 / f^exponent.

    Each value keeps a variance of 1. The constant term gets the power of the lowest frequency.
    """
    steps = len(white)
    frequencies = np.abs(np.fft.fftfreq(steps)).clip(min=1 / steps)
    power = frequencies**-exponent
    gain = np.sqrt(power / power.mean())
    return np.fft.ifft(np.fft.fft(white.T) * gain).real.T
