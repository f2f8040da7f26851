import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Simulated rows in four overlapping blobs."""
    rng = np.random.default_rng(0)
    return (3 * np.eye(4)[np.arange(3000) % 4] + rng.normal(size=(3000, 4))) @ (np.eye(4) + 0.2)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the installed command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: subprocess.run(
        [sys.executable, "-m", "galsort", *map(str, args)], check=True, capture_output=True
    )
