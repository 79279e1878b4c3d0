"""What runs in a worker process."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lfgdop import api, formats, models
from lfgdop.analysis import Analysis, FragmentUse, Options, Result, Sentence
from lfgdop.constraints.names import Names
from lfgdop.dag.model_file import is_model
from lfgdop.dop.bag import Bag
from lfgdop.dop.bag.opening import catch_up
from lfgdop.errors import InputError
from lfgdop.files import numbered_lines
from lfgdop.lfg import Representation
from lfgdop.limits import MAX_BEAM
from lfgdop.query import Found, Hit, search
from lfgdop.query.corpus import is_sqlite
from lfgdop.studies.constructions import Construction, constructions
from lfgdop.text import is_blank
from lfgdop.web.advice import for_page
from lfgdop.web.discriminants import Readings

if TYPE_CHECKING:
    from lfgdop.generation.generator import BagGenerator, Generated

RANKER_RELAXED = "relaxed_by_the_ranking_bag"
_LONGER = 5


@dataclass(frozen=True, slots=True)
class Version:
    """A file as it is now. A model or a result is kept for as long as this stays the same."""

    path: Path
    stamp: tuple[int, ...]

    @classmethod
    def of(cls, path: Path, others: Sequence[Path] = ()) -> "Version":
        """``others`` are further files that it is read from."""
        statuses = [path.stat(), *(other.stat() for other in others if other.exists())]
        return cls(path, tuple(n for s in statuses for n in (s.st_mtime_ns, s.st_size, s.st_ino)))

    @classmethod
    def of_model(cls, path: Path) -> "Version":
        """A grammar has many files. Finding them is slow, so it waits until one has changed."""
        files, version = _model_files.get(path, ((), None))
        if version != cls.of(path, files):
            files = models.files_of(path)
            _model_files[path] = files, (version := cls.of(path, files))
        assert version
        return version


_model_files: dict[Path, tuple[Sequence[Path], Version | None]] = {}


@lru_cache(maxsize=1)
def _parser(model: Version) -> Any:
    return models.load(model.path)


def prepare(path: Path) -> Version:
    """Load a model and parse once, so that the user's first clicks wait for no compiler."""
    version = Version.of_model(path)
    parser = _parser(version)
    options = Options(n_best=2, derivations=True)
    list(parser.parse([Sentence("", tuple(parser.tokenize("a b")))], options))
    return version


def prepare_search() -> None:
    search([], "^=^")


def is_bag(model: Version) -> bool:
    return hasattr(_parser(model), "rank")


def parse(model: Version, text: str, options: Options) -> Readings:
    parser = _parser(model)
    sentence = replace(next(api.sentences(parser, text, split=False)), id="")
    n_best, is_ranked = options.n_best, hasattr(parser, "rank")
    # One more than is wanted tells whether a longer list would have more.
    asked = replace(options, n_best=n_best + 1) if n_best and is_ranked else options
    (result,) = parser.parse([sentence], asked)
    has_more = len(result.analyses) == asked.n_best
    if has_more and is_ranked:
        details = {**result.details, "complete": False}
        result = replace(result, analyses=result.analyses[:n_best], details=details)
    # Readings that have no probabilities come in no order, so a few of them are not the best few.
    if len(result.analyses) == options.n_best and result.analyses[0].probability is None:
        (whole,) = parser.parse([sentence], replace(options, n_best=None))
        remark = f"These are just {options.n_best} of the readings: {whole.error}"
        result = (
            replace(result, explanation=(*result.explanation, remark)) if whole.error else whole
        )
        has_more = bool(whole.error)
    found = Readings.of(_advised(result).with_surface(sentence.surface))
    longer = n_best and n_best * _LONGER
    if longer and is_model(model.path):
        longer = min(longer, MAX_BEAM)
    has_more = has_more and longer != n_best
    return replace(found, sentences=len(split(model, text)), longer=longer if has_more else None)


def _advised(result: Result) -> Result:
    explanation = tuple(map(for_page, result.explanation))
    return replace(result, error=result.error and for_page(result.error), explanation=explanation)


@lru_cache(maxsize=1)
def names(model: Version) -> Names:
    return models.names_of(_parser(model))


def governable(model: Version, functions: Sequence[str]) -> list[str]:
    """Those of some functions that a grammar calls governable."""
    grammar = getattr(_parser(model), "grammar", None)
    return list(filter(grammar.governable, functions)) if grammar else []


def split(model: Version, text: str) -> list[Result]:
    """The sentences of running text."""
    found = api.sentences(_parser(model), text)
    return [Result("", each.words, surface=each.surface) for each in found]


def rank(bag: Version, result: Result, options: Options) -> Readings:
    """The readings in the bag's order, with what the bag says kept apart from their own notes."""
    # The bag writes over ``relaxed``, so a reading's own entries travel in its details.
    given = [replace(a, details={**a.details, RANKER_RELAXED: a.relaxed}) for a in result.analyses]
    ranked = _advised(_parser(bag).rank(replace(result, analyses=tuple(given)), options))
    if ranked.error:
        return replace(Readings.of(result), ranking=(f"It could not rank them: {ranked.error}",))
    analyses = [
        replace(
            each,
            relaxed=each.details[RANKER_RELAXED],
            details={**each.details, RANKER_RELAXED: each.relaxed},
        )
        for each in ranked.analyses
    ]
    said = tuple(line for line in ranked.explanation if line not in result.explanation)
    found = Readings.of(replace(result, analyses=tuple(analyses), exact=ranked.exact))
    return replace(found, ranking=said)


@lru_cache(maxsize=1)
def _generator(bag: Version) -> "BagGenerator":
    from lfgdop.generation.generator import BagGenerator

    return BagGenerator(bag.path)


def generate(bag: Version, reading: Analysis, edits: str, n_best: int) -> "Generated":
    return api.generate(_generator(bag), reading, n_best, edits)


def entries(file: Version) -> list[Result]:
    """The sentences of a file of readings, without their analyses."""
    try:
        return [_advised(replace(result, analyses=())) for result in formats.read(file.path)]
    except InputError as error:
        return [Result(file.path.name, (), error=for_page(str(error)))]


def lines(file: Version) -> list[Result]:
    said = (line for _, line in numbered_lines(file.path) if not is_blank(line))
    return [Result("", tuple(line.split())) for line in said]


def read(file: Version, entry: int) -> Readings:
    return Readings.of(_read_all(file)[entry])


@lru_cache(maxsize=1)
def _read_all(file: Version) -> list[Result]:
    return list(formats.read(file.path, all_readings=True))


def update(path: Path, added: Sequence[Representation], removed: Sequence[str]) -> Version:
    """Change a bag, and make ready to parse with it."""
    bag = Bag(path)
    if added:
        bag.add(added, if_known="replace")
    if present := [id for id in removed if stored(bag, id)]:
        bag.remove(present)
    catch_up(path)
    return prepare(path)


def stored(bag: Bag, id: str) -> Representation | None:
    try:
        return bag.sentence(id)
    except InputError:
        return None


class Matches(NamedTuple):
    """One page of a search, with what is known of the whole."""

    hits: Sequence[Hit]
    total: int
    summary: str
    hints: Sequence[str]
    tables: dict[str, Counter[tuple[str, ...]]]


def find(corpus: Version, query: str, start: int, end: int) -> Matches:
    if not query and is_sqlite(corpus.path):
        bag = Bag(corpus.path)
        listed = search(bag.sentences(offset=start, limit=end - start), "")
        return Matches(listed.hits, bag.stats()["sentences"], "", (), {})
    found = _found(corpus, query)
    tables = {name: found.table(name) for name in found.variables}
    return Matches(found[start:end], len(found), str(found), found.hints, tables)


@lru_cache(maxsize=2)
def _found(corpus: Version, query: str) -> Found:
    return search(corpus.path, query)


def fragments(bag: Version, *wanted: Any) -> list[FragmentUse]:
    return Bag(bag.path).search(*wanted)


def find_constructions(bag: Version, *wanted: Any) -> list[Construction]:
    return constructions(bag.path, *wanted)
