"""A digest of the code that a job runs, since Snakemake doesn't follow a script's imports."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

UNFOLLOWED = {"lapex", "lapex.registry"}
"""They only point at other modules. A rule names the registry's entries that it loads."""
UNFOLLOWED |= {f"lapex.{name}" for name in ("durations", "errors", "jobs.harness", "jobs.progress")}
"""These only word messages, so they change no result."""
UNFOLLOWED |= {"lapex.gpu", "lapex.gpu.preflight"}
"""It only turns accelerations off, as the `compute` settings do."""


def _file_of(module: str) -> Path | None:
    if module.endswith(".py"):  # a user's file
        return Path(module)
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return next((p for p in (path.with_suffix(".py"), path / "__init__.py") if p.is_file()), None)


@cache
def _imports(path: Path) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return {name for name in names - UNFOLLOWED if name.startswith("lapex.")}


def modules_behind(*modules: str) -> dict[str, Path]:
    """The modules, and all of lapex that they import, directly or not."""
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and (path := _file_of(module)):
            found[module] = path
            waiting += _imports(path)
    return found


@cache
def code_hash(*modules: str, data: str | None = None) -> str:
    """`data` is a glob of further files in the package."""
    paths = {*modules_behind(*modules).values(), *(PACKAGE.glob(data) if data else ())}
    digest = hashlib.sha256()
    for path in sorted(paths):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
