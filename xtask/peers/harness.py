"""What the peers' scripts share: their inputs, their clock and their report."""

import json
import resource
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


def race(units: int, work: Callable[[], T], quality: Callable[[T], str]) -> None:
    """Print the best time per unit over three seconds of runs, and at least two unless one takes ten."""
    times: list[float] = []
    while sum(times) < 3 or (len(times) < 2 and sum(times) < 10):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    known = peak if sys.platform == "linux" else None
    print(json.dumps({"seconds": min(times) / units, "quality": quality(result), "peak_mb": known}))


def main(runners: Mapping[str, Callable[[Path], None]]) -> None:
    """Run the runner that the first argument names on the folder that the second names."""
    warnings.simplefilter("ignore")
    runners[sys.argv[1]](Path(sys.argv[2]))
