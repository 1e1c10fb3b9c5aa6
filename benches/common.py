"""What the benchmarks share: running alloymap, and reading the benchmark tables."""

import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "alloymap"
CLASS_TABLES = ["ss_nss", "fcc_dp_bcc", "four_phases"]
PROPERTY_TABLES = [
    "batio3_d33",
    "batio3_electrostrain",
    "batio3_energy_storage",
    "hea_fracture_strain",
    "hea_ht_strength",
    "niti_sma",
]
TABLES = [*CLASS_TABLES, "hardness", *PROPERTY_TABLES]


@dataclass
class Outcome:
    value: Any
    seconds: float
    cpu_seconds: float


def run(*command: object) -> Outcome:
    """Runs a program that prints one JSON value."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if not done.stdout:
        sys.exit(f"{command} failed: {done.stderr}")
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Outcome(json.loads(done.stdout), seconds, cpu_seconds)


def alloymap(*arguments: object) -> Outcome:
    return run(BINARY, *arguments, "--json")


def table(name: str) -> Path:
    """A table in the folder that is the benchmark's first argument."""
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER_OF_TABLES")
    return Path(sys.argv[1]) / f"{name}.csv"
