"""Running someone's learner on a table: a command, or a Python function."""

import csv
import io
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Literal, TypeAlias

from purity.oracle.readers.literals import parse_literal
from purity.oracle.readers.trees import is_literal
from purity.spec.errors import PurityError

Value: TypeAlias = str | float | None
Columns: TypeAlias = Mapping[str, Sequence[Value]]
Program: TypeAlias = Callable[[list[dict[str, Value]]], object] | Sequence[str]
Trouble: TypeAlias = Literal["crash", "hang", "unreadable"]

MAX_OUTPUT = 1 << 20  # bytes; the tables have at most 60 rows


class ProgramError(Exception):
    """The learner gave no tree."""

    def __init__(self, kind: Trouble, detail: str) -> None:
        super().__init__(detail)
        self.kind: Trouble = kind


class _Late(BaseException):
    """Not an Exception, so that the learner's own handlers let it through."""


def as_csv(table: Columns) -> str:
    """The table with a header. A missing cell is empty."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([table, *zip(*table.values(), strict=True)])
    return text.getvalue()


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the block when it is late. Only the main thread, on POSIX, has the signal."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def ring(*_: object) -> None:
        raise _Late

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, *timer)


def _call(
    function: Callable[[list[dict[str, Value]]], object], table: Columns, timeout: float
) -> object:
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    try:
        with _time_limit(timeout):
            return function(rows)
    except _Late:
        raise ProgramError("hang", f"no answer within {timeout:g} s") from None
    except (Exception, SystemExit) as error:
        raise ProgramError("crash", f"{type(error).__name__}: {error}") from None


def _last_line(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - 300))
    return file.read(300).decode(errors="replace").strip().rpartition("\n")[2]


def _run(command: Sequence[str], table: Columns, timeout: float) -> object:
    # Files, not pipes: a flood of output must not fill memory, nor a stray child hold us up.
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=errors, start_new_session=True
            )
        except OSError as error:
            raise PurityError(f"cannot run {command[0]!r}: {error.strerror}") from None
        try:
            process.communicate(as_csv(table).encode(), timeout)
        except subprocess.TimeoutExpired:
            raise ProgramError("hang", f"no answer within {timeout:g} s") from None
        finally:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            process.wait()
        if process.returncode:
            raise ProgramError(
                "crash", f"exit status {process.returncode}: {_last_line(errors)}".rstrip(": ")
            )
        output.seek(0)
        text = output.read(MAX_OUTPUT).decode("utf-8-sig", "replace")
        try:
            return parse_literal(text, "its output") if is_literal(text) else text + "\n"
        except PurityError as error:
            raise ProgramError("unreadable", str(error)) from None


def answer_of(learner: Program, table: Columns, timeout: float) -> object:
    """The learner's tree for a table."""
    if callable(learner):
        return _call(learner, table, timeout)
    if isinstance(learner, str) or not learner:
        raise PurityError(
            'give the learner as a function, or as a command in words such as ["python", "mine.py"]'
        )
    return _run(learner, table, timeout)
