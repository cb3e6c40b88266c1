"""Presses Ctrl-C, and sends other signals, in the middle of a call. Needs Linux."""

import os
import signal
import time
from contextlib import contextmanager

import pytest

LONGEST_WAIT = 0.5


def n_threads():
    return len(os.listdir("/proc/self/task"))


@contextmanager
def on_alarm(handler, every):
    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, every, every)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextmanager
def stopped_by_ctrl_c(is_due):
    """Press Ctrl-C at the first chance at which the interrupted frame satisfies the condition."""
    threads_before, pressed = n_threads(), []

    def press_when_due(_, frame):
        if not pressed and is_due(frame):
            pressed.append(time.thread_time())
            signal.raise_signal(signal.SIGINT)

    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), on_alarm(press_when_due, every=0.002):
        yield
    assert time.thread_time() - pressed[0] < LONGEST_WAIT
    # A thread that has done its last work may take a moment to leave the list.
    assert any(n_threads() <= threads_before or time.sleep(0.01) for _ in range(500))
