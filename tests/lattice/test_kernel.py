import signal
import sys
from itertools import count

import numpy as np
import pytest

from shortexp import ConceptLattice, term_associations

X = 1 - np.eye(4)


@pytest.mark.parametrize(
    "work",
    [
        lambda: ConceptLattice(X).shortest_path(0, 1),
        lambda: term_associations(X, "similarity"),
        lambda: term_associations(X, "strength"),
        lambda: term_associations(X, "damped_proximity"),
    ],
)
def test_an_interrupt_as_a_kernel_returns_is_a_keyboard_interrupt(work):
    def run(interrupt_at):
        calls = count()

        def watch(frame, event, _):
            returning = event == "call" and frame.f_code.co_name == "_numba_unpickle"
            if returning and next(calls) == interrupt_at:
                signal.raise_signal(signal.SIGINT)

        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.setprofile(watch)
        try:
            work()
        finally:
            sys.setprofile(None)
            assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
        return next(calls)

    work()
    moments = run(None)
    assert moments > 0
    for moment in range(moments):
        with pytest.raises(KeyboardInterrupt):
            run(moment)
