"""Digests of the code that a job runs, since Snakemake doesn't follow a script's imports.

A digest ignores comments, docstrings, formatting, logged messages and the wording of raised errors.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import lapex
from lapex.pipeline import libraries
from lapex.support.registry import METHODS, UTILITIES, Entry

PACKAGE = Path(__file__).resolve().parents[1]
REGISTRY = "support/registry.py"
INSTALLED = re.compile(r"/(site|dist)-packages\b|/lib(64)?/python3")
"""Matches the folders of libraries, whose code counts only through their versions."""
MESSAGES = ("log.debug", "log.info", "log.warning", "log.error")
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
"""The fields in which a statement holds other statements."""


class Code(NamedTuple):
    digest: str
    libraries: Mapping[str, str]
    """The version of each library that the code imports and that can change a result."""


class Source(NamedTuple):
    """What a digest needs to know of one file."""

    digest: str
    imported_files: set[Path]
    imported_libraries: set[str]


def _file_of(module: str, folders: Iterable[Path]) -> Path | None:
    for folder in folders:
        place = folder.joinpath(*module.split("."))
        for path in (Path(f"{place}.py"), place / "__init__.py"):
            if path.is_file():
                return path
    return None


def _has_effect(statement: ast.AST) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    is_for_type_checkers = (
        isinstance(statement, ast.If)
        and ast.unparse(statement.test) == "TYPE_CHECKING"
        and not statement.orelse
    )
    call = statement.value if isinstance(statement, ast.Expr) else None
    is_message = isinstance(call, ast.Call) and ast.unparse(call.func) in MESSAGES
    return not (is_docstring or is_for_type_checkers or is_message)


def _strip(node: ast.AST) -> Iterator[ast.Import | ast.ImportFrom]:
    """Remove from the tree what can't change a result, and yield its imports."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        node.exc.args = []
    for block in BLOCKS:
        statements = getattr(node, block, [])
        statements[:] = filter(_has_effect, statements)
        for statement in statements:
            yield from _strip(statement)


def _modules_in(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    """The names that may be modules which the statement loads, with the packages above them."""
    for alias in statement.names:
        name = alias.name
        if isinstance(statement, ast.ImportFrom) and statement.module:
            name = f"{statement.module}.{name}"
        yield from accumulate(name.split("."), "{}.{}".format)


@cache
def _file_in_package(module: str) -> Path | None:
    return _file_of(module, [PACKAGE.parent])


@cache
def _read(path: Path, without_tables: bool = False) -> Source:
    """`without_tables` leaves out the assignments at the top level of the file."""
    tree = ast.parse(path.read_bytes(), path)
    if without_tables:
        tree.body = [line for line in tree.body if not isinstance(line, ast.Assign)]
    is_lapex = path.is_relative_to(PACKAGE)
    folders = [Path(folder).absolute() for folder in (str(path.parent), *sys.path)]
    own_folders = [folder for folder in folders if not INSTALLED.search(folder.as_posix())]
    files: set[Path | None] = set()
    used: set[str] = set()
    for statement in _strip(tree):
        level = getattr(statement, "level", 0)
        if level and (package := path.parents[level - 1] / "__init__.py").is_file():
            files.add(package)
        for module in _modules_in(statement):
            if level:
                files.add(_file_of(module, [path.parents[level - 1]]))
            elif module.partition(".")[0] == "lapex":
                files.add(_file_in_package(module))
            elif is_lapex:
                used.update(libraries.COMPUTING.get(module, ()))
            elif neighbour := _file_of(module, own_folders):
                files.add(neighbour)
            else:
                used.update(libraries.behind(module))
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()
    return Source(digest, {file for file in files if file}, used)


def _code(modules: Iterable[str], facts: Iterable[str], with_labels: bool) -> Code:
    """`modules` are paths of files or names of lapex's modules. Their imports count too."""
    sources: dict[Path, Source] = {}
    waiting = [Path(m) if m.endswith(".py") else _file_in_package(m) for m in modules]
    registry = PACKAGE / REGISTRY
    while waiting:
        path = waiting.pop()
        if path and path not in sources:
            sources[path] = _read(path, without_tables=not with_labels and path == registry)
            waiting += sources[path].imported_files
    parts = sorted([*(source.digest for source in sources.values()), *facts])
    used = {name for source in sources.values() for name in source.imported_libraries}
    return Code(
        hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16], libraries.versions(used)
    )


@cache
def reporting_digest(*modules: str, data: tuple[str, ...] = ()) -> str:
    """The digest of a cheap job, such as a table's. `data` has globs of files in the package."""
    texts = [path.read_text(encoding="utf-8") for glob in data for path in PACKAGE.glob(glob)]
    code = _code(modules, texts, with_labels=True)
    return f"{code.digest} {code.libraries}"


@cache
def computing_code(modules: tuple[str, ...], entries: tuple[Entry, ...]) -> Code:
    """The code of a job that computes. Of the registry's tables, only its `entries` count."""
    if any(entry.plugin for entry in entries):
        # A plug-in can use the whole API, and can call any method or utility by its name.
        entries += (*METHODS.values(), *UTILITIES.values())
        modules += tuple(lapex._HOMES.values())
    facts = {repr((e.attribute, e.reads, e.members, e.tasks, e.family)) for e in entries}
    return _code([*modules, *(entry.module for entry in entries)], facts, with_labels=False)
