"""Small tools for making signals, in single precision where that is enough."""

import numpy as np
from numpy.random import Generator


def power_of(db: float) -> float:
    return 10 ** (db / 10)


def amplitude_of(db: float) -> float:
    return 10 ** (db / 20)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def either_sign(rng: Generator, low: float, high: float) -> float:
    return rng.uniform(low, high) * (1 if rng.random() < 0.5 else -1)


def times_s(duration_s: float, rate_hz: float) -> np.ndarray:
    return np.arange(round(duration_s * rate_hz)) / rate_hz


def rms(x: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.abs(x) ** 2)))


def phasor(cycles: np.ndarray) -> np.ndarray:
    """Whole cycles are dropped first, so that single precision holds the rest."""
    radians = (cycles - np.rint(cycles)).astype(np.float32, copy=False) * np.float32(2 * np.pi)
    out = np.empty(len(radians), np.complex64)
    out.real, out.imag = np.cos(radians), np.sin(radians)
    return out


def oscillator(frequency_hz: np.ndarray, rate_hz: float) -> np.ndarray:
    return phasor(np.cumsum(frequency_hz) / rate_hz)


def complex_noise(rng: Generator, count: int) -> np.ndarray:
    """Each of I and Q has unit variance."""
    return rng.standard_normal(2 * count, np.float32).view(np.complex64)


def wander(rng: Generator, t_s: np.ndarray, step_s: float) -> np.ndarray:
    """A random curve of about unit rms, which forgets its value in about step_s."""
    knots_s = np.arange(0, t_s[-1] + 2 * step_s, step_s)
    return np.interp(t_s, knots_s, 1.22 * rng.standard_normal(len(knots_s)))


def keyed(x: np.ndarray, rate_hz: float, ramp_s: float) -> np.ndarray:
    """Ramps both ends of x, in place."""
    count = max(1, round(ramp_s * rate_hz))
    ramp = np.sin(np.pi / 2 * (np.arange(count) + 0.5) / count) ** 2
    x[:count] *= ramp
    x[-count:] *= ramp[::-1]
    return x


def stretched(x: np.ndarray, factor: int) -> np.ndarray:
    """Raises the rate by straight lines, which is enough for a well oversampled control signal."""
    steps = np.arange(factor, dtype=x.dtype) / factor
    return (x[:, None] + np.diff(x, append=x[-1:])[:, None] * steps).ravel()
