import os
import subprocess
import sys

SCRIPT = """
import logging, numba, numpy
from midrib.geometry.cells import cell_means
logging.basicConfig(level=logging.INFO, format="%(message)s")
numba.njit(lambda: 1)()
print([cell_means(numpy.zeros(2, int), numpy.array([[1], [4]], kind), 1).item() for kind in ("i4", "f4")])
"""


def run(cache):
    command, environment = [sys.executable, "-c", SCRIPT], os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run(command, env=environment, capture_output=True, check=True, text=True)
    assert done.stdout == "[2.5, 2.5]\n"
    return done.stderr, {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbc")}


def test_only_the_first_run_compiles_and_it_says_so(tmp_path):
    said, written = run(tmp_path)
    assert said == "Compiling the kernels of midrib.geometry for this machine; this happens once\n"
    assert written and run(tmp_path) == ("", written)


def test_code_for_other_types_is_never_run(tmp_path):
    """Two first runs at once can each give one file's name to a different signature."""
    first, second = run(tmp_path)[1]
    second.write_bytes(first.read_bytes())
    run(tmp_path)
