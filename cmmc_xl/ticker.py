"""Shows what a command is doing, once it has run long enough for anyone to wonder."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0
_LOOK_EVERY = 0.25
_REPEAT_AFTER = 5.0


@contextmanager
def ticking(quiet: float = QUIET_SECONDS) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the name of each step. A thread shows those that take long."""
    steps = ["Working"]
    done = threading.Event()
    start = time.monotonic()

    def show() -> None:
        shown, when = "", start
        done.wait(quiet)
        while not done.is_set():
            step, now = steps[-1], time.monotonic()
            if step != shown or now - when >= _REPEAT_AFTER:
                print(f"{step}... ({now - start:.0f} s)", file=sys.stderr, flush=True)
                shown, when = step, now
            done.wait(_LOOK_EVERY)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield steps.append
    finally:
        done.set()
        thread.join()
