import os
import subprocess
import sys

SCRIPT = """
import logging, numba, numpy
from midrib.geometry.points import localised
logging.basicConfig(level=logging.INFO, format="%(message)s")
numba.njit(lambda: 1)()
localised(numpy.eye(3)), localised(numpy.eye(3, dtype="f4"))
"""


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    command, environment = [sys.executable, "-c", SCRIPT], os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, check=True).stderr for _ in range(2)
    )
    assert first == b"Compiling the kernels of midrib.geometry for this machine; this happens once\n"
    assert second == b""
