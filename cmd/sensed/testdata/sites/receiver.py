"""An 8-bit receiver: it sums the emitters, and adds its own noise and faults.

Each emitter is made at a low rate. Overlapping blocks of it are transformed and laid into the spectrum of the whole span,
so that only one inverse transform runs at the full rate, however many emitters there are.
"""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import fft

from signals import amplitude_of, complex_noise, keyed, phasor, power_of, times_s, wander

DURATION_S = 60
# Each block lasts 250 ms, of which the middle 200 ms are kept.
BIN_HZ, KEPT_PER_S = 4, 5
# A shift by a multiple of this is a whole number of bins, and of cycles from one block to the next.
SHIFT_STEP_HZ = 20
NOISE_ENVELOPE_HZ = 2000


class Receiver:
    def __init__(self, rng: Generator, rate_hz: int, noise_steps: float) -> None:
        """noise_steps is the rms of I or Q between sparks, in steps of the converter."""
        self.rng, self.rate_hz, self.noise_steps = rng, rate_hz, noise_steps
        self.image_db = rng.uniform(40, 55)
        self.traits = [f"noise of {noise_steps:.1f} steps"]
        self._noise_envelope = self._draw_noise_envelope()
        self._humps = [(rng.uniform(-0.5, 0.5), rng.uniform(0.02, 0.15), sign * rng.uniform(1.4, 3.5)) for sign in (1, -1)]
        self._edge_db = rng.uniform(1, 5)
        # The mean noise density, sparks and all, in squared steps a hertz. Every C/N0 is relative to it.
        self.n0 = 2 * noise_steps**2 * float(np.mean(self._noise_envelope**2)) / rate_hz
        self._layers: list[tuple[int, np.ndarray, list[tuple[int, complex]]]] = []
        self._gains: list[tuple[np.ndarray, np.ndarray]] = []
        if rng.random() < 0.4:
            at_s = rng.uniform(2, DURATION_S - 2)
            self.scale(at_s, 64000, 1 - (1 - amplitude_of(-14)) * keyed(np.ones(1600), 64000, 0.001))
            self.traits.append(f"a dropout at {at_s:.2f} s")

    def _draw_noise_envelope(self) -> np.ndarray:
        rng = self.rng
        t_s = times_s(DURATION_S, NOISE_ENVELOPE_HZ)
        jitter_db = 0.3 + 1.4 * rng.random() ** 2
        self.traits.append(f"jitter of {jitter_db:.1f} dB")
        power = 10 ** (jitter_db * wander(rng, t_s, 0.025) / 10)
        if rng.random() < 0.3:
            # A dimmer fires once in each half cycle. The strongest gives an excess kurtosis of about 9.
            power[t_s * rng.choice((100, 120)) * rng.uniform(0.998, 1.002) % 1 < 0.05] *= rng.uniform(3, 14)
            self.traits.append("mains buzz")
        if rng.random() < 0.4:
            for at in rng.integers(len(t_s), size=round(rng.uniform(0.5, 10) * DURATION_S)):
                power[at:at + rng.integers(1, 7)] += power_of(rng.uniform(5, 15))
            self.traits.append("sparks")
        return np.sqrt(power).astype(np.float32)

    def cn0_dbhz_of(self, amplitude_steps: float) -> float:
        return float(10 * np.log10(amplitude_steps**2 / self.n0))

    def rounding_loss_db(self, sag_db: float) -> float:
        """What the converter's rounding takes from a C/N0, in a dip of the floor and with the gain sagging."""
        return float(10 * np.log10(1 + 1 / 12 / (self.noise_steps**2 * power_of(-3.5 - sag_db))))

    def add(self, x: np.ndarray, rate_hz: int, start_s: float, lines: list[tuple[float, float]]) -> None:
        """Adds x at each (offset_hz, cn0_dbhz), where unit power in x has that C/N0.

        The rate must be a multiple of 40 Hz, and x must lie within 40% of it on each side. The first offset is exact, and
        the others lie a multiple of SHIFT_STEP_HZ from it.
        """
        size, kept = rate_hz // BIN_HZ, rate_hz // KEPT_PER_S
        margin, start = (size - kept) // 2, round(start_s * rate_hz)
        first = max(0, (start - margin) // kept)
        blocks = (start + len(x) + margin) // kept + 1 - first
        fine_hz = lines[0][0] % SHIFT_STEP_HZ
        padded = np.zeros(blocks * kept + 2 * margin, np.complex64)
        at = start - first * kept + margin
        padded[at:at + len(x)] = x * phasor(np.arange(len(x)) * (fine_hz / rate_hz))
        spectra = fft.fft(np.lib.stride_tricks.sliding_window_view(padded, size)[::kept], norm="forward")
        # The taper keeps the interpolator's response shorter than the margins that are thrown away.
        spectra = fft.fftshift(spectra, 1) * keyed(np.ones(size, np.float32), size, 0.1)
        places = []
        for offset_hz, cn0_dbhz in lines:
            shift = round((offset_hz - fine_hz) / SHIFT_STEP_HZ) * SHIFT_STEP_HZ // BIN_HZ
            gain = np.sqrt(self.n0 * power_of(cn0_dbhz)) * np.exp(2j * np.pi * self.rng.random())
            places.append((shift + self.rate_hz // BIN_HZ // 2 - size // 2, complex(gain)))
        self._layers.append((first, spectra, places))

    def scale(self, start_s: float, rate_hz: int, gain: np.ndarray) -> None:
        """Varies the gain for everything, noise and spurs too."""
        self._gains.append((start_s + np.arange(len(gain)) / rate_hz, gain))

    def _response(self, size: int) -> np.ndarray:
        """The passband's ripple and roll-off shape signals and noise alike, so they leave each C/N0 alone."""
        place = np.arange(size) / size - 0.5
        db = -self._edge_db * (2 * place) ** 12
        for middle, width, height_db in self._humps:
            db += height_db * np.exp(-(((place - middle) / width) ** 2))
        return (10 ** (db / 20)).astype(np.float32)

    def write(self, path: Path) -> None:
        size, kept = self.rate_hz // BIN_HZ, self.rate_hz // KEPT_PER_S
        margin = (size - kept) // 2
        response = self._response(size)
        noise_response = fft.ifftshift(self._response(kept)) * np.float32(self.noise_steps)
        envelopes = self._noise_envelope.reshape(DURATION_S * KEPT_PER_S, -1, 1)
        with path.open("wb") as out:
            for block, envelope in enumerate(envelopes):
                spectrum = self._spectrum(block, size) * response
                x = fft.ifft(fft.ifftshift(spectrum), norm="forward", overwrite_x=True)[margin:margin + kept]
                noise = fft.ifft(complex_noise(self.rng, kept) * noise_response, norm="ortho", overwrite_x=True)
                values = x.view(np.float32)
                values += (noise.view(np.float32).reshape(len(envelope), -1) * envelope).ravel()
                for t_s, gain in self._gains:
                    if t_s[0] < (block + 1) / KEPT_PER_S and t_s[-1] > block / KEPT_PER_S:
                        now_s = (block * kept + np.arange(kept)) / self.rate_hz
                        x *= np.interp(now_s, t_s, gain, 1, 1).astype(np.float32)
                # Unequal gains in I and Q make the mirror image.
                values[1::2] *= 1 + 2 * amplitude_of(-self.image_db)
                # Zero is 127.5, and the conversion rounds down.
                values += 128
                out.write(np.clip(values, 0, 255, out=values).astype(np.uint8).data)

    def _spectrum(self, block: int, size: int) -> np.ndarray:
        spectrum = np.zeros(size, np.complex64)
        for first, spectra, places in self._layers:
            if 0 <= block - first < len(spectra):
                part = spectra[block - first]
                for at, gain in places:
                    low, high = max(at, 0), min(at + len(part), size)
                    if low < high:
                        spectrum[low:high] += gain * part[low - at:high - at]
        return spectrum
