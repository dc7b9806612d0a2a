import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fastmeta.kernels import tokenize

is_checked = bool(os.environ.get("NUMBA_BOUNDSCHECK"))


@pytest.mark.skipif(is_checked, reason="this is that run")
def test_everything_again_with_bounds_checks(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-p",
        "no:cacheprovider",
        "-k",
        "not shared and not manual and not browser",
        Path(__file__).parent,
    ]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:]


@pytest.mark.skipif(not is_checked, reason="would read past an array")
def test_the_checks_are_on():
    with pytest.raises(IndexError):
        tokenize.join_ranges(np.zeros(4, np.uint8), np.array([2]), np.array([9]))
