"""Run what an answer hands to other processes in this one, a task at a time.

Real pools need semaphores, which lie outside the scratch folder, and without fork they cannot reach
a notebook's functions. Tasks and results are still pickled, so they are copies as their author
expects, and a task that could not be sent to a process still fails.
"""

import concurrent.futures
import multiprocessing
import multiprocessing.heap
import multiprocessing.pool
import pickle
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import dummy
from typing import Any

Task = Callable[..., Any]


def _copy(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))


class SerialExecutor(concurrent.futures.Executor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: object = None,
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
        **_: object,
    ) -> None:
        if initializer:
            initializer(*initargs)

    def submit(self, task: Task, /, *args: Any, **kwargs: Any) -> concurrent.futures.Future[Any]:
        future: concurrent.futures.Future[Any] = concurrent.futures.Future()
        try:
            task, args, kwargs = _copy((task, args, kwargs))
            future.set_result(_copy(task(*args, **kwargs)))
        except Exception as error:
            future.set_exception(error)
        return future


class SerialPool(multiprocessing.pool.Pool):
    """The real pool's methods, with each task run as it is queued."""

    _send = staticmethod(_copy)

    def __init__(
        self,
        processes: int | None = None,
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
        *_: object,
        **__: object,
    ) -> None:
        self._processes = processes or 1
        self._state, self._pool = multiprocessing.pool.RUN, [None] * self._processes
        self._cache: dict[int, Any] = {}
        self._taskqueue = self
        if initializer:
            initializer(*initargs)

    def put(self, batch: tuple[Iterator[Any], Any]) -> None:
        tasks, set_length = batch
        count = 0
        for job, index, *call in tasks:
            try:
                task, args, kwargs = self._send(call)
                outcome = True, self._send(task(*args, **kwargs))
            except Exception as error:
                outcome = False, error
            self._cache[job]._set(index, outcome)
            count += 1
        if set_length:
            set_length(count)

    def close(self) -> None:
        self._state = multiprocessing.pool.CLOSE

    terminate = close

    def join(self) -> None:
        pass

    def __del__(self) -> None:
        pass


class SerialThreadPool(SerialPool):
    _send = staticmethod(lambda value: value)


class _Thread(dummy.DummyProcess):
    def __init__(self, *args: Any, daemon: object = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def terminate(self) -> None:
        pass


class _Queue(queue.Queue[Any]):
    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        super().put(_copy(item), block, timeout)

    def close(self) -> None:
        pass

    join_thread = close


class _Manager:
    dict, list, Queue, Namespace = dict, list, _Queue, dummy.Namespace
    Value, Array, Lock = dummy.Value, staticmethod(dummy.Array), staticmethod(threading.Lock)

    def __enter__(self) -> "_Manager":
        return self

    def shutdown(self, *_: object) -> None:
        pass

    __exit__ = shutdown


def install() -> None:
    vars(concurrent.futures).update(ProcessPoolExecutor=SerialExecutor)
    vars(multiprocessing.pool).update(Pool=SerialPool, ThreadPool=SerialThreadPool)
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]  # Not /dev/shm.
    # A process that is started by hand may wait for its parent, so it becomes a thread.
    stand_ins: dict[str, Any] = {"Process": _Thread, "Manager": _Manager}
    stand_ins |= dict.fromkeys(("Queue", "SimpleQueue", "JoinableQueue"), _Queue)
    stand_ins |= {n: getattr(threading, n) for n in ("Lock", "RLock", "Event", "Semaphore")}
    contexts = map(multiprocessing.get_context, multiprocessing.get_all_start_methods())
    for owner in (multiprocessing, *contexts):
        vars(owner).update(stand_ins)
