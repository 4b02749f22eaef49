#!/usr/bin/env python3
"""Measure Sluice, and then a peer, each time on a fresh control plane. See docs/performance.md."""

import argparse
import json
import os
import signal
import statistics
import sys
from collections import defaultdict
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("support", "process")]
from cluster_report import publish  # noqa: E402
from cluster_rig import Rig  # noqa: E402
from cluster_scenarios import SCENARIOS  # noqa: E402
from control_plane import ROOT  # noqa: E402
from manager import SLUICE  # noqa: E402


def case(text):
    name, _, jobs = text.partition("=")
    if name not in SCENARIOS or (jobs and not (jobs.isdecimal() and int(jobs) >= 2)):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not one of {', '.join(SCENARIOS)}, alone or with =JOBS of at least 2")
    return name, int(jobs or SCENARIOS[name][1])


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=case, metavar="SCENARIO[=JOBS]", help=", ".join(SCENARIOS))
    parser.add_argument("--runs", type=int, default=3, help="of which the median is taken")
    parser.add_argument("--peer", type=Path, help="another manager that takes Kueue's flags")
    parser.add_argument("--peer-crds", type=Path, default=ROOT / "crds", help="the folder of its CRDs")
    parser.add_argument("--peer-name", default="peer", help="for the table and the chart")
    parser.add_argument("--out", type=Path, required=True, help="the folder for figures.json and chart.svg")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.peer and not (arguments.peer.is_file() and os.access(arguments.peer, os.X_OK)):
        parser.error(f"--peer: {arguments.peer} is not a program")
    if not arguments.peer_crds.is_dir():
        parser.error(f"--peer-crds: {arguments.peer_crds} is not a folder")
    if len(dict(arguments.cases)) < len(arguments.cases):
        parser.error("a scenario is named twice")
    return arguments


def main():
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))  # so that the servers are stopped
    managers = [("Sluice", SLUICE, ROOT / "crds")]
    if arguments.peer:
        managers.append((arguments.peer_name, arguments.peer.resolve(), arguments.peer_crds))
    runs = defaultdict(lambda: [[] for _ in managers])
    arguments.out.mkdir(parents=True, exist_ok=True)
    for scenario, jobs in arguments.cases:
        # The managers take turns, so that a slow spell of the machine falls on both.
        for _ in range(arguments.runs):
            for index, (name, program, crds) in enumerate(managers):
                with Rig(program, crds) as rig:
                    measured = SCENARIOS[scenario][0](rig, jobs)
                print(f"{scenario}, {name}:", {key: round(value, 2) for key, value in measured.items()}, file=sys.stderr)
                for figure, value in measured.items():
                    runs[f"{scenario}: {figure}"][index].append(value)
        figures = {"managers": [name for name, _, _ in managers], "jobs": dict(arguments.cases),
                   "cores": len(os.sched_getaffinity(0)), "runs": runs,
                   "medians": {figure: list(map(statistics.median, values)) for figure, values in runs.items()}}
        (arguments.out / "figures.json").write_text(json.dumps(figures, indent=1) + "\n")
    publish(figures, arguments.out / "chart.svg")


if __name__ == "__main__":
    main()
