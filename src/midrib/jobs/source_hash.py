"""A hash of the code behind a job, because Snakemake does not look into imported modules."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from midrib.models.table import model_modules

_SOURCE_ROOT = Path(__file__).parents[2]


@cache
def source_hash(*modules: str) -> str:
    """Hash these modules and all of Midrib that they import, but not comments, docstrings or layout.

    `package.*` stands for every file of a package: templates, and modules that it imports by name.
    """
    waiting = [path for module in modules for path in _files(module)]
    contents: dict[Path, str] = {}
    while waiting:
        if (path := waiting.pop()) not in contents:
            contents[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256("".join(contents[path] for path in sorted(contents)).encode()).hexdigest()[:16]


def labelling_hash(*modules: str) -> str:
    """Hash modules with the formats, stages and models, which labelling imports by name."""
    return source_hash(*modules, "midrib.io.*", "midrib.pipeline.stages.*", *model_modules())


def _files(module: str) -> list[Path]:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    candidates = (
        path.parent.glob("*") if path.name == "*" else (path.with_suffix(".py"), path / "__init__.py")
    )
    return [
        candidate for candidate in candidates if candidate.suffix in (".py", ".html") and candidate.is_file()
    ]


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return text, []
    tree = _WithoutProse().visit(ast.parse(text))
    return ast.dump(tree), [
        file for name in _imports(tree) if name.startswith("midrib.") for file in _files(name)
    ]


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names))


class _WithoutProse(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node
