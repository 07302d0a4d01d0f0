"""Registers users' own methods and utilities, so that every study can use them by name."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import lapex
from lapex.support.errors import LapexError
from lapex.support.registry import (
    BASELINES,
    METHODS,
    TASKS,
    THESIS_METHODS,
    UTILITIES,
    Entry,
    Registry,
    Tasks,
)

T = TypeVar("T", bound=Callable[..., object])


def _register(registry: Registry, name: str, members: bool, target: T, tasks: Tasks = ()) -> T:
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_]*", name)):
        raise LapexError(f"A {registry.kind}'s name is lower-case letters, digits and _: {name!r}.")
    # A plug-in may reuse the name of a survey method, since the plug-in may be the older one.
    reserved = THESIS_METHODS if registry is METHODS else registry
    if name in BASELINES or (name in reserved and not reserved[name].plugin):
        raise LapexError(
            f"lapex already has a {registry.kind} called '{name}'. Choose another name."
        )
    reads = tuple(dict.fromkeys(key for entry in registry.values() for key in entry.reads))
    source = inspect.currentframe().f_back.f_back.f_code.co_filename  # type: ignore[union-attr]
    registry[name] = Entry(source, "", name, reads, members, tasks, plugin=target)
    return target


def register_method(
    name: str, *, members: bool = False, classifies: bool = False
) -> Callable[[T], T]:
    """Register the decorated subclass of `lapex.Estimator` as a method.

    Set `members` if it predicts with several members, as an ensemble does. Set `classifies` if it
    supports classification as well as regression.
    """

    def decorate(estimator: T) -> T:
        is_estimator = isinstance(estimator, type) and issubclass(estimator, lapex.Estimator)
        if not is_estimator or inspect.isabstract(estimator):
            raise LapexError(f"The method '{name}' must be a lapex.Estimator with a `predict`.")
        return _register(METHODS, name, members, estimator, TASKS if classifies else TASKS[:1])

    return decorate


def register_utility(name: str, *, members: bool = False) -> Callable[[T], T]:
    """Register the decorated function, which takes an outcome and settings, as a utility.

    Set `members` if it compares the predictions of a model's members.
    """
    return lambda utility: _register(UTILITIES, name, members, utility)


def names_in(registry: Registry) -> list[str]:
    return [name for name, entry in registry.items() if entry.plugin]


def load(paths: Iterable[str]) -> None:
    """Run the plug-in files that the config names."""
    for index, path in enumerate(paths):
        if not (Path(path).is_file() and path.endswith(".py")):
            raise LapexError(f"plugins= names {path}, and there is no such Python file.")
        module = sys.modules[f"lapex_plugin_{index}"] = ModuleType(f"lapex_plugin_{index}")
        module.__file__ = path
        sys.path.append(str(Path(path).parent))  # so that it can import its neighbours
        try:
            SourceFileLoader(module.__name__, path).exec_module(module)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == path]
            place = f"{path}, line {lines[-1]}" if lines else path
            raise LapexError(f"{place}: {type(error).__name__}: {error}") from None
        if not any(entry.module == path for entry in (*METHODS.values(), *UTILITIES.values())):
            raise LapexError(
                f"{path} registers nothing. Use @lapex.register_method or @lapex.register_utility."
            )
