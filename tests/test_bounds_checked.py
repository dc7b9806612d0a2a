import os

import numpy as np
import pytest

from fastmeta.kernels import tokenize

is_checked = bool(os.environ.get("NUMBA_BOUNDSCHECK"))


@pytest.mark.skipif(is_checked, reason="this is that run")
def test_everything_again_with_bounds_checks(checked_run):
    process, log = checked_run
    assert process.wait() == 0, log.read_text()[-4000:]


@pytest.mark.skipif(not is_checked, reason="would read past an array")
def test_the_checks_are_on():
    with pytest.raises(IndexError):
        tokenize.join_ranges(np.zeros(4, np.uint8), np.array([2]), np.array([9]))
