"""No loop of a student's outlives the guard. Each runs in a process that can be timed out."""

import subprocess
import sys

import pytest

from minibpe.support import guard

LOOPS = """
from contextlib import suppress

def one_line():
    while True: pass

def bare_except():
    while True:
        try:
            b"\\xe8".decode()
            break
        except:
            pass

def all_on_the_lines_of_try():
    while True:
        try: 1 / 0
        except: continue

def loop_inside_loop():
    while True:
        try:
            while True: pass
        except BaseException as error:
            kept.append(error)

def helper_loops():
    while True:
        with suppress(BaseException):
            bare_except()

def finally_continues():
    while True:
        try:
            one_line()
        finally:
            continue

def gives_an_answer_anyway():
    try:
        one_line()
    except:
        return 1

def generator_loops():
    def tokens():
        bare_except()
        yield
    return list(tokens())

kept = []
functions = [one_line, bare_except, all_on_the_lines_of_try, loop_inside_loop, helper_loops,
             finally_continues, gives_an_answer_anyway, generator_loops]
"""
RUN = """
import _thread, signal, sys, threading
from minibpe.support import guard

student = {{}}
exec({loops!r}, student)
guard.MAX_LINES = {lines}
for function in student["functions"] * 3:
    try:
        with guard.line_limit(function):
            {meanwhile}
            function()
    except BaseException as error:
        print(type(error).__name__)
    assert sys.gettrace() is None
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""
INTERRUPT = "threading.Timer(0.01, _thread.interrupt_main).start()"


@pytest.mark.parametrize(
    ("lines", "meanwhile", "error"),
    [(1000, "", "EndlessLoop"), (10**12, INTERRUPT, "KeyboardInterrupt")],
)
def test_every_loop_is_stopped(lines, meanwhile, error):
    # A shell leaves SIGINT ignored in a job that it starts in the background.
    program = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    program += RUN.format(loops=LOOPS, lines=lines, meanwhile=meanwhile)
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.stdout.decode().split(), done.stderr) == ([error] * 24, b"")


def test_an_error_that_the_student_catches_is_no_endless_loop():
    def decode_or_wait(data):
        try:
            return data.decode()
        except:  # noqa: E722
            return ""

    with guard.line_limit(decode_or_wait):
        assert [decode_or_wait(data) for data in (b"\xe8", b"a")] == ["", "a"]
