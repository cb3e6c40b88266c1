"""Presses Ctrl-C, and sends other signals, in the middle of a call."""

import ctypes
import signal
import sys
import time
from contextlib import contextmanager

import psutil
import pytest

LONGEST_WAIT = 0.5
ALARM = signal.SIGBREAK if sys.platform == "win32" else signal.SIGALRM


def n_threads():
    return psutil.Process().num_threads()


@contextmanager
def unix_timer(every):
    signal.setitimer(signal.ITIMER_REAL, every, every)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def windows_timer(every):
    """A thread of the system's trips the signal, as a console does, and needs no GIL for it."""
    system, timer = ctypes.windll.kernel32, ctypes.c_void_p()
    trip, period, in_timer_thread = ctypes.pythonapi.PyErr_SetInterruptEx, int(every * 1000), 0x20
    arguments = None, trip, ctypes.c_void_p(ALARM), period, period, in_timer_thread
    assert system.CreateTimerQueueTimer(ctypes.byref(timer), *arguments)
    try:
        yield
    finally:
        assert system.DeleteTimerQueueTimer(None, timer, ctypes.c_void_p(-1))


@contextmanager
def on_alarm(handler, every):
    previous = signal.signal(ALARM, handler)
    try:
        with (windows_timer if sys.platform == "win32" else unix_timer)(every):
            yield
    finally:
        signal.signal(ALARM, previous)


@contextmanager
def stopped_by_ctrl_c(is_due):
    """Press Ctrl-C at the first chance at which the interrupted frame satisfies the condition."""
    pressed = []

    def press_when_due(_, frame):
        if not pressed and is_due(frame):
            pressed.append(time.thread_time())
            signal.raise_signal(signal.SIGINT)

    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), on_alarm(press_when_due, every=0.002):
        threads_before = n_threads()
        yield
    assert time.thread_time() - pressed[0] < LONGEST_WAIT
    # A thread that has done its last work may take a moment to leave the list.
    assert any(n_threads() <= threads_before or time.sleep(0.01) for _ in range(500))
