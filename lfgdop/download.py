"""Fetching public corpora from their makers, at pinned versions, laid out for ``build``."""

import re
import shlex
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from lfgdop.errors import InputError, LfgDopError, UsageError
from lfgdop.files import StrPath, shipped
from lfgdop.running.progress import notice, track

GUM_VERSION = "V11.1.0"
PMB_VERSION = "2.2.0"
UD_VERSION = "r2.17"

# What ud-LANGUAGE means where no treebank is named.
_USUAL_TREEBANKS = {
    "dutch": "Alpino",
    "english": "EWT",
    "french": "GSD",
    "german": "GSD",
    "italian": "ISDT",
    "norwegian": "Bokmaal",
    "polish": "LFG",
    "spanish": "AnCora",
    "turkish": "IMST",
    "wolof": "WTB",
}
_SPLITS = ("train", "dev", "test")
# `build` reads a folder in order, and this comes after gum/, as in the measured bag.
_OURS = "model-labelled"
_TIMEOUT = 60
_BLOCK = 1 << 20

Members = dict[str, str]
"""The files of an archive: the name of each below its top folder, and its full name."""
Layout = Iterator[tuple[str, list[str]]]
"""Each file to write, with the members that are joined to make it."""


@dataclass(frozen=True, slots=True)
class Source:
    """``usage`` is the command that takes the laid-out corpus, with ``{}`` for its folder.

    ``beside`` names a corpus that ships with lfgdop, to be laid out with the one that is fetched.
    """

    title: str
    url: str
    terms: str
    usage: str
    layout: Callable[[ZipFile, Members], Layout]
    beside: str | None = None


@dataclass(frozen=True, slots=True)
class Download:
    """``licence`` is the makers' own licence file, where the archive has one."""

    source: Source
    folder: Path
    licence: str
    files: tuple[str, ...]

    @property
    def advice(self) -> str:
        """What to do next. Many small treebanks have a test set and nothing else."""
        folder = shlex.quote(str(self.folder))
        if any(Path(file).name.startswith("train.") for file in self.files):
            return f"Next: {self.source.usage.format(folder)}"
        held = next(file for file in self.files if not file.startswith(("LICEN", "README")))
        return f"There is no training set. To see the data: lfgdop show {folder}/{held}"


def source_of(name: str) -> Source:
    """Where ``english``, ``gum``, ``pmb`` or ``ud-NAME`` comes from."""
    if name.lower() == "english":
        gum = source_of("gum")
        return replace(
            gum,
            title=f"The training set of {gum.title}, with lfgdop's model-labelled constructions",
            terms=f"GUM's terms: {gum.terms} The constructions are under the MIT licence.",
            usage="lfgdop build {0} -o english.db",
            layout=_english_layout,
            beside="corpora/constructions",
        )
    if name.lower() == "gum":
        return Source(
            f"GUM {GUM_VERSION}, by Amir Zeldes and contributors",
            f"https://github.com/amir-zeldes/gum/archive/refs/tags/{GUM_VERSION}.zip",
            "The annotations are CC BY 4.0. The texts vary, and some are non-commercial.",
            "lfgdop build {0}/train.conllu --trees {0}/train.ptb -o gum.db",
            _gum_layout,
        )
    if name.lower() == "pmb":
        return Source(
            f"Parallel Meaning Bank {PMB_VERSION}, by the University of Groningen",
            f"https://pmb.let.rug.nl/releases/exp_data_{PMB_VERSION}.zip",
            "Its terms of use are at https://pmb.let.rug.nl/.",
            "lfgdop train {0}/en/gold/train.txt --dev {0}/en/gold/dev.txt -o pmb.model",
            _pmb_layout,
        )
    found = re.fullmatch(r"(?i:ud)[-_]([A-Za-z_]+)(?:-([A-Za-z0-9]+))?", name)
    if not found:
        known = "english, gum, pmb, ud-English-EWT or examples"
        raise UsageError(f"no corpus is called {name}; try {known}")
    treebank = found[2] or _USUAL_TREEBANKS.get(found[1].lower())
    if not treebank:
        raise UsageError(
            f"name the treebank too, as in {name}-GSD; https://universaldependencies.org lists them"
        )
    repository = f"UD_{found[1].title()}-{treebank}"
    return Source(
        f"{repository} {UD_VERSION}, from Universal Dependencies",
        f"https://github.com/UniversalDependencies/{repository}/archive/refs/tags/{UD_VERSION}.zip",
        "Each treebank has its own licence, and README.md credits its authors.",
        "lfgdop build {0}/train.conllu -o " + f"{found[1].lower()}.db",
        _ud_layout,
    )


def download(name: str, folder: StrPath | None = None, mirror: str | None = None) -> Download:
    """Fetch a corpus into a new folder, which appears only once it is whole.

    ``mirror`` is the address of a server that has the archive under the same path as its makers.
    """
    source, target = source_of(name), Path(folder or name.lower())
    if mirror and urlsplit(mirror).scheme not in ("http", "https"):
        raise UsageError(f"a mirror's address starts with http:// or https://, unlike {mirror}")
    url = mirror.rstrip("/") + urlsplit(source.url).path if mirror else source.url
    with _new_folder(target) as laid_out:
        archive = laid_out.with_name("archive.zip")
        notice(f"Fetching {url}")
        _fetch(url, archive)
        try:
            files = _lay_out(archive, source, laid_out)
        except (BadZipFile, zlib.error, EOFError) as error:
            raise LfgDopError(f"{url}: the archive is damaged ({error}); try again") from None
        except InputError as error:
            raise LfgDopError(f"{url}: {error.cause}") from None
    licence = target / "LICENSE.txt"
    text = licence.read_text("utf-8", errors="replace").strip() if licence.exists() else ""
    return Download(source, target, text, files)


def copy_examples(folder: StrPath) -> None:
    """Make a folder with the corpora and grammars that ship with lfgdop, which the manual uses."""
    with _new_folder(Path(folder)) as laid_out:
        for name in ("corpora", "grammars"):
            _copy_shipped(name, laid_out / name)


@contextmanager
def _new_folder(target: Path) -> Iterator[Path]:
    """A scratch path that becomes ``target`` if the block finishes."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError("already there, so it is not overwritten; name another with -o", target)
    parent = target.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".download.", dir=parent) as scratch:
        laid_out = Path(scratch, "corpus")
        yield laid_out
        laid_out.replace(target.resolve())


def _copy_shipped(name: str, folder: Path) -> None:
    # Not copytree: an installed package may be read-only, and the user's copy should not be.
    source = shipped(name)
    for file in filter(Path.is_file, source.rglob("*")):
        copy = folder / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _fetch(url: str, path: Path) -> None:
    with path.open("wb") as archive:
        for block in _blocks(url):
            archive.write(block)


def _blocks(url: str) -> Iterator[bytes]:
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            total = response.length and -(-response.length // _BLOCK)
            yield from track(iter(lambda: response.read(_BLOCK), b""), "Megabytes", total)
            if response.length:
                raise LfgDopError(f"{url}: the transfer stopped {response.length:,} bytes short")
    except HTTPError as error:
        hint = "; check the name" if error.code == 404 else ""
        raise LfgDopError(f"{url}: the server answered {error.code} {error.reason}{hint}") from None
    except (OSError, HTTPException) as error:
        raise LfgDopError(
            f"{url}: the transfer failed: {getattr(error, 'reason', error)}"
        ) from None


def _lay_out(path: Path, source: Source, folder: Path) -> tuple[str, ...]:
    with ZipFile(path) as archive:
        members = {name.partition("/")[2]: name for name in archive.namelist() if name[-1:] != "/"}
        plan = dict(source.layout(archive, members))
        if not plan:
            raise InputError("the archive does not hold the corpus")
        for name in members:
            if re.fullmatch(r"LICEN[SC]E(\.md|\.txt)?", name):
                plan["LICENSE.txt"] = [name]
            elif name in ("README", "README.md", "README.txt"):
                plan[name] = [name]
        for name, parts in plan.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as joined:
                for part in parts:
                    data = archive.read(members[part])
                    if name.endswith((".conllu", ".ptb")):
                        # UD's tools want just one blank line after a sentence, the last included.
                        data = data.strip(b"\r\n") + b"\n\n"
                    joined.write(data)
    if not source.beside:
        return tuple(sorted(plan))
    _copy_shipped(source.beside, folder / _OURS)
    return (*sorted(plan), f"{_OURS}/")


def _gum_layout(archive: ZipFile, members: Members) -> Layout:
    """A CoNLL-U file and a file of trees for each split. GUM ships Reddit without its words."""
    if "splits.md" not in members:
        return
    sections = archive.read(members["splits.md"]).decode(errors="replace").split("\n## ")
    for section in sections:
        split = section.partition("\n")[0].strip()
        documents = [name for name in re.findall(r"GUM_\w+", section) if "_reddit_" not in name]
        for kind, extension in [("dep", "conllu"), ("const", "ptb")] if split in _SPLITS else ():
            parts = [f"{kind}/{document}.{extension}" for document in documents]
            if missing := [part for part in parts if part not in members]:
                raise InputError(f"the archive lacks {missing[0]}")
            yield f"{split}.{extension}", parts


def _english_layout(archive: ZipFile, members: Members) -> Layout:
    """`build` learns from all that a folder holds, so the other splits and the trees stay out."""
    if parts := dict(_gum_layout(archive, members)).get("train.conllu"):
        yield "gum/train.conllu", parts


def _pmb_layout(archive: ZipFile, members: Members) -> Layout:
    """The makers' own layout: clauses and raw text by language, quality and split."""
    for name in members:
        if re.fullmatch(r"[a-z]{2}/(gold|silver|bronze)/\w+\.txt(\.raw)?", name):
            yield name, [name]


def _ud_layout(archive: ZipFile, members: Members) -> Layout:
    """A file for each split. Large treebanks ship theirs in several parts."""
    for split in _SPLITS:
        pattern = rf"[^/]+-ud-{split}(-[\w-]+)?\.conllu"
        if parts := sorted(name for name in members if re.fullmatch(pattern, name)):
            yield f"{split}.conllu", parts
