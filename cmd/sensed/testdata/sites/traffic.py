"""The calls: who transmits when, and what the path does to them."""

import numpy as np
from scipy import signal

import audio
from audio import AUDIO_HZ
from interference import add_spur, off_guard
from receiver import DURATION_S
from scene import GUARD_HZ, NARROW_HZ, QUICK_TURN_DBHZ, SLOW_TURN_S, VDL2_LOW_HZ, WEAKEST_DBHZ, WIDE_HZ, Artefact, Call, Site
from signals import amplitude_of, either_sign, keyed, log_uniform, phasor, rms, wander

VDL2_BAUD = 10500


def add_traffic(site: Site) -> None:
    rng = site.rng
    wide_hz = [hz for hz in rng.permutation(site.channels_hz(WIDE_HZ)) if abs(hz - GUARD_HZ) > 1]
    # Spurs come first, and then the tower with its products, so that each later call is checked against them.
    spur_channel_hz = wide_hz.pop()
    spur_dbhz = min(rng.uniform(38, 58), site.loudest_dbhz)
    add_spur(site, site.offset_of(spur_channel_hz) + either_sign(rng, 100, 1500), spur_dbhz)
    if site.tower_sag_db:
        _tower(site, wide_hz.pop())
    if GUARD_HZ in site.channels_hz(WIDE_HZ):
        if rng.random() < 0.6:
            _beacon(site)
        _conversations(site, GUARD_HZ, 0.1, hiss_chance=0.8)
    if site.center_hz in wide_hz:
        # This channel holds the DC spike.
        _conversations(site, site.center_hz, 0.2)
    _conversations(site, spur_channel_hz, 0.2, weakest_dbhz=max(WEAKEST_DBHZ, spur_dbhz - 12))
    for channel_hz in [hz for hz in wide_hz if hz >= VDL2_LOW_HZ][:2]:
        _vdl2_bursts(site, channel_hz)
    _acars_bursts(site, wide_hz.pop())
    _bare_carriers(site, wide_hz.pop())
    narrow_hz = [hz for hz in site.channels_hz(NARROW_HZ) if abs(hz - GUARD_HZ) > 20000]
    for _ in range(rng.integers(3, 6) + site.rate_hz // 250_000):
        _conversations(site, rng.choice(narrow_hz if rng.random() < 0.5 else wide_hz), rng.uniform(0.05, 0.35))


def _level_dbhz(site: Site, weakest_dbhz: float = WEAKEST_DBHZ) -> float:
    """Weak calls are the commonest."""
    weakest_dbhz += site.rounding_loss_db
    return weakest_dbhz + max(0, site.loudest_dbhz - weakest_dbhz) * site.rng.random() ** 2


def _carrier_hz(site: Site, channel_hz: float) -> float:
    rng = site.rng
    return site.offset_of(channel_hz) + (rng.normal(0, 150) if rng.random() < 0.88 else rng.uniform(-1800, 1800))


def _transmit(site: Site, call: Call, x: np.ndarray, rate_hz: int = AUDIO_HZ) -> np.ndarray:
    """Adds the Doppler shift, the oscillator's noise and the keying, and returns what was sent."""
    rng = site.rng
    t_s = np.arange(len(x)) / rate_hz
    half_s = t_s[-1] / 2
    cycles = rng.choice((-1, 1)) * call.drift_hz / half_s / 2 * (t_s - half_s) ** 2 + 0.004 * wander(rng, t_s, 0.01)
    # The synthesiser is still pulling in as the power comes up.
    cycles += rng.uniform(-0.3, 0.3) * np.exp(-np.minimum(t_s / 0.008, 30))
    x = keyed(x * phasor(cycles), rate_hz, 0.0005 if call.kind == "vdl2" else rng.uniform(0.002, 0.006))
    site.receiver.add(x, rate_hz, call.start_s, [(call.offset_hz, call.cn0_dbhz)])
    return x


def _through_path(site: Site, call: Call, x: np.ndarray) -> np.ndarray:
    """An aircraft's path, which keeps the carrier's mean power."""
    rng = site.rng
    t_s = np.arange(len(x)) / AUDIO_HZ
    trait = rng.choice(("steady", "fading", "flutter", "shadowed", "echo", "propeller"), p=(0.45, 0.13, 0.12, 0.1, 0.1, 0.1))
    direct, reflected = np.ones(len(x)), np.zeros(len(x))
    if trait in ("fading", "flutter", "echo"):
        # A second ray at 0.82 of the first makes nulls 20 dB under the peaks. From 20 Hz it would be a second transmitter.
        beat_hz = either_sign(rng, *{"fading": (0.4, 2), "flutter": (3, 15), "echo": (0.1, 3)}[trait])
        reflected = rng.uniform(0.3, 0.6 if trait == "echo" else 0.82) * phasor(beat_hz * t_s + rng.random())
    elif trait == "shadowed":
        # The airframe hides the antenna for a moment.
        dips = sum(np.exp(-np.minimum(((t_s - at_s) / rng.uniform(0.05, 0.14)) ** 2, 30))
                   for at_s in np.arange(rng.uniform(0.35, 0.6), t_s[-1] - 0.35, rng.uniform(0.8, 2.5)))
        direct = direct * 10 ** (-rng.uniform(10, 20) * dips / 20)
    elif trait == "propeller":
        blades = phasor(rng.uniform(40, 130) * t_s)
        direct = 1 + rng.uniform(0.05, 0.25) * (blades.real + 0.4 * (blades**2).real + 0.5j * blades.imag)
    call.traits += f", {trait}"
    delayed = np.roll(x, rng.integers(1, 4)) if trait == "echo" else x
    return (direct * x + reflected * delayed) / rms(direct + reflected)


def _speak(site: Site, call: Call, airborne: bool, hiss_chance: float) -> np.ndarray:
    rng = site.rng
    hissing = airborne and rng.random() < hiss_chance
    hiss_db = rng.uniform(-14, -3) if hissing else rng.uniform(-45, -22)
    pause_s, depth = 2.5 if rng.random() < 0.25 else 0.4, rng.uniform(0.55, 0.95)
    call.traits += f"{depth:.0%} deep, hiss at {hiss_db:.0f} dB" + (", long pauses" if pause_s > 1 else "")
    x = 1 + depth * audio.speech(rng, call.end_s - call.start_s, site.real, hiss_db, pause_s)
    return _transmit(site, call, _through_path(site, call, x) if airborne else x)


def _conversations(site: Site, channel_hz: float, busy_share: float, hiss_chance: float = 0.3,
                   weakest_dbhz: float = WEAKEST_DBHZ) -> None:
    """One controller takes turns with a new pilot in each exchange."""
    rng = site.rng
    controller = _carrier_hz(site, channel_hz), _level_dbhz(site, weakest_dbhz)
    at_s = rng.uniform(1, 25)
    while at_s < DURATION_S:
        pilot = _carrier_hz(site, channel_hz), _level_dbhz(site, weakest_dbhz)
        quick = min(controller[1], pilot[1]) - site.rounding_loss_db >= QUICK_TURN_DBHZ
        began_s, first = at_s, rng.integers(2)
        for turn in range(first, first + rng.integers(1, 5)):
            airborne = turn % 2 == 1
            offset_hz, cn0_dbhz = pilot if airborne else controller
            duration_s = float(np.clip(rng.lognormal(1, 0.55), 0.9, 12))
            doppler_hz_per_s = 10 * rng.random() ** 2 if airborne else 0
            call = Call("voice", channel_hz, offset_hz, at_s, at_s + duration_s, cn0_dbhz, drift_hz=doppler_hz_per_s * duration_s / 2)
            if site.admit(call):
                _speak(site, call, airborne, hiss_chance)
            at_s = call.end_s + (log_uniform(rng, 0.061, 0.6) if quick else rng.uniform(SLOW_TURN_S, 1.5))
        at_s += (at_s - began_s) * (1 / busy_share - 1) * rng.uniform(0.3, 1.3)


def _tower(site: Site, channel_hz: float) -> None:
    """A transmitter so close that the gain sags, spurs mix with it, and the oscillator's own sidebands copy it."""
    rng, sag_db = site.rng, site.tower_sag_db
    offset_hz, cn0_dbhz = _carrier_hz(site, channel_hz), site.receiver.cn0_dbhz_of(rng.uniform(30, 42)) + sag_db
    twin_hz, twin_db = rng.uniform(20000, 60000), rng.uniform(55, 62)
    spurs = sorted((a for a in site.artefacts if a.shape == "steady" and a.name != "DC"), key=lambda a: -a.cn0_dbhz)[:4]
    twins = [(offset_hz + k * twin_hz, cn0_dbhz - twin_db - 13 * (abs(k) - 1)) for k in (-2, -1, 1, 2)]
    mixes = [(2 * offset_hz - (a.low_hz + a.high_hz) / 2, a.cn0_dbhz - rng.uniform(12, 22)) for a in spurs]
    at_s = rng.uniform(2, 15)
    while at_s < DURATION_S:
        call = Call("voice", channel_hz, offset_hz, at_s, at_s + rng.uniform(2, 6), cn0_dbhz, 7000, traits="the tower, ")
        at_s = call.end_s + rng.uniform(4, 20)
        if not site.admit(call):
            continue
        x = _speak(site, call, False, 0)
        # Compression follows the speech. An AGC is too slow for that, and follows only the carrier.
        drive = np.concatenate((np.abs(x) ** 2, np.zeros(AUDIO_HZ // 2)))
        if sag_db > 2:
            drive = signal.lfilter([0.004], [1, -0.996], drive)
        # The gain multiplies a signal 90 dB over the noise, so a coarse interpolation of it would make ghosts of its own.
        drive = signal.resample_poly(drive, 8, 1, window=("kaiser", 10))
        site.receiver.scale(call.start_s, 8 * AUDIO_HZ, 1 / (1 + (amplitude_of(sag_db) - 1) * drive))
        for name, product, lines in (("twin of the tower", x, twins), ("mix of the tower and a spur", x * x, mixes)):
            if not (lines := off_guard(site, lines)):
                continue
            site.receiver.add(product, AUDIO_HZ, call.start_s, lines)
            for line_hz, line_dbhz in lines:
                site.note(Artefact(name, "restless", line_hz - 300, line_hz + 300, call.start_s, call.end_s, line_dbhz))


def _acars_bursts(site: Site, channel_hz: float) -> None:
    rng, real = site.rng, site.real.acars_bursts
    at_s = rng.uniform(1, 10)
    while at_s < DURATION_S:
        off_air = bool(real) and rng.random() < 0.5
        tones = real[rng.integers(len(real))] if off_air else audio.acars(rng, log_uniform(rng, 0.15, 0.9))
        depth = rng.uniform(0.35, 0.9)
        call = Call("acars", channel_hz, _carrier_hz(site, channel_hz), at_s, at_s + len(tones) / AUDIO_HZ, _level_dbhz(site),
                    traits=f"{depth:.0%} deep" + (", off air" if off_air else ""))
        if site.admit(call):
            _transmit(site, call, 1 + depth * tones)
        at_s = call.end_s + (rng.uniform(0.101, 0.5) if rng.random() < 0.4 else rng.uniform(2, 18))


def _vdl2_bursts(site: Site, channel_hz: float) -> None:
    """D8PSK with raised-cosine pulses of roll-off 0.6."""
    rng = site.rng
    symbol_times = np.arange(-24, 25) / 4
    pulse = np.sinc(symbol_times) * np.cos(0.6 * np.pi * symbol_times) / (1 - (1.2 * symbol_times) ** 2)
    at_s = rng.uniform(1, 10)
    while at_s < DURATION_S:
        count = round(log_uniform(rng, 0.02, 0.5) * VDL2_BAUD)
        call = Call("vdl2", channel_hz, site.offset_of(channel_hz) + rng.normal(0, 150), at_s, at_s + count / VDL2_BAUD,
                    _level_dbhz(site, 48), 8400)
        if site.admit(call):
            x = signal.upfirdn(pulse, phasor(np.cumsum(rng.integers(8, size=count)) / 8), 4)[22:22 + 4 * count]
            _transmit(site, call, x / rms(x), 4 * VDL2_BAUD)
        at_s = call.end_s + log_uniform(rng, 1, 20)


def _bare_carriers(site: Site, channel_hz: float) -> None:
    """A microphone is keyed with nothing said, or clicked to switch on the runway lights."""
    rng = site.rng
    for at_s in rng.uniform(1, DURATION_S - 4, rng.integers(1, 4)):
        offset_hz = site.offset_of(channel_hz) + rng.normal(0, 150)
        if rng.random() < 0.3:
            cn0_dbhz, period_s = _level_dbhz(site, QUICK_TURN_DBHZ), rng.uniform(0.333, 0.6)
            keyings = [(at_s + k * period_s, period_s * rng.uniform(0.4, 0.6)) for k in range(rng.choice((3, 5, 7)))]
        else:
            cn0_dbhz, keyings = _level_dbhz(site), [(at_s, log_uniform(rng, 0.5, 8))]
        for start_s, duration_s in keyings:
            call = Call("carrier", channel_hz, offset_hz, start_s, start_s + duration_s, cn0_dbhz,
                        drift_hz=rng.uniform(0, 1) * duration_s, traits="a click" if len(keyings) > 1 else "")
            if site.admit(call):
                _transmit(site, call, np.ones(round(duration_s * AUDIO_HZ)))


def _beacon(site: Site) -> None:
    rng, rate_hz = site.rng, 24000
    start_s, duration_s = rng.uniform(1, 30), rng.uniform(4, 28)
    call = Call("elt", GUARD_HZ, site.offset_of(GUARD_HZ) + rng.uniform(-2500, 2500), start_s, start_s + duration_s,
                _level_dbhz(site), 6400, rng.uniform(0, 2) * duration_s)
    if site.admit(call):
        sweep = audio.beacon_sweep(rng, duration_s, rate_hz)
        # In a cheap beacon the modulator pulls the oscillator too.
        _transmit(site, call, (1 + rng.uniform(0.85, 1) * sweep) * phasor(rng.uniform(0, 0.05) * sweep), rate_hz)
