"""What a site hears that is no call.

A bare carrier that comes up abruptly and alone, and holds its frequency, is a call by definition. So whatever starts
during the minute comes in company, drifts faster than any Doppler shift, or is strong enough to show its modulation.
"""

import numpy as np
from scipy import signal

import audio
from audio import AUDIO_HZ
from receiver import DURATION_S
from scene import WIDE_HZ, Artefact, Shape, Site
from signals import complex_noise, either_sign, keyed, log_uniform, oscillator, phasor, rms, stretched, times_s, wander

Lines = list[tuple[float, float]]


def add_interference(site: Site) -> None:
    rng = site.rng
    _steady_lines(site)
    for source, chance in ((_comb, 0.6), (_cluster, 0.4), (_warming_clock, 0.6), (_warming_clock, 0.3), (_switch_mode_supply, 0.6),
                           (_rc_oscillator, 0.4), (_mains_line, 0.5), (_monitor, 0.4), (_broadcast_fm, 0.25), (_pager, 0.35),
                           (_narrow_fm, 0.25), (_hump, 0.2), (_alias, 0.5)):
        if rng.random() < chance:
            source(site)


def _emit(site: Site, name: str, x: np.ndarray, rate_hz: int, start_s: float, lines: Lines,
          reach_hz: tuple[float, float], shape: Shape = "restless") -> None:
    """reach_hz is how far below and above each line's offset its power is found."""
    x = x / rms(x)
    site.receiver.add(keyed(x, rate_hz, 0.002) if start_s else x, rate_hz, start_s, lines)
    for offset_hz, cn0_dbhz in lines:
        site.note(Artefact(name, shape, offset_hz + reach_hz[0], offset_hz + reach_hz[1], start_s, start_s + len(x) / rate_hz, cn0_dbhz))


def _period_s(site: Site, always: float, longest_s: float = 45) -> tuple[float, float]:
    """A start and a duration. With the chance `always`, it is the whole minute."""
    if site.rng.random() < always:
        return 0, DURATION_S
    start_s = site.rng.uniform(2, 45)
    return start_s, min(site.rng.uniform(5, longest_s), DURATION_S - start_s)


def _place_hz(site: Site, reach_hz: float = 0) -> float:
    """Anywhere but near 121.5 MHz. Half the time it is on a channel, where it is most like a call."""
    rng = site.rng
    while True:
        offset_hz = rng.uniform(-0.42, 0.42) * site.rate_hz
        if rng.random() < 0.5:
            offset_hz = site.offset_of(rng.choice(site.channels_hz(WIDE_HZ))) + rng.normal(0, 300)
        if not site.on_guard(offset_hz, reach_hz):
            return offset_hz


def _level_dbhz(site: Site, low: float, high: float) -> float:
    return site.rng.uniform(low, max(low, min(high, site.loudest_dbhz)))


def _harmonics(site: Site, spacing_hz: float, cn0_dbhz: float, most: int = 16) -> Lines:
    """Equally spaced lines of uneven strength."""
    rng = site.rng
    count = min(most, int(0.96 * site.rate_hz / spacing_hz))
    first_hz = rng.uniform(-0.49 * site.rate_hz, 0.49 * site.rate_hz - (count - 1) * spacing_hz)
    return [(first_hz + k * spacing_hz, cn0_dbhz + rng.uniform(-5, 3)) for k in range(count)]


def off_guard(site: Site, lines: Lines) -> Lines:
    return [line for line in lines if not site.on_guard(line[0])]


def _steady_lines(site: Site) -> None:
    rng, rate_hz = site.rng, 400
    t_s = times_s(DURATION_S, rate_hz)
    for _ in range(round(rng.uniform(10, 30) * site.rate_hz / 260e3)):
        offset_hz = rng.uniform(-0.5, 0.5) * site.rate_hz
        if not site.on_guard(offset_hz):
            drift_hz = log_uniform(rng, 0.05, 2) * wander(rng, t_s, 10) + rng.normal(0, 0.15) * (t_s - DURATION_S / 2)
            _emit(site, "steady line", oscillator(drift_hz, rate_hz), rate_hz, 0, [(offset_hz, 21 + 24 * rng.random() ** 1.5)],
                  (drift_hz.min(), drift_hz.max()), "steady")
    drift_hz = either_sign(rng, 2, 8) * (times_s(DURATION_S, 2000) - DURATION_S / 2)
    _emit(site, "drifting line", oscillator(drift_hz, 2000), 2000, 0, [(_place_hz(site), rng.uniform(28, 45))],
          (drift_hz.min(), drift_hz.max()), "steady")
    skirt = signal.lfilter([1], [1, -0.98], complex_noise(rng, len(t_s)))
    _emit(site, "DC", 1 + 0.05 * skirt / rms(skirt), rate_hz, 0, [(0, rng.uniform(40, 58))], (-5, 5), "steady")


def add_spur(site: Site, offset_hz: float, cn0_dbhz: float) -> None:
    """A clock's line that lasts the whole minute, to lie on a busy channel."""
    _emit(site, "spur", np.ones(DURATION_S * 400, np.complex64), 400, 0, [(offset_hz, cn0_dbhz)], (0, 0), "steady")


def _comb(site: Site) -> None:
    """A network link or a bus, whose lines all come up at once."""
    rng, rate_hz = site.rng, 2000
    start_s, duration_s = _period_s(site, 0)
    spacing_hz = rng.choice((25000, 31260, 20 * round(rng.uniform(9000, site.rate_hz / 7) / 20)))
    lines = _harmonics(site, spacing_hz, _level_dbhz(site, 39, 54))
    drift_hz = log_uniform(rng, 0.1, 8) * wander(rng, times_s(duration_s, rate_hz), 5)
    _emit(site, "comb", oscillator(drift_hz, rate_hz), rate_hz, start_s, off_guard(site, lines), (-30, 30))


def _warm_up_hz(site: Site, t_s: np.ndarray) -> np.ndarray:
    """It starts at 40 Hz a second or more, which is four times the fastest Doppler shift."""
    settling_s = site.rng.uniform(6, 14)
    return either_sign(site.rng, 40, 200) * settling_s * (1 - np.exp(-t_s / settling_s))


def _cluster(site: Site) -> None:
    """Unequally spaced lines from one warming board."""
    rng, rate_hz = site.rng, 8000
    start_s, duration_s = _period_s(site, 0)
    drift_hz = _warm_up_hz(site, times_s(duration_s, rate_hz))
    middle_hz, cn0_dbhz = _place_hz(site, 23000), _level_dbhz(site, 40, 52)
    lines = [(middle_hz + rng.uniform(-20000, 20000), cn0_dbhz + rng.uniform(-4, 4)) for _ in range(rng.integers(3, 7))]
    _emit(site, "cluster", oscillator(drift_hz, rate_hz), rate_hz, start_s, lines, (drift_hz.min(), drift_hz.max()))


def _warming_clock(site: Site) -> None:
    rate_hz = 8000
    start_s, duration_s = _period_s(site, 0, 60)
    drift_hz = _warm_up_hz(site, times_s(duration_s, rate_hz))
    _emit(site, "warming clock", oscillator(drift_hz, rate_hz), rate_hz, start_s, [(_place_hz(site, 3000), _level_dbhz(site, 36, 60))],
          (drift_hz.min(), drift_hz.max()))


def _mains_hz(site: Site) -> float:
    return site.rng.choice((50, 60)) + site.rng.normal(0, 0.03)


def _switch_mode_supply(site: Site) -> None:
    """Its harmonics here are of so high an order that they all wander by the same amount."""
    rng, rate_hz = site.rng, 16000
    start_s, duration_s = _period_s(site, 0.5)
    t_s = times_s(duration_s, rate_hz)
    ripple = phasor(2 * _mains_hz(site) * t_s)
    frequency_hz = (log_uniform(rng, 80, 1100) * (wander(rng, t_s, rng.uniform(1, 6)) + 0.1 * wander(rng, t_s, 0.15))
                    + log_uniform(rng, 30, 1200) * (ripple.real + 0.4 * (ripple**2).imag))
    x = oscillator(frequency_hz, rate_hz) * (1 + rng.uniform(0.05, 0.7) * ripple.imag)
    lines = _harmonics(site, rng.uniform(35000, min(140000, site.rate_hz / 3.5)), _level_dbhz(site, 42, 60))
    _emit(site, "switch-mode supply", x, rate_hz, start_s, off_guard(site, lines), (frequency_hz.min() - 200, frequency_hz.max() + 200))


def _rc_oscillator(site: Site) -> None:
    rng, rate_hz = site.rng, 8000
    start_s, duration_s = _period_s(site, 0.4)
    t_s = times_s(duration_s, rate_hz)
    frequency_hz = log_uniform(rng, 40, 400) * (wander(rng, t_s, log_uniform(rng, 0.003, 0.1)) + wander(rng, t_s, 1.5))
    _emit(site, "RC oscillator", oscillator(frequency_hz, rate_hz), rate_hz, start_s, [(_place_hz(site, 2000), _level_dbhz(site, 40, 60))],
          (frequency_hz.min(), frequency_hz.max()))


def _pulses(t_s: np.ndarray, repeat_hz: float, duty: float, top_hz: float) -> np.ndarray:
    """A train of pulses from 0 to 1, with no harmonic above top_hz."""
    orders = np.arange(1, int(top_hz / repeat_hz) + 1)
    harmonics = np.concatenate(([1], np.sinc(orders * duty) * np.sinc(orders / (len(orders) + 1))))
    period = np.fft.irfft(harmonics, 4096) * 4096 * duty
    return period.astype(np.float32)[(t_s * repeat_hz * 4096).astype(np.int64) & 4095]


def _mains_line(site: Site) -> None:
    """One stable line, chopped by a rectifier."""
    rng, rate_hz = site.rng, 8000
    start_s, duration_s = _period_s(site, 0.4)
    chop = _pulses(times_s(duration_s, rate_hz), _mains_hz(site) * rng.choice((1, 2)), rng.uniform(0.2, 0.6), 1500)
    x = 1 + rng.uniform(1, 4) * chop
    _emit(site, "mains-modulated line", x, rate_hz, start_s, [(_place_hz(site), _level_dbhz(site, 48 if start_s else 36, 62))], (-1500, 1500))


def _monitor(site: Site) -> None:
    """Harmonics of the line rate, blanked at the frame rate and modulated by a picture that sometimes changes."""
    rng, rate_hz = site.rng, 8000
    start_s, duration_s = _period_s(site, 0.4)
    t_s = times_s(duration_s, rate_hz)
    frame_hz = rng.choice((50, 59.94, 60, 75))
    x = 1 - _pulses(t_s, frame_hz, 0.07, 2500)
    for _ in range(3):
        brightness = np.clip(wander(rng, t_s, log_uniform(rng, 0.2, 8)), 0, 1.5)
        x = x + brightness * _pulses(t_s + rng.random(), frame_hz, rng.uniform(0.05, 0.4), 2500)
    spacing_hz = rng.choice([hz for hz in (15620, 31460, 48360, 67500) if hz < site.rate_hz / 5])
    _emit(site, "monitor", x, rate_hz, start_s, off_guard(site, _harmonics(site, spacing_hz, _level_dbhz(site, 42, 58), 10)), (-2500, 2500))


def _frequency_modulated(frequency_hz: np.ndarray, peak_hz: float) -> tuple[np.ndarray, int]:
    """Takes the frequency at AUDIO_HZ, and gives the signal at a rate that holds it."""
    factor = int(np.ceil((peak_hz + 5000) / 0.4 / AUDIO_HZ))
    return oscillator(stretched(frequency_hz.astype(np.float32), factor), factor * AUDIO_HZ), factor * AUDIO_HZ


def _broadcast_fm(site: Site) -> None:
    """Mono talk. In each pause it collapses to a bare carrier."""
    start_s, duration_s = _period_s(site, 0.2, 25)
    peak_hz = min(75000, site.rng.uniform(0.05, 0.1) * site.rate_hz)
    x, rate_hz = _frequency_modulated(peak_hz * audio.speech(site.rng, duration_s, site.real, -60, 1.5, 0.02), peak_hz)
    _emit(site, "broadcast FM", x, rate_hz, start_s, [(_place_hz(site), _level_dbhz(site, 58, 75))], (-peak_hz - 4000, peak_hz + 4000))


def _bursts_s(site: Site, shortest_s: float, longest_s: float) -> list[tuple[float, float]]:
    rng, bursts = site.rng, []
    start_s = rng.uniform(1, 20)
    while start_s + longest_s < DURATION_S:
        bursts.append((start_s, rng.uniform(shortest_s, longest_s)))
        start_s += bursts[-1][1] + rng.uniform(2, 20)
    return bursts


def _pager(site: Site) -> None:
    """FSK of two or four levels, after a preamble of reversals."""
    rng = site.rng
    lines = [(_place_hz(site, 7000), _level_dbhz(site, 48, 70))]
    baud, levels, peak_hz = ((512, 2, 4500), (1200, 2, 4500), (2400, 2, 4500), (1600, 4, 4800), (4800, 4, 1944))[rng.integers(5)]
    for start_s, duration_s in _bursts_s(site, 0.5, 3):
        symbols = rng.choice(np.linspace(-1, 1, levels), int(duration_s * baud) + 2)
        preamble = min(576, len(symbols) // 3)
        symbols[:preamble] = (-1) ** np.arange(preamble)
        steps = symbols[(times_s(duration_s, AUDIO_HZ) * baud).astype(int)]
        x, rate_hz = _frequency_modulated(peak_hz * np.convolve(steps, (0.25, 0.5, 0.25), "same"), peak_hz)
        _emit(site, "FSK", x, rate_hz, start_s, lines, (-peak_hz - baud, peak_hz + baud))


def _narrow_fm(site: Site) -> None:
    """A product of some land-mobile radio: speech, keyed like a call, but in FM."""
    rng = site.rng
    lines, peak_hz = [(_place_hz(site, 7000), _level_dbhz(site, 50, 70))], rng.choice((2500, 5000))
    for start_s, duration_s in _bursts_s(site, 1.5, 5):
        x, rate_hz = _frequency_modulated(peak_hz * audio.speech(rng, duration_s, site.real, -25, lead_s=0.1), peak_hz)
        _emit(site, "narrow FM", x, rate_hz, start_s, lines, (-peak_hz - 3000, peak_hz + 3000))


def _hump(site: Site) -> None:
    """Band-limited noise, as from a spread-spectrum clock or a power-line adapter."""
    rng = site.rng
    rate_hz = 8000 * int(rng.integers(5, 10))
    start_s, duration_s = _period_s(site, 0.2, 25)
    cn0_dbhz = min(site.loudest_dbhz, 10 * np.log10(rate_hz) + rng.uniform(-3, 14))
    _emit(site, "hump of noise", complex_noise(rng, round(duration_s * rate_hz)), rate_hz, start_s, [(_place_hz(site), cn0_dbhz)],
          (-0.47 * rate_hz, 0.47 * rate_hz), "wide")


def _alias(site: Site) -> None:
    """Real calls just outside the span, which fold into its outer tenth on the other side."""
    rng = site.rng
    side = rng.choice((-1, 1))
    channels_hz = WIDE_HZ / 3 * np.arange(118e6 * 3 // WIDE_HZ, 138e6 * 3 // WIDE_HZ)
    beyond_hz = side * site.offset_of(channels_hz) - site.rate_hz / 2
    channel_hz = rng.choice(channels_hz[(beyond_hz > 3000) & (beyond_hz < 0.1 * site.rate_hz - 7000)])
    offset_hz = site.offset_of(channel_hz) - side * site.rate_hz
    for start_s, duration_s in _bursts_s(site, 1.5, 5):
        x = 1 + 0.85 * audio.speech(rng, duration_s, site.real)
        _emit(site, "alias of a call", x, AUDIO_HZ, start_s, [(offset_hz + rng.normal(0, 100), _level_dbhz(site, 38, 60))], (-3400, 3400))
