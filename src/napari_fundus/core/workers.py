"""Many tasks on many cores: this machine's, or a Dask cluster's."""

import signal
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

import cv2

from .progress import stop_if_cancelled

Task = TypeVar("Task")
Result = TypeVar("Result")
FEW = 4  # So few tasks are done here sooner than workers would start.
PATIENCE = 20  # Seconds that a cluster may be without workers, as while one restarts.


class _Processes:
    """Local workers. They come from loky, which needs no `__main__` guard and starts alike on every system."""

    def __init__(self, count: int) -> None:
        self.count, self.deaths = count, (BrokenExecutor,)
        self.executor = self._start()

    def _start(self) -> Executor:
        from loky import ProcessPoolExecutor

        # Workers leave Ctrl+C to us, and end by themselves if we are killed.
        options = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN), "timeout": 10}
        environment = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        # Have glibc reuse an image's memory for the next, and not fetch fresh pages each time.
        environment |= dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**25))
        return ProcessPoolExecutor(self.count, env=environment, **options)  # type: ignore[no-any-return]

    def check(self) -> None:
        pass

    def recover(self) -> None:
        self.close()
        self.executor = self._start()

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


class _Cluster:
    """A Dask cluster. Its scheduler itself hands on the tasks of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker

            self.client = Client(address, set_as_default=False, timeout=10)
        except ImportError:
            raise ValueError(
                "A scheduler needs Dask: install napari-fundus with its cluster extra."
            ) from None
        except OSError as error:
            raise ValueError(
                f"No Dask scheduler answers at {address}: start one, or check the address."
            ) from error
        self.count, self.deaths = max(sum(self.client.nthreads().values()), 2), (KilledWorker,)
        self.executor: Executor = self.client.get_executor(pure=False)
        self._address, self._had_workers = address, time.monotonic()

    def check(self) -> None:
        """Raise if the work can no longer end."""
        try:
            if self.client.status != "running":
                raise ConnectionError
            if self.client.nthreads():
                self._had_workers = time.monotonic()
        except (OSError, CancelledError) as error:
            raise ValueError(
                f"The Dask scheduler at {self._address} is gone: start it again, and the same command resumes."
            ) from error
        if time.monotonic() > self._had_workers + PATIENCE:
            raise ValueError(
                f"The Dask scheduler at {self._address} has no workers: start some, and the same command resumes."
            )

    def recover(self) -> None:
        pass

    def close(self) -> None:
        self.client.close()


def run_all(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    workers: int | None = None,
    scheduler: str | None = None,
    crashed: Callable[[Task], Result] | None = None,
) -> Generator[Result, None, None]:
    """Yield the results as they come. Close the generator to stop the work.

    Only a few tasks are out at a time, so memory does not grow with their number. For a task that kills its
    worker even when it runs alone, `crashed` gives the result.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"The number of workers cannot be {workers}: give 1 or more.")
    tasks = iter(tasks)
    first = list(islice(tasks, FEW + 1))
    tasks = chain(first, tasks)
    if not first or (scheduler is None and (workers == 1 or (workers is None and len(first) <= FEW))):
        yield from map(function, tasks)
        return
    from loky import cpu_count

    with closing(_Cluster(scheduler) if scheduler else _Processes(workers or cpu_count())) as pool:
        while suspects := (yield from _feed(pool, function, tasks)):
            for suspect in suspects:
                if (yield from _feed(pool, function, iter([suspect]))):
                    if crashed is None:
                        raise ValueError("A worker died, perhaps for lack of memory: use fewer workers.")
                    yield crashed(suspect)


def _feed(
    pool: _Processes | _Cluster, function: Callable[[Task], Result], tasks: Iterator[Task]
) -> Generator[Result, None, list[Task]]:
    """Keep the pool busy until the tasks end or a worker dies. Return the tasks that went down with it."""
    out: dict[Future[Result], Task] = {}
    lost: list[Task] = []
    while True:
        for task in islice(tasks, 0 if lost else 3 * pool.count - len(out)):
            try:
                out[pool.executor.submit(_on_one_core, function, task)] = task
            except pool.deaths:
                lost.append(task)
            except Exception:
                pool.check()
                raise
        if not out:
            break
        done = wait(out, timeout=1, return_when=FIRST_COMPLETED).done
        stop_if_cancelled()
        if not done or any(future.cancelled() or future.exception() for future in done):
            pool.check()
        for future in done:
            task = out.pop(future)
            if future.cancelled() or isinstance(future.exception(), pool.deaths):
                lost.append(task)
            else:
                yield future.result()
    if lost:
        pool.recover()
    return lost


def _on_one_core(function: Callable[[Task], Result], task: Task) -> Result:
    cv2.setNumThreads(1)
    return function(task)
