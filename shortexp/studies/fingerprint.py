"""Short hashes of data, settings and code that hold across machines.

``joblib.hash`` would not do: it hashes pickles, which change with library versions.
"""

import ast
import dis
import hashlib
import inspect
import json
import textwrap
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

_INSTALLED = {"shortexp", "sklearn", "numpy", "scipy", "pandas", "joblib", "nltk"}


def fingerprint(*values: Any) -> str:
    """Hash values by their content.

    An estimator counts by its class and the parameters that differ from the defaults.
    A function of your own, or a method of a notebook's class, counts by its code,
    without comments and layout, and by the variables and functions that it refers to.
    Any other object counts by its ``fingerprint`` attribute if it has one, and else by
    its public attributes.

    Examples
    --------
    >>> fingerprint(["a", "b"]) == fingerprint(pd.Series(["a", "b"]))
    True
    >>> fingerprint(["a", "b"]) == fingerprint(["ab", ""])
    False
    """
    seen: set[int] = set()
    # Code may refer to itself, which ``seen`` cuts short.
    text = json.dumps(
        _plain(values),
        default=lambda value: _plain(_describe(value, seen)),
        check_circular=False,
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    """Turn the dicts whose keys JSON refuses into lists of pairs, at any depth."""
    if isinstance(value, dict):
        if all(isinstance(key, str | int | float | None) for key in value):
            return {key: _plain(item) for key, item in value.items()}
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    return value


def _describe_class(cls: type) -> Any:
    """Give a class's name, and the methods that a notebook defines."""
    methods = [
        member
        for base in cls.__mro__
        if base.__module__ == "__main__"
        for name, member in vars(base).items()
        if isinstance(member, FunctionType) and not name.startswith("__annotate")
    ]
    return [cls.__name__, methods] if methods else cls.__name__


def _names(code: CodeType) -> Iterator[str]:
    """Yield the global names that code reads; attribute names are not among them."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _describe_function(function: FunctionType) -> Any:
    try:
        code = ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except (OSError, SyntaxError):
        # Typed at a bare prompt, or a lambda inside a longer expression.
        raw = function.__code__
        constants = [c for c in raw.co_consts if not isinstance(c, CodeType)]
        code = repr((raw.co_code, constants, raw.co_names))
    scope = function.__globals__
    used = {name: scope[name] for name in _names(function.__code__) if name in scope}
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    defaults = [function.__defaults__, function.__kwdefaults__]
    return [code, sorted(used.items()), closure, defaults]


def _describe(value: Any, seen: set[int]) -> Any:
    """Reduce what JSON cannot write to something closer to what it can."""
    if isinstance(value, pd.DataFrame):
        return [[str(name), column] for name, column in value.items()]
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if sparse.issparse(value):
        matrix = sparse.csr_array(value).sorted_indices()
        return [matrix.shape, matrix.indptr, matrix.indices, matrix.data.round(10)]
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, FunctionType):
        if value.__module__.partition(".")[0] in _INSTALLED or id(value) in seen:
            return value.__name__
        seen.add(id(value))
        return _describe_function(value)
    if isinstance(value, type):
        return _describe_class(value)
    if hasattr(value, "__wrapped__"):  # such as a function under functools.cache
        return value.__wrapped__
    if isinstance(value, ModuleType) or inspect.isroutine(value):
        return value.__name__
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    if isinstance(value, BaseEstimator):
        defaults = inspect.signature(type(value)).parameters
        changed = {
            name: setting
            for name, setting in value.get_params(deep=False).items()
            if fingerprint(setting) != fingerprint(defaults[name].default)
        }
        return [type(value), changed]
    if hasattr(value, "__dict__"):
        public = {k: v for k, v in vars(value).items() if not k.startswith("_")}
        return [type(value), sorted(public.items())]
    return repr(value)
