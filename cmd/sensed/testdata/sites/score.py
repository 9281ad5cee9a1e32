"""Sets the rows that sensed printed beside a site's truth."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from receiver import DURATION_S
from scene import NARROW_HZ, Call, Site

# A short burst may be reported this far from where it was.
SLACK_S = 0.05
KIND_FROM_DBHZ = 45


@dataclass
class Row:
    kind: str
    channel_hz: float
    carrier_hz: float
    start_s: float
    end_s: float
    cn0_dbhz: float
    blocked: bool

    @staticmethod
    def of(fields: dict[str, Any]) -> "Row":
        return Row(fields["kind"], fields["frequency_hz"], fields["frequency_hz"] + fields["offset_hz"], fields["start_s"],
                   fields["start_s"] + fields["duration_s"], fields["cn0_dbhz"], fields["blocked"])

    def __str__(self) -> str:
        return f"{self.kind} at {self.carrier_hz / 1e6:.4f}, {self.start_s:.2f}-{self.end_s:.2f} s, {self.cn0_dbhz or 0:.0f} dB-Hz"


def _channel(of: Row | Call) -> int:
    return round(of.channel_hz / NARROW_HZ)


def _shared_s(row: Row, call: Call) -> float:
    if _channel(row) != _channel(call):
        return 0
    return max(0, min(row.end_s, call.end_s + SLACK_S) - max(row.start_s, call.start_s - SLACK_S))


def _busy_s(events: list[Row] | list[Call]) -> dict[int, float]:
    """Each channel's busy time, where events that overlap count once."""
    busy_s: dict[int, float] = defaultdict(float)
    until_s: dict[int, float] = defaultdict(float)
    for event in sorted(events, key=lambda e: e.start_s):
        channel = _channel(event)
        busy_s[channel] += max(0, event.end_s - max(event.start_s, until_s[channel]))
        until_s[channel] = max(until_s[channel], event.end_s)
    return busy_s


def _surroundings(site: Site, offset_hz: float, start_s: float, end_s: float, but: Call | None = None) -> str:
    """The strongest things that were truly near a place."""
    near = [*(a for a in site.artefacts if a.near(offset_hz, 4200, start_s, end_s)),
            *(c for c in site.calls if c is not but and abs(c.offset_hz - offset_hz) < c.half_width_hz + 6000
              and c.start_s - 0.5 < end_s and start_s < c.end_s + 0.5)]
    near.sort(key=lambda e: -e.cn0_dbhz)
    return f"\n      near {offset_hz:+.0f} Hz: " + ("; ".join(map(str, near[:3])) or "only noise")


@dataclass
class Score:
    """One detector's totals."""

    calls: int = 0
    found_once: int = 0
    missed: int = 0
    split: int = 0
    phantoms: int = 0
    false_beacons: int = 0
    kinds_judged: int = 0
    kinds_right: int = 0
    wrongly_blocked: int = 0
    worst_busy_error: float = 0
    # Listening time, scaled to a span of 2.4 MHz.
    hours: float = 0

    def add(self, site: Site, rows: list[Row]) -> list[str]:
        """Scores one site, and describes each mistake."""
        self.hours += DURATION_S / 3600 * site.rate_hz / 2.4e6
        mistakes = []
        rows_of: dict[int, list[Row]] = defaultdict(list)
        for row in rows:
            shared_s = [_shared_s(row, call) for call in site.calls]
            # A row belongs to the call that it covers most, unless it mostly covers no call at all.
            if any(shared_s) and sum(shared_s) > (row.end_s - row.start_s) / 2 - 0.25:
                best = shared_s.index(max(shared_s))
                rows_of[best].append(row)
                truth = site.calls[best].kind
            else:
                self.phantoms += 1
                mistakes.append(f"phantom: {row}" + _surroundings(site, row.carrier_hz - site.center_hz, row.start_s, row.end_s))
                truth = "no call"
            if row.kind == "elt" and truth != "elt":
                self.false_beacons += 1
                mistakes.append(f"false beacon: {row} was {truth}")
        for index, call in enumerate(site.calls):
            merged = any(_shared_s(row, call) > (call.end_s - call.start_s) / 2 for row in rows)
            if faults := self._add_call(call, rows_of[index], merged):
                mistakes.append(f"{', '.join(faults)}: {call}" + _surroundings(site, call.offset_hz, call.start_s, call.end_s, call))
        true_s, said_s = _busy_s(site.calls), _busy_s(rows)
        for channel in sorted({*true_s, *said_s}):
            error = abs(said_s[channel] - true_s[channel]) / DURATION_S
            self.worst_busy_error = max(self.worst_busy_error, error)
            if error > 0.01 and true_s[channel]:
                mistakes.append(f"busy time: {said_s[channel]:.1f} s on {channel * NARROW_HZ / 1e6:.4f}, and truly {true_s[channel]:.1f} s")
        return mistakes

    def _add_call(self, call: Call, rows: list[Row], merged: bool) -> list[str]:
        self.calls += 1
        if not rows:
            self.missed += 1
            return ["missed, inside another row" if merged else "missed"]
        faults = []
        if len(rows) == 1:
            self.found_once += 1
        else:
            self.split += 1
            faults.append("split into " + " and ".join(f"{row.start_s:.2f}-{row.end_s:.2f}" for row in rows))
        if call.cn0_dbhz >= KIND_FROM_DBHZ:
            kind = max(rows, key=lambda row: _shared_s(row, call)).kind
            self.kinds_judged += 1
            self.kinds_right += kind == call.kind
            if kind != call.kind:
                faults.append(f"named {kind}")
        # No two calls ever share a channel at once.
        if any(row.blocked for row in rows):
            self.wrongly_blocked += 1
            faults.append("wrongly blocked")
        return faults

    def figures(self) -> dict[str, float]:
        """The names serve as the units of Go's benchmark metrics."""
        return {
            "calls": self.calls,
            "found-once": self.found_once,
            "found-once-%": 100 * self.found_once / max(1, self.calls),
            "missed": self.missed,
            "split": self.split,
            "phantoms": self.phantoms,
            "phantoms/h/2.4MHz": self.phantoms / self.hours,
            "false-beacons": self.false_beacons,
            "right-kinds-%": 100 * self.kinds_right / max(1, self.kinds_judged),
            "wrongly-blocked": self.wrongly_blocked,
            "worst-busy-error": self.worst_busy_error,
        }
