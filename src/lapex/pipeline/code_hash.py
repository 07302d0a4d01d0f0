"""Digests of the code that a job runs, since Snakemake doesn't follow a script's imports.

A digest ignores comments, docstrings, formatting and the wording of errors. It also ignores the
declaration of a setting, unless the job's code reads an attribute of that name.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lapex.registry import Entry

PACKAGE = Path(__file__).resolve().parents[1]
LIBRARIES = re.compile(r"/(site|dist)-packages\b|/lib(64)?/python3")

WITHOUT_EFFECT = {
    PACKAGE / name
    for name in (
        "__init__.py",  # only points at other modules
        "durations.py",  # this and the next four only word messages
        "errors.py",
        "pipeline/console_mode.py",
        "pipeline/job.py",
        "pipeline/progress.py",
        "pipeline/gpu/preflight.py",  # only turns accelerations off, as `compute` does
    )
}


class Source(NamedTuple):
    """What a digest needs to know of one file."""

    code: str
    settings: list[tuple[str, str]]
    """The name and the declaration of each setting. They are left out of `code`."""
    attributes: set[str]
    imports: set[Path]


def _file_of(module: str, folders: Iterable[Path]) -> Path | None:
    places = (folder.joinpath(*module.split(".")) for folder in folders)
    paths = (path for place in places for path in (Path(f"{place}.py"), place / "__init__.py"))
    return next(filter(Path.is_file, paths), None)


def _imports(tree: ast.Module, path: Path) -> Iterator[Path | None]:
    """The imported files that are part of lapex or the user's own. Libraries are left out."""
    folders = [Path(folder).absolute() for folder in (str(path.parent), *sys.path)]
    folders = [folder for folder in folders if not LIBRARIES.search(folder.as_posix())]
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names = [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            names = [node.module or "", *(f"{node.module or ''}.{name}" for name in names)]
        for name in names:
            if level := getattr(node, "level", 0):
                yield _file_of(name, [path.parents[level - 1]])
            elif name.partition(".")[0] == "lapex":
                yield _file_of(name, [PACKAGE.parent])
            elif not path.is_relative_to(PACKAGE):
                with_parents = accumulate(name.split("."), "{}.{}".format)
                yield from (_file_of(module, folders) for module in with_parents)


@cache
def _read(path: Path) -> Source:
    tree, settings = ast.parse(path.read_bytes(), path), []
    declares_settings = path.is_relative_to(PACKAGE) and "settings" in (path.stem, path.parent.name)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            node.exc.args = []
        if isinstance(node, ast.ClassDef) and declares_settings:
            fields = [line for line in node.body if isinstance(line, ast.AnnAssign)]
            settings += [(ast.unparse(field.target), ast.unparse(field)) for field in fields]
            node.body = [line for line in node.body if line not in fields]
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return Source(ast.unparse(tree), settings, attributes, set(filter(None, _imports(tree, path))))


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _digest(modules: Iterable[str], skipped: set[Path], more: Iterable[str]) -> str:
    """`modules` are paths of files or names of lapex's modules. Their imports count too."""
    sources: dict[Path, Source] = {}
    waiting = [Path(m) if m.endswith(".py") else _file_of(m, [PACKAGE.parent]) for m in modules]
    while waiting:
        if (path := waiting.pop()) and path not in sources and path not in skipped:
            sources[path] = _read(path)
            waiting += sources[path].imports
    used = {name for source in sources.values() for name in source.attributes}
    parts = [source.code for source in sources.values()]
    parts += [line for source in sources.values() for name, line in source.settings if name in used]
    return hashlib.sha256("\0".join(sorted([*parts, *more])).encode()).hexdigest()[:16]


@cache
def code_hash(*modules: str, data: str | None = None) -> str:
    """The digest of a cheap job, such as a table's. `data` is a glob of files in the package."""
    texts = [path.read_text(encoding="utf-8") for path in (PACKAGE.glob(data) if data else ())]
    return _digest(modules, WITHOUT_EFFECT, texts)


@cache
def run_hash(modules: tuple[str, ...], entries: tuple[Entry, ...]) -> str:
    """The digest of a computing job. Of the registry, only the entries that it loads count."""
    facts = [repr((entry.attribute, entry.members, entry.tasks)) for entry in entries]
    modules += tuple(entry.module for entry in entries)
    return _digest(modules, {*WITHOUT_EFFECT, PACKAGE / "registry.py"}, facts)
