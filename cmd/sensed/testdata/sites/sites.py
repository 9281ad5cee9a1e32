#!/usr/bin/python3
"""Scores sensed on random minutes at noisy sites.

The scenes are modelled from physics, and share nothing with sensed's simulator or its training. Never train on them, or
they stop being a second opinion. Real speech and ACARS are used where ../shared/data lies beside the repository, so a
seed gives another scene without it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from audio import Recordings
from interference import add_interference
from scene import Site
from score import Row, Score
from traffic import add_traffic

DATA = Path(__file__).resolve().parents[5] / "shared/data"
DEFAULT_DETECTOR = "default"


def make_site(seed: int, real: Recordings) -> Site:
    site = Site(seed, real)
    add_interference(site)
    add_traffic(site)
    site.calls.sort(key=lambda call: call.start_s)
    return site


def save(site: Site, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    truth = {"receiver": site.receiver.traits, "calls": list(map(asdict, site.calls)), "artefacts": list(map(asdict, site.artefacts))}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1, default=float))
    site.receiver.write(folder / site.file_name)
    return folder / site.file_name


def analyze(sensed: str, recording: Path, detector: str) -> list[Row]:
    command = [sensed, "analyze", str(recording), "--format", "jsonl"]
    if detector != DEFAULT_DETECTOR:
        command += ["--detector", detector]
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        sys.exit(f"cannot run {sensed}: {error.strerror}")
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr}")
    rows = map(json.loads, done.stdout.splitlines())
    return [Row.of(fields) for fields in rows if not fields.get("withdrawn")]


def print_table(figures: dict[str, dict[str, float]]) -> None:
    print(f"{'':18}" + "".join(f"{detector:>12}" for detector in figures))
    for name in next(iter(figures.values())):
        print(f"{name:18}" + "".join(f"{round(column[name], 3):>12g}" for column in figures.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sensed", metavar="SENSED", help="the program to score")
    parser.add_argument("--sites", type=int, default=10, metavar="N", help="how many sites, of a minute each (default: 10)")
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="the first site's seed; the others count on (default: 1)")
    parser.add_argument("--detector", nargs="+", action="extend", metavar="D", help="detectors to score (default: the program's own)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each recording and its truth.json in DIR/SEED")
    parser.add_argument("--verbose", action="store_true", help="list each mistake, with what was truly there")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    args = parser.parse_args()
    if args.sites < 1 or args.seed < 0:
        parser.error("--sites must be at least 1, and --seed at least 0")

    real = Recordings.read(DATA)
    if not real.digits:
        print(f"All audio is synthetic: there is none in {DATA}", file=sys.stderr)
    scores = {detector: Score() for detector in args.detector or [DEFAULT_DETECTOR]}
    for seed in range(args.seed, args.seed + args.sites):
        site = make_site(seed, real)
        with tempfile.TemporaryDirectory(prefix="sensed-site") as scratch:
            recording = save(site, (args.keep or Path(scratch)) / str(seed))
            for detector, score in scores.items():
                mistakes = score.add(site, analyze(args.sensed, recording, detector))
                if args.verbose and mistakes:
                    print(f"seed {seed}, {detector}: {site.file_name}, with {', '.join(site.receiver.traits)}", *mistakes,
                          sep="\n  ", file=sys.stderr if args.json else sys.stdout, flush=True)
    figures = {detector: score.figures() for detector, score in scores.items()}
    if args.json:
        print(json.dumps(figures))
    else:
        print_table(figures)


if __name__ == "__main__":
    main()
