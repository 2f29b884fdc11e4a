"""Compiled functions that are safe to interrupt."""

import signal
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numba

P = ParamSpec("P")
T = TypeVar("T")


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a function on its first call, and hold an interrupt until it returns.

    Numba runs Python code to wrap a result. A ``KeyboardInterrupt`` raised there
    becomes a ``SystemError``, or crashes the interpreter.
    """
    compiled: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        handler = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is not threading.main_thread() or not handler:
            return compiled(*args, **kwargs)
        held = []
        signal.signal(signal.SIGINT, lambda number, _: held.append(number))
        try:
            return compiled(*args, **kwargs)
        finally:
            signal.signal(signal.SIGINT, handler)
            if held:
                signal.raise_signal(signal.SIGINT)

    # With this, other kernels call the compiled function directly.
    vars(call)["_numba_type_"] = getattr(compiled, "_numba_type_", None)
    return call
