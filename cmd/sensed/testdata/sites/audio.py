"""What transmitters are modulated with: speech, ACARS and a beacon's sweep. Peaks are about 1."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import fft, signal
from scipy.io import wavfile

from signals import amplitude_of, oscillator, phasor, rms, times_s, wander

AUDIO_HZ = 16000

# The first three formants of an adult man's vowels, and of a nasal.
FORMANTS_HZ = np.array([
    (280, 2250, 2950), (400, 1950, 2550), (540, 1800, 2480), (670, 1700, 2400), (720, 1100, 2450),
    (570, 850, 2400), (440, 1030, 2250), (310, 880, 2250), (490, 1350, 1700), (260, 1200, 2300),
])
SPEECH_BANDS = [signal.butter(5, (low, high), "bandpass", fs=AUDIO_HZ, output="sos")
                for low, high in ((300, 2500), (350, 2700), (250, 3000), (300, 3300))]


@dataclass
class Recordings:
    """Real audio at AUDIO_HZ. Both lists are empty where the public data is absent."""

    digits: list[np.ndarray]
    acars_bursts: list[np.ndarray]

    @staticmethod
    def read(data: Path) -> "Recordings":
        digits = []
        for path in sorted(data.glob("voice/?.wav")):
            x = _read_wav(path)
            loud = np.flatnonzero(np.abs(x) > 0.04 * np.abs(x).max())
            digits.append(x[loud[0]:loud[-1]] / rms(x[loud[0]:loud[-1]]))
        acars = data / "audio/acars.wav"
        tracks = _read_wav(acars).T if acars.exists() else []
        return Recordings(digits, [burst for track in tracks for burst in _bursts(track)])


def _read_wav(path: Path) -> np.ndarray:
    rate_hz, x = wavfile.read(path)
    return signal.resample_poly(x.astype(float), AUDIO_HZ, rate_hz)


def _bursts(track: np.ndarray) -> list[np.ndarray]:
    """Cuts out the bursts. The filter removes the thump that each carrier made in the recording receiver."""
    x = signal.sosfiltfilt(signal.butter(3, (500, 3400), "bandpass", fs=AUDIO_HZ, output="sos"), track)
    power = np.convolve(x**2, np.ones(80) / 80, "same")
    on = power > 12 * np.median(power[:AUDIO_HZ // 2])
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False)).reshape(-1, 2)
    return [x[a:b] / np.quantile(np.abs(x[a:b]), 0.98) for a, b in edges if b - a > 0.1 * AUDIO_HZ]


def _synthetic_phrase(rng: Generator, count: int, pitch_hz: float) -> np.ndarray:
    """Syllables from a source and a filter: a buzz or a breath, through formants that glide."""
    hop = 128
    frames = count // hop + 2
    frame_s = np.arange(frames) * hop / AUDIO_HZ
    syllable_s = rng.uniform(0.16, 0.27)
    at_s, knots = 0.0, []
    while at_s <= frame_s[-1]:
        length_s, loudness = syllable_s * rng.uniform(0.6, 1.6), amplitude_of(rng.uniform(-7, 0))
        first, last = FORMANTS_HZ[rng.integers(len(FORMANTS_HZ), size=2)]
        last = first + rng.random() * (last - first)
        # A syllable opens with a fricative, a stop or a voiced consonant.
        buzz, breath = ((0, 0.3), (0, 0.03), (0.3, 0))[rng.integers(3)]
        knots += [(at_s, 0, 0, *first), (at_s + 0.1 * length_s, buzz, breath, *first),
                  (at_s + 0.25 * length_s, buzz, breath, *first), (at_s + 0.35 * length_s, loudness, 0.02, *first),
                  (at_s + 0.8 * length_s, 0.7 * loudness, 0.02, *last), (at_s + length_s, 0.05, 0, *last)]
        at_s += length_s + (rng.uniform(0.03, 0.12) if rng.random() < 0.35 else 0.001)
    knot_s, *tracks = np.array(knots).T
    buzz, breath, *formants_hz = (np.interp(frame_s, knot_s, track).astype(np.float32)[:, None] for track in tracks)

    t_s = np.arange((frames + 1) * hop) / AUDIO_HZ
    intonation = 0.09 * wander(rng, t_s, 0.2) + 0.01 * wander(rng, t_s, 0.01) - 0.15 * t_s / t_s[-1]
    cycles = np.cumsum(pitch_hz * (1.07 + intonation)) / AUDIO_HZ
    # A sawtooth falls by 6 dB an octave, as the glottis does once the lips have radiated it.
    glottis = (cycles - np.rint(cycles)).astype(np.float32)
    window = signal.get_window("hann", 2 * hop).astype(np.float32)

    def spectra(x: np.ndarray) -> np.ndarray:
        return fft.rfft(np.lib.stride_tricks.sliding_window_view(x, 2 * hop)[::hop] * window)

    f_hz = fft.rfftfreq(2 * hop, 1 / AUDIO_HZ).astype(np.float32)
    # Higher voices come from shorter throats.
    throat = (pitch_hz / 120) ** 0.25
    tract = 1
    for formant_hz, width_hz in zip([*formants_hz, 3500], (110, 130, 180, 250)):
        pole_hz = throat * formant_hz
        tract = tract * pole_hz**2 / (pole_hz**2 - f_hz**2 + 1j * width_hz * f_hz)
    voiced = spectra(glottis) * tract
    unvoiced = spectra(rng.standard_normal(len(t_s), np.float32)) * np.minimum(f_hz / 3000, 1)
    pieces = fft.irfft(buzz * voiced / rms(voiced) + breath * unvoiced / rms(unvoiced))
    x = (pieces[1:, :hop] + pieces[:-1, hop:]).ravel()[:count]
    return x / rms(x)


def _spoken_phrase(rng: Generator, count: int, digits: list[np.ndarray], speed: float) -> np.ndarray:
    words: list[np.ndarray] = []
    while sum(map(len, words)) < count * speed + 1:
        words += [digits[rng.integers(len(digits))], np.zeros(rng.integers(AUDIO_HZ // 12))]
    x = np.concatenate(words)
    return np.interp(np.arange(count) * speed, np.arange(len(x)), x)


def speech(rng: Generator, duration_s: float, real: Recordings, hiss_db: float = -45,
           longest_pause_s: float = 0.4, lead_s: float = 0.3) -> np.ndarray:
    """Phrases and pauses through a radio's filter and limiter. hiss_db is relative to the phrases."""
    x = np.zeros(round(duration_s * AUDIO_HZ))
    spoken = bool(real.digits) and rng.random() < 0.5
    pitch_hz, speed = rng.uniform(85, 240), rng.uniform(0.9, 1.3)
    at = round(rng.uniform(0.15, 1) * lead_s * AUDIO_HZ)
    end = len(x) - round(rng.uniform(0.02, 0.2) * AUDIO_HZ)
    while end - at > 0.15 * AUDIO_HZ:
        count = min(end - at, round(rng.uniform(0.8, 3) * AUDIO_HZ))
        x[at:at + count] = (_spoken_phrase(rng, count, real.digits, speed) if spoken
                            else _synthetic_phrase(rng, count, pitch_hz))
        at += count + round(rng.uniform(0.25, 1) * longest_pause_s * AUDIO_HZ)
    band = SPEECH_BANDS[rng.integers(len(SPEECH_BANDS))]
    talking = x != 0
    # A noise-cancelling microphone has little bass.
    x = signal.sosfilt(band, signal.lfilter((1, -rng.uniform(0.5, 0.95)), 1, x))
    hiss = signal.sosfilt(band, rng.standard_normal(len(x)))
    x = x / rms(x[talking]) + hiss * (amplitude_of(hiss_db) / rms(hiss))
    x = signal.sosfilt(band, np.tanh(rng.uniform(0.35, 1.1) * x))
    return (x / np.abs(x).max()).astype(np.float32)


def acars(rng: Generator, duration_s: float) -> np.ndarray:
    """MSK at 2,400 Bd, after a pre-key of the upper tone."""
    t_s = times_s(duration_s, AUDIO_HZ)
    upper = rng.random(int(duration_s * 2400) + 2) < 0.5
    upper[:128] = True
    cycles = np.concatenate(([0], np.cumsum(np.where(upper, 1, 0.5))))
    return phasor(np.interp(t_s * 2400, np.arange(len(cycles)), cycles)).imag


def beacon_sweep(rng: Generator, duration_s: float, rate_hz: int) -> np.ndarray:
    """A rounded square wave that sweeps over at least 700 Hz, nearly always downward."""
    high_hz = rng.uniform(1200, 1600)
    low_hz = rng.uniform(300, high_hz - 700)
    progress = times_s(duration_s, rate_hz) * rng.uniform(2, 4) % 1
    if rng.random() < 0.15:
        progress = 1 - progress
    tone = oscillator(high_hz * (low_hz / high_hz) ** progress, rate_hz)
    duty = rng.uniform(0.33, 0.55)
    x = sum(float(np.sin(np.pi * k * duty) / k * np.sinc(k / 5)) * (tone**k).real for k in range(1, 5))
    return x / -x.min()
