"""Work that takes seconds, such as exact odds: done once, and never by a worker that has clicks.

A result is worked out in a short-lived child process of low priority, and left in a file for the
other workers. Until `share_through` is called, as in tests, the caller works it out itself.
"""

import contextlib
import fcntl
import hashlib
import os
import pickle
import resource
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from engine.refusal import Refusal

T = TypeVar("T")

WAIT_SECONDS = 30.0
CPU_SECONDS = 120
KEPT_FILES = 128
# These three are for each worker.
KEPT_IN_MEMORY = 32
MOST_UNDER_WAY = 16
MOST_WAITING = 16
# A child that uses almost no CPU for this many checks in a row is waiting for a lock.
CHECK_SECONDS = 0.5
_IDLE_CHECKS = 4
_IDLE_CPU_SECONDS = 0.0005
_STUCK_STATUS = 75
_MOST_FORKS = 5

# The server sets this, so that a request that only waits does not keep others from being served.
while_waiting: ContextVar[Callable[[], contextlib.AbstractContextManager[None]]] = ContextVar(
    "while_waiting", default=contextlib.nullcontext
)

_folder: Path | None = None
_in_child = False
_results: dict[str, Future[Any]] = {}
_results_lock = threading.Lock()
_waiting = threading.Semaphore(MOST_WAITING)
# Two, so that one long report does not hold up every page.
_processes = threading.Semaphore(2)
_children: set[int] = set()


class NotReady(Exception):
    """The result is not there yet. Ask again in a few seconds."""


def share_through(folder: Path) -> None:
    """Call before the workers start. Results from an earlier start may be another version's."""
    global _folder
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    _folder = folder


def stop() -> None:
    """End this worker's children."""
    for child in list(_children):
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)


def once(key: tuple[str | bytes | int, ...], work: Callable[[], T], wait: float | None = None) -> T:
    """What `work` returns. `key` must hold everything that the result depends on.

    `work` may use whatever is in memory, but not the store, the request or any open file. Its
    result must pickle, and is shared, so do not change it. If it raises, so does this, and the
    next call tries again. After `wait` seconds this raises NotReady, and the work goes on.
    """
    if _in_child:
        return work()
    name = hashlib.sha256(repr(key).encode()).hexdigest()
    future, is_new = _future_for(name)
    if is_new and _folder:
        threading.Thread(target=_settle, args=(future, name, work), daemon=True).start()
    elif is_new:
        _settle(future, name, work)
    if not future.done() and _waiting.acquire(blocking=False):
        try:
            with while_waiting.get()(), contextlib.suppress(TimeoutError):
                future.exception(WAIT_SECONDS if wait is None else wait)
        finally:
            _waiting.release()
    if not future.done():
        raise NotReady
    if future.exception():
        # Kept until now, so that someone who was told to come back learns of the failure.
        with _results_lock:
            _results.pop(name, None)
    result: T = future.result()
    return result


def _future_for(name: str) -> tuple[Future[Any], bool]:
    with _results_lock:
        if known := _results.pop(name, None):
            _results[name] = known
            return known, False
        finished = [each for each, future in _results.items() if future.done()]
        if len(_results) - len(finished) >= MOST_UNDER_WAY:
            raise NotReady
        for oldest in finished[:-KEPT_IN_MEMORY]:
            del _results[oldest]
        return _results.setdefault(name, Future()), True


def _settle(future: Future[T], name: str, work: Callable[[], T]) -> None:
    try:
        future.set_result(_shared(_folder / name, work) if _folder else work())
    except Exception as error:
        future.set_exception(error)


def _shared(path: Path, work: Callable[[], T]) -> T:
    """The first worker to lock the file fills it. The others wait for the lock, and read it."""
    with path.open("a+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        result: T
        # The file is new, or a crash or a full disk cut it short.
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            result = pickle.loads(file.readall())
            return result
        with _processes:
            result = _in_child_process(work)
        with contextlib.suppress(OSError):
            for oldest in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-KEPT_FILES]:
                oldest.unlink()
            file.truncate(0)
            file.write(pickle.dumps(result))
        return result


def _forked(work: Callable[[], object]) -> tuple[int, bytes]:
    """The child's exit status, and its answer."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        try:
            # A fork starts with the worker's memory, so `work` need not be pickled or imported.
            child = os.fork()
            if child == 0:
                _be_the_child(work, writing)
        finally:
            os.close(writing)
        _children.add(child)
        answer = pipe.read()
    _children.discard(child)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), answer


def _in_child_process(work: Callable[[], T]) -> T:
    for _ in range(_MOST_FORKS):
        status, answer = _forked(work)
        if status != _STUCK_STATUS:
            break
    if status == -signal.SIGXCPU:
        raise Refusal("too_costly", "That takes too long to work out. Try simpler rules.")
    if status:
        raise RuntimeError(f"The process for a costly result ended with status {status}")
    result: T
    result, failure = pickle.loads(answer)
    if failure:
        kind, arguments, attributes = failure
        error = kind.__new__(kind, *arguments)
        vars(error).update(attributes)
        raise error
    return result


def _end_if_stuck() -> None:
    """A fork copies the locks that other threads hold, but not the threads that would free them.

    Python takes such locks by itself, for an import or a cached property, so they cannot be ruled
    out. The child ends instead, and the worker forks again.
    """
    used, idle_checks = time.process_time(), 0
    give_up = time.monotonic() + CPU_SECONDS * 5

    def check(*_: object) -> None:
        nonlocal used, idle_checks
        before, used = used, time.process_time()
        idle_checks = idle_checks + 1 if used - before < _IDLE_CPU_SECONDS else 0
        if idle_checks == _IDLE_CHECKS:
            os._exit(_STUCK_STATUS)
        if time.monotonic() > give_up:
            signal.raise_signal(signal.SIGXCPU)

    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, CHECK_SECONDS, CHECK_SECONDS)


def _be_the_child(work: Callable[[], object], pipe: int) -> NoReturn:
    global _in_child
    try:
        _in_child = True
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        # The worker's connections and locks must not outlive it here.
        os.closerange(3, pipe)
        os.closerange(pipe + 1, os.sysconf("SC_OPEN_MAX"))
        os.nice(10)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # The host's own limit is lower.
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 5))
        _end_if_stuck()
        try:
            answer = pickle.dumps((work(), None))
        except Exception as error:
            # In parts, because pickle cannot rebuild an exception such as Refusal.
            error.add_note(traceback.format_exc())
            answer = pickle.dumps((None, (type(error), error.args, vars(error))))
        signal.setitimer(signal.ITIMER_REAL, 0)
        with os.fdopen(pipe, "wb") as file:
            file.write(answer)
        os._exit(0)
    finally:
        os._exit(1)
