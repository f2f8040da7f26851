"""What the peers' scripts share: their inputs, their clock and their report."""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


def load(folder: Path, name: str) -> Array:
    """A matrix stored as native doubles: its number of columns, then its rows."""
    numbers = np.fromfile(folder / name)
    return numbers[1:].reshape(-1, int(numbers[0]))


def optional(folder: Path, name: str) -> Array | None:
    return load(folder, name) if (folder / name).exists() else None


def settings(folder: Path) -> dict[str, Any]:
    """`steps`, `grid` (width, height, lattice, torus), `rule` and `own_covariances`."""
    return dict(json.loads((folder / "settings.json").read_text()))


def map_quality(folder: Path, codebook: Array, epochs: int) -> str:
    """The errors of a map, whose cells are in galsort's order, on the held-out rows."""
    width, height, lattice, torus = settings(folder)["grid"]
    held, cells = load(folder, "held"), codebook.reshape(width * height, -1).astype(float)
    best = np.argpartition((cells**2).sum(axis=1) - 2 * held @ cells.T, 1, axis=1)[:, :2]
    y, x = np.divmod(best, width)
    across, down = np.abs(np.diff(x + (lattice == "hex") * (y % 2) / 2)), np.abs(np.diff(y))
    if torus:
        across, down = np.minimum(across, width - across), np.minimum(down, height - down)
    error, apart = np.linalg.norm(held - cells[best[:, 0]], axis=1), (across > 1) | (down > 1)
    return f"held-out QE {error.mean():.3f}, TE {apart.mean():.3f} after {epochs} epochs"


def race(units: int, work: Callable[[], T], quality: Callable[[T], str]) -> None:
    """Print the best time per unit over BENCH_SECONDS of runs: at least two, unless one takes three times that."""
    enough = float(os.environ["BENCH_SECONDS"])
    times: list[float] = []
    while sum(times) < enough * (3 if len(times) < 2 else 1):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(times) / units, "peak_mb": peak_mb(), "quality": quality(result)}))


def peak_mb() -> float | None:
    """Known on Linux only. getrusage would count the process that started this one."""
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024 if status.exists() else None


def main(runners: Mapping[str, Callable[[Path], None]]) -> None:
    """Run the runner that the first argument names on the folder that the second names."""
    warnings.simplefilter("ignore")
    runners[sys.argv[1]](Path(sys.argv[2]))
