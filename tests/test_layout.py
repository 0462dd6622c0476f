import ast
from pathlib import Path

import midrib
from midrib.jobs.source_hash import _imports

PACKAGE = Path(midrib.__file__).parent
FLOORS = """errors process crs cloud files progress settings io kernels geometry medial partition instances
features evaluation models simulate pipeline report jobs cli"""


def test_each_part_imports_only_those_before_it():
    floors = FLOORS.split()
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        imported = {
            name.split(".")[1]
            for name in _imports(ast.parse(path.read_bytes()))
            if name.startswith("midrib.")
        }
        assert imported <= set(floors[: floors.index(own) + 1]), path
