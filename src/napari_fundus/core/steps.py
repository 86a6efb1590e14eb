"""An action as a coroutine that awaits its slow parts, so that its caller chooses the thread that does them."""

from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from .progress import Progress, quietly

Result = TypeVar("Result")


@dataclass(frozen=True)
class InBackground(Generic[Result]):
    """Await this for the result of `work`, which must touch no layer and nothing of Qt's."""

    work: Callable[[Progress], Result]

    def __await__(self) -> Generator[Callable[[Progress], Any], Future[Any], Result]:
        return cast("Result", (yield self.work).result())


def run_now(action: Coroutine[Any, Any, Result]) -> Result:
    """Take an action to its end on this thread, as a call from the console expects."""
    try:
        work = action.send(None)
        while True:
            work = action.send(outcome_of(work, quietly))
    except StopIteration as end:
        return cast("Result", end.value)


def outcome_of(work: Callable[[Progress], Any], progress: Progress) -> Future[Any]:
    outcome = Future[Any]()
    try:
        outcome.set_result(work(progress))
    except Exception as error:
        outcome.set_exception(error)
    return outcome
