"""An experiment's configuration file: the data, how it is split, and the runs."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from lfgdop.analysis import OBJECTIVES, Options
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError, UsageError
from lfgdop.evaluate import MEASURES
from lfgdop.files import StrPath, read_text
from lfgdop.limits import MAX_RUNS
from lfgdop.studies.learning import NEEDS_TORCH, has_torch

LEAVE_ONE_OUT = "leave-one-out"

_PATHS = ("corpus", "trees", "dev", "dev_trees")
_LEAST = {"folds": 2, "sample": 1, "train_sample": 1, "max_words": 1, "seed": 0}
_KEYS = ("task", "search", *_PATHS, *_LEAST, "measures", "pairs", "settings", "grid")
_LISTS = ("restrictions", "discard", "ignore_features")
_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("preset", "features", "estimator", "backoff", "objective", *_LISTS), str),
    **{"max_depth": int, "tagger": bool, "exact": bool, "fstructures": bool},
    **{"parser": str, "encoder": str, "epochs": int, "train_sample": int, "seed": int},
}
_UNSET = {"max_depth": "none", "encoder": "none", "train_sample": "all"}
_KINDS = {str: "text", int: "a whole number", bool: "true or false"}


@dataclass(frozen=True, slots=True)
class Run:
    """One cell of the grid, under all its seeds. Runs with equal settings share their bags."""

    name: str = field(compare=False)
    settings: Settings
    options: Options
    fstructures: bool = True
    is_neural: bool = False
    encoder: str | None = None
    epochs: int | None = None
    train_sample: int | None = None
    seeds: tuple[int | None, ...] = field(default=(None,), compare=False)
    """Each shuffles the corpus, of which a ``train_sample`` is the start. None leaves it be."""
    curve: str = field(default="", compare=False)
    """Its name without its size, where that is an axis."""


@dataclass(frozen=True, slots=True)
class Design:
    """The first run is the baseline, and the first measure is the one that is tested."""

    corpus: tuple[Path, ...]
    runs: tuple[Run, ...]
    task: str = "parse"
    trees: tuple[Path, ...] = ()
    dev: tuple[Path, ...] = ()
    dev_trees: tuple[Path, ...] = ()
    folds: int | str | None = None
    sample: int | None = None
    train_sample: int | None = None
    max_words: int | None = None
    seed: int = 0
    measures: tuple[str, ...] = ()
    search: str = "own"
    """With ``shared``, one default bag proposes the trees for every run."""
    pairs: tuple[tuple[str, str], ...] = ()
    """Further runs to test against each other, by name."""

    def __post_init__(self) -> None:
        names = tuple([run.name for run in self.runs])
        _check_names("run", [name for pair in self.pairs for name in pair if names], names)


def read_design(path: StrPath) -> Design:
    """That of a file with one set of data."""
    designs = read_designs(path)
    if len(designs) > 1:
        raise InputError("it has several sets of data, which `read_designs` gives by name", path)
    return next(iter(designs.values()))


def read_designs(path: StrPath) -> dict[str, Design]:
    """Check the whole file, every run's settings included, before anything is run.

    There is a design for each ``[[data]]`` table or, if there is none, one with the name "".
    """
    try:
        configs = _by_data(tomllib.loads(read_text(path)))
        return {name: _design(config, Path(path).parent) for name, config in configs.items()}
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"not TOML: {error}", path, int(line[1]) if line else None) from None
    except RecursionError:
        raise InputError("nested too deeply", path) from None
    except UsageError as error:
        raise InputError(str(error), path) from None


def _by_data(config: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A set of data adds its grids to the file's, and overrides its other keys."""
    configs: dict[str, dict[str, Any]] = {}
    for data in _listed(config.pop("data", [])):
        name = data.pop("name", None) if isinstance(data, dict) else None
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name)) or name in configs:
            raise UsageError('each [[data]] table needs a plain name of its own: name = "wolof"')
        grids = [*_listed(config.get("grid", [])), *_listed(data.get("grid", []))]
        configs[name] = config | data | {"grid": grids}
    return configs or {"": config}


def _design(config: dict[str, Any], folder: Path) -> Design:
    _check_names("key", config, _KEYS)
    _check_names("task", [config.get("task", "parse")], ("parse", "rank"))
    _check_names("search", [config.get("search", "own")], ("own", "shared"))
    _check_names("measure", _listed(config.get("measures", [])), MEASURES)
    if not config.get("corpus"):
        raise UsageError('name the training data, as in: corpus = "train.conllu"')
    if bool(config.get("dev")) == ("folds" in config):
        raise UsageError(f'give either dev = "FILE" or folds = 10 (or "{LEAVE_ONE_OUT}")')
    if "dev_trees" in config and "dev" not in config:
        raise UsageError("dev_trees goes with dev")
    for key, least in _LEAST.items():
        value = config.get(key, least)
        if (type(value) is not int or value < least) and (key, value) != ("folds", LEAVE_ONE_OUT):
            hint = "; as an axis, it goes in a [[grid]]" * (
                type(value) is list and key in _SETTINGS
            )
            raise UsageError(f"{key} must be a whole number, {least} or more{hint}")
    runs = tuple(_runs(config.pop("settings", {}), _listed(config.pop("grid", {})) or [{}]))
    if config.get("search") != "shared" and not all(run.fstructures for run in runs):
        raise UsageError('fstructures = false needs search = "shared"')
    if any(run.is_neural for run in runs):
        if config.get("task") == "rank" or config.get("search") == "shared":
            raise UsageError('the neural parser can only parse, and with search = "own"')
        if not has_torch():
            raise UsageError(NEEDS_TORCH)
    if config.get("search") == "shared" and any(run.encoder for run in runs):
        raise UsageError('an encoder needs search = "own"')
    for key in _PATHS:
        config[key] = tuple(_path(text, folder) for text in _listed(config.get(key, [])))
    config["measures"] = tuple(dict.fromkeys(_listed(config.get("measures", []))))
    pairs = _listed(config.get("pairs", []))
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise UsageError('pairs must list pairs of runs, as in: pairs = [["deep", "shallow"]]')
    config["pairs"] = tuple(map(tuple, pairs))
    return Design(runs=runs, **config)


def _runs(shared: Any, grids: list[Any]) -> Iterator[Run]:
    """Each grid's combinations in turn. One that an earlier grid had is not run again."""
    seen: dict[Run, str] = {}
    if not all(isinstance(table, dict) for table in (shared, *grids)):
        raise UsageError("settings and grid must be tables: [settings] and [[grid]]")
    # A list among the shared settings is an axis of every grid.
    common = {key: values for key, values in shared.items() if isinstance(values, list)}
    for grid in grids:
        varied = grid | {key: values for key, values in common.items() if key not in grid}
        axes = {key: _listed(values) for key, values in varied.items() if key != "name"}
        if empty := [key for key, values in axes.items() if not values]:
            raise UsageError(f'{empty[0]} lists no value; for an empty setting write "none"')
        seeds = _seeds(axes.pop("seed", _listed(shared.get("seed", []))))
        for count, values in enumerate(product(*axes.values()), len(seen) + 1):
            if count * len(seeds) > MAX_RUNS:
                raise UsageError(f"the grid has more than {MAX_RUNS:,} runs")
            chosen = dict(zip(axes, values, strict=True))
            labels = {"name": str(grid["name"])} if "name" in grid else {}
            for key, value in chosen.items():
                if len(axes[key]) > 1 or not labels:
                    labels[key] = _label(key, value)
            name, run = " ".join(labels.values()) or "default", _configured(shared, chosen)
            if len(axes.get("train_sample", ())) > 1:
                del labels["train_sample"]
                run = replace(run, curve=" ".join(labels.values()) or "default")
            if run not in seen:
                if name in seen.values():
                    raise UsageError(f"two different runs are called {name}")
                seen[run] = name
                yield replace(run, name=name, seeds=seeds)


def _seeds(given: list[Any]) -> tuple[int | None, ...]:
    if not all(type(seed) is int and 0 <= seed < 2**32 for seed in given):
        raise UsageError("each seed must be a whole number, 0 or more")
    return tuple(dict.fromkeys(given)) or (None,)


def _label(key: str, value: object) -> str:
    return f"{key}={str(value).lower() if isinstance(value, bool) else value}"


def _configured(shared: Mapping[str, Any], chosen: Mapping[str, Any]) -> Run:
    """A run with no name yet. The neural parser passes over the settings of bags."""
    given = {**shared, **chosen}
    _check_names("setting", given, tuple(_SETTINGS))
    values = {k: v for k, v in given.items() if k != "seed" and v != _UNSET.get(k)}
    for key, value in values.items():
        if type(value) is not _SETTINGS[key] or (type(value) is int and value < 1):
            hint = ', such as "a,b" or "none"' if key in _LISTS else ""
            hint += ", 1 or more" if _SETTINGS[key] is int else ""
            hint += f', or "{_UNSET[key]}"' if key in _UNSET else ""
            raise UsageError(f"{key} must be {_KINDS[_SETTINGS[key]]}{hint}, not {value!r}")
    parser = values.pop("parser", "bag")
    _check_names("parser", [parser], ("bag", "neural"))
    encoder, epochs, size = (values.pop(k, None) for k in ("encoder", "epochs", "train_sample"))
    objective, exact = values.pop("objective", OBJECTIVES[0]), values.pop("exact", False)
    _check_names("objective", [objective], OBJECTIVES)
    fstructures = values.pop("fstructures", True)
    settings, options = Settings.of(**values), Options(exact=exact, objective=objective)
    if parser == "neural":
        return Run("", Settings(), Options(), True, True, encoder, epochs, size)
    return Run("", settings, options, fstructures, False, encoder, None, size)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _check_names(kind: str, names: Any, known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")


def _path(text: Any, folder: Path) -> Path:
    """A path from the file's own folder, with ``~`` and environment variables filled in."""
    if not isinstance(text, str) or not text or "\0" in text:
        raise UsageError(f"{text!r} is not a path")
    for name in re.findall(r"\$\{?(\w+)", text):
        if name not in os.environ:
            raise UsageError(f"set the environment variable {name}, which {text} uses")
    expanded = Path(os.path.expanduser(os.path.expandvars(text)))  # noqa: PTH111
    # A variable is set in the shell, so a relative one starts from the shell's folder.
    path = expanded if text.startswith("$") else folder / expanded
    if not path.exists():
        raise UsageError(f"there is no {path}")
    return path
