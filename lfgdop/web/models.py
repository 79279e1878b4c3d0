"""A model that is open in the workbench, and for a bag, the changes that are on their way to it."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TypeVar

from lfgdop.dop.bag import Bag, store
from lfgdop.errors import LfgDopError
from lfgdop.lfg import Representation, identity
from lfgdop.running.pools import Pool
from lfgdop.running.worker import Cancelled
from lfgdop.views.contrast import differences
from lfgdop.web import jobs
from lfgdop.web.advice import for_page
from lfgdop.web.jobs import Version

T = TypeVar("T")


class Model:
    """A second set of processes changes a bag and loads it, while the first goes on parsing.

    Then the two change places, so that no click waits for a bag.
    """

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self.failure = ""
        """Why the last change could not be made."""
        workers, self._spare = (Pool(partial(jobs.prepare, path)) for _ in range(2))
        self._current = Version.of_model(path), workers
        self._updater = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None
        try:
            self.is_bag = self.run(jobs.is_bag)
        except BaseException:
            self.close()
            raise

    @property
    def busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def now(self) -> tuple[Version, Pool]:
        """The version that parses now, and the processes that hold it."""
        return self._current if self.busy else (Version.of_model(self.path), self._current[1])

    def run(self, job: Callable[..., T], *arguments: object, cancelled: Cancelled = bool) -> T:
        """A job's first argument is the model's version."""
        version, workers = self.now()
        return workers.run(partial(job, version, *arguments), cancelled)

    def update(self, added: Sequence[Representation] = (), removed: Sequence[str] = ()) -> None:
        """Start to add or replace some sentences of a bag, and to remove others."""

        def change() -> None:
            try:
                version = self._spare.run(partial(jobs.update, self.path, added, removed))
            except (LfgDopError, OSError, RuntimeError) as error:
                self.failure = for_page(str(error))
            else:
                self._current, self._spare = (version, self._spare), self._current[1]
                self.failure = ""

        if not self.busy:
            self._current = self.now()
        self._last = self._updater.submit(change)

    def settle(self, seconds: float | None = None) -> None:
        """Wait for the changes that have been started."""
        wait([self._last] if self._last else [], seconds)

    def lacks(self, saved: Sequence[Representation]) -> list[Representation]:
        """Those of the analyses that the bag does not have under their ids."""
        bag = Bag(self.path)

        def has(one: Representation) -> bool:
            if not (stored := jobs.stored(bag, one.id)):
                return False
            if bag.settings.ignore_features:
                return not differences(stored, one)
            return identity(stored) == identity(one)

        return [one for one in saved if not has(one)]

    def keeps(self, removed: Sequence[Representation]) -> list[str]:
        """The ids of those of the analyses that the bag has all the same."""
        lacking = set(map(id, self.lacks(removed)))
        return list(dict.fromkeys(one.id for one in removed if id(one) not in lacking))

    def ids_of(self, words: Sequence[str]) -> list[str]:
        """The bag's sentences that have these words."""
        return self._select("SELECT id FROM sentences WHERE text = ?", " ".join(words))

    def governable(self) -> list[str]:
        return json.loads(self._select("SELECT value FROM meta WHERE key = ?", "governable")[0])

    def close(self) -> None:
        self._updater.shutdown()
        self._current[1].close()
        self._spare.close()

    def _select(self, query: str, value: str) -> list[str]:
        with store.reading(self.path) as database:
            return [found for (found,) in database.execute(query, [value])]
