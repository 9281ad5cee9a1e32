"""A site's truth, and the rules that keep it fair: a call goes only where it must be found, and told from the next."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from audio import Recordings
from receiver import DURATION_S, Receiver
from signals import power_of

RATES_HZ = (250_000, 256_000, 280_000, 300_000, 400_000, 480_000, 512_000, 600_000, 768_000, 960_000, 1_024_000)
NARROW_HZ, WIDE_HZ = 25000 / 3, 25000
GUARD_HZ = 121.5e6
VDL2_LOW_HZ, BAND_TOP_HZ = 136.65e6, 137e6
WEAKEST_DBHZ = 36
# Calls closer than SLOW_TURN_S need be told apart only from QUICK_TURN_DBHZ.
SLOW_TURN_S, QUICK_TURN_DBHZ = 0.35, 44

# A steady line can be told from a call beside it. A restless one moves or is modulated. A wide band acts as noise.
Shape = Literal["steady", "restless", "wide"]


@dataclass
class Call:
    kind: str
    channel_hz: float
    # Where its carrier appears, from the middle of the span.
    offset_hz: float
    start_s: float
    end_s: float
    # The mean power of the carrier, or of all of VDL2.
    cn0_dbhz: float
    half_width_hz: float = 3400
    # How far the carrier moves from offset_hz.
    drift_hz: float = 0
    traits: str = ""

    def __str__(self) -> str:
        return (f"{self.kind} on {self.channel_hz / 1e6:.4f} at {self.start_s:.2f}-{self.end_s:.2f} s, "
                f"{self.cn0_dbhz:.0f} dB-Hz" + (f" ({self.traits})" if self.traits else ""))


@dataclass
class Artefact:
    """The place of one line or band that is no call. Frequencies are from the middle of the span."""

    name: str
    shape: Shape
    low_hz: float
    high_hz: float
    start_s: float
    end_s: float
    cn0_dbhz: float

    def __str__(self) -> str:
        return (f"{self.name} at {self.low_hz:+.0f} to {self.high_hz:+.0f} Hz, "
                f"{self.start_s:.2f}-{self.end_s:.2f} s, {self.cn0_dbhz:.0f} dB-Hz")

    def near(self, offset_hz: float, reach_hz: float, start_s: float, end_s: float) -> bool:
        return (self.low_hz - reach_hz < offset_hz < self.high_hz + reach_hz
                and self.start_s - 0.5 < end_s and start_s < self.end_s + 0.5)

    def excuses(self, call: Call) -> bool:
        """Whether a detector could be forgiven for losing the call to this."""
        if not self.near(call.offset_hz, call.half_width_hz + 1500, call.start_s, call.end_s):
            return False
        lead_db = call.cn0_dbhz - self.cn0_dbhz
        if self.shape == "wide":
            rise_db = 10 * np.log10(1 + power_of(self.cn0_dbhz) / (self.high_hz - self.low_hz))
            return bool(rise_db > 6 or call.cn0_dbhz - rise_db < (48 if call.kind == "vdl2" else 42))
        beside = not self.near(call.offset_hz, 100 + call.drift_hz, call.start_s, call.end_s)
        if self.shape == "steady" and beside and call.kind != "vdl2":
            return lead_db < -12
        return lead_db < 12


class Site:
    def __init__(self, seed: int, real: Recordings) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.real = real
        self.rate_hz = int(rng.choice(RATES_HZ))
        self.center_hz = _draw_center_hz(rng, self.rate_hz)
        # Most dongles have a TCXO. Errors stay small enough that every call keeps its channel's name.
        self.error_hz = rng.uniform(-1, 1) * (1.5 if rng.random() < 0.75 else 10) * self.center_hz / 1e6
        # How far the gain falls under the tower, where there is one.
        self.tower_sag_db = rng.choice((0, rng.uniform(0.6, 2), rng.uniform(6, 13)), p=(0.55, 0.33, 0.12))
        noise_steps = rng.uniform(0.9, 1.4) / power_of(-self.tower_sag_db / 2) if self.tower_sag_db else rng.uniform(1.5, 8)
        self.receiver = Receiver(rng, self.rate_hz, noise_steps)
        # Only the tower may come near full scale.
        self.loudest_dbhz = min(80, self.receiver.cn0_dbhz_of(18))
        self.rounding_loss_db = self.receiver.rounding_loss_db(self.tower_sag_db)
        self.calls: list[Call] = []
        self.artefacts: list[Artefact] = []

    @property
    def file_name(self) -> str:
        return f"site_{self.center_hz}Hz_{self.rate_hz // 1000}k.cu8"

    def offset_of(self, frequency_hz: float) -> float:
        return frequency_hz - self.center_hz + self.error_hz

    def channels_hz(self, spacing_hz: float) -> np.ndarray:
        """The channels that lie whole within the middle 78% of the span."""
        reach_hz = 0.39 * self.rate_hz - 4500
        return spacing_hz * np.arange(np.ceil((self.center_hz - reach_hz) / spacing_hz), (self.center_hz + reach_hz) / spacing_hz)

    def on_guard(self, offset_hz: float, reach_hz: float = 0) -> bool:
        """Near 121.5 MHz even a steady carrier or FM may rightly be reported, so such interference stays away."""
        return abs(offset_hz - self.offset_of(GUARD_HZ)) < 14000 + reach_hz

    def note(self, artefact: Artefact) -> None:
        self.artefacts.append(artefact)
        self._note_image(artefact)

    def _note_image(self, of: Artefact) -> None:
        cn0_dbhz = of.cn0_dbhz - self.receiver.image_db
        if cn0_dbhz > 15:
            self.artefacts.append(replace(of, name=f"image of {of.name}", low_hz=-of.high_hz, high_hz=-of.low_hz, cn0_dbhz=cn0_dbhz))

    def admit(self, call: Call) -> bool:
        """Adds the call to the truth if that is fair, both to it and to the calls already there."""
        image = Artefact(call.kind, "restless", call.offset_hz - 200, call.offset_hz + 200, call.start_s, call.end_s, call.cn0_dbhz)
        mirrored = replace(image, low_hz=-image.high_hz, high_hz=-image.low_hz, cn0_dbhz=call.cn0_dbhz - self.receiver.image_db)
        if (call.end_s > DURATION_S - 0.5 or abs(call.offset_hz) + call.half_width_hz > 0.39 * self.rate_hz
                or any(a.excuses(call) for a in self.artefacts)
                or any(self._clash(call, other) or mirrored.excuses(other) for other in self.calls)):
            return False
        # A bare carrier is a call only if it comes up alone.
        if call.kind == "carrier" and any(abs(e.start_s - call.start_s) < 0.1 for e in (*self.artefacts, *self.calls)):
            return False
        self.calls.append(call)
        self._note_image(image)
        return True

    def _clash(self, a: Call, b: Call) -> bool:
        gap_s = max(a.start_s, b.start_s) - min(a.end_s, b.end_s)
        if abs(a.channel_hz - b.channel_hz) < 1:
            if min(a.cn0_dbhz, b.cn0_dbhz) - self.rounding_loss_db < QUICK_TURN_DBHZ or {a.kind, b.kind} & {"vdl2", "elt"}:
                return gap_s < SLOW_TURN_S
            return gap_s < (0.1 if "acars" in (a.kind, b.kind) else 0.06)
        apart_hz = abs(a.offset_hz - b.offset_hz)
        if gap_s > SLOW_TURN_S or apart_hz > 20000:
            return False
        # Neighbours that key up together might be one offset-carrier network.
        return (apart_hz < a.half_width_hz + b.half_width_hz + 500 or abs(a.cn0_dbhz - b.cn0_dbhz) > 30
                or abs(a.start_s - b.start_s) < 0.6)


def _draw_center_hz(rng: Generator, rate_hz: int) -> int:
    """The span always lies within the airband. It holds 121.5 MHz, or the VDL2 channels, or neither."""
    place = rng.random()
    if place < 0.3:
        center_hz = GUARD_HZ + rng.uniform(-0.25, 0.25) * rate_hz
    elif place < 0.55:
        center_hz = BAND_TOP_HZ - 25000 - rng.uniform(0.5, 0.6) * rate_hz
    else:
        center_hz = rng.uniform(122.5e6, 135.5e6)
    # Users tune onto a channel, between two, or anywhere.
    return round(center_hz / WIDE_HZ) * WIDE_HZ + int(rng.choice((0, 12500, 100 * rng.integers(-120, 120))))
