"""The default bag's accuracy, as Markdown tables.

python benchmarks/accuracy.py $DATA [SECTION]... [--bags FOLDER] [--every N]

A bag that is in FOLDER already (gum.db, wolof.db, genres.db, ...) is used, and any other is built
there. --every parses only a sample.
"""

import argparse
import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import lfgdop
from lfgdop import Representation, Result, Sentence
from lfgdop.dop.annotated.subtrees import PARTS, Kind, Subtrees, Tally, arc_label
from lfgdop.dop.chart import search
from lfgdop.dop.chart.model import Model
from lfgdop.dop.objectives import preds_structure
from lfgdop.dop.parser import BagParser
from lfgdop.dop.scorers import RARE, Example
from lfgdop.dop.scorers.votes import Votes
from lfgdop.dop.settings import Settings
from lfgdop.dop.weights import Context
from lfgdop.evaluate import read_gold
from lfgdop.evaluate.reading import first_representation
from lfgdop.formats.conllu import read_sentences

LANGUAGES = {
    "Wolof": ("wo_wtb-ud-train", "wo_wtb-ud-dev"),
    "French": ("fr_sequoia-ud-train", "fr_sequoia-ud-dev"),
    "Turkish": ("tr_imst-ud-train", "tr_imst-ud-dev"),
    "Latin": ("la_perseus-ud-train", None),
    "Chinese": ("zh_gsd-ud-dev", None),
}
"""The files to learn from and to parse. Of a single file, the last tenth is parsed."""
WRITTEN = ("academic", "bio", "news", "textbook", "voyage", "whow")
"""The genres that one bag learns: edited prose that informs."""
MEASURES = ("clas", "las", "preds", "triples")
COLUMNS = ("Sentences", *(f"`{m}`" for m in MEASURES), "`brackets`, up to 40 words", "`FRAGMENTS`")
WRONG = -20.0
"""The log probability that the scorer who knows the answers gives any other."""


@dataclass
class Run:
    data: Path
    bags: Path
    every: int

    def bag(
        self, name: str, corpus: Callable[[], Iterable[Representation]], **settings: bool
    ) -> BagParser:
        path = self.bags / f"{name.lower()}.db"
        if not path.exists():
            lfgdop.build_bag(corpus(), path, Settings.of(**settings))
        return BagParser.open(path)

    def gum_files(self, split: str) -> tuple[Path, Path]:
        return self.data / "gum" / f"{split}.conllu", self.data / "gum" / f"{split}.ptb"

    @cached_property
    def gum(self) -> BagParser:
        return self.bag("gum", lambda: lfgdop.read_corpus(*self.gum_files("train")))

    @cached_property
    def whole_dev(self) -> list[Result]:
        return read_gold(*self.gum_files("dev"))

    @property
    def dev(self) -> list[Result]:
        return self.whole_dev[:: self.every]


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*columns: str) -> None:
    print()
    line("", *columns)
    print("|---" * (len(columns) + 1) + "|")


def parsed(parser: BagParser, gold: Iterable[Result], **options: object) -> list[Result]:
    return list(lfgdop.parse(parser, [Sentence(each.id, each.words) for each in gold], **options))


def report(name: str, gold: Sequence[Result], results: Sequence[Result]) -> None:
    every, short = lfgdop.score(gold, results), lfgdop.score(gold, results, max_words=40)
    scores = [*(every[each].f1 for each in MEASURES), short["brackets"].f1]
    pieces = sum("fragments" in first.relaxed for each in results for first in each.analyses[:1])
    line(name, f"{len(gold):,}", *(f"{score:.1f}" for score in scores), pieces)


def genre(sentence: Result | Representation) -> str:
    return sentence.id.split("_")[1]


def gum(run: Run) -> None:
    heading(*COLUMNS)
    report("GUM dev", run.dev, parsed(run.gum, run.dev))


def tagged(run: Run) -> None:
    heading(*COLUMNS)
    sentences = list(read_sentences(run.gum_files("dev")[0]))[:: run.every]
    for name, columns in (
        ("UPOS", ("upos",)),
        ("LEMMA, UPOS, XPOS and FEATS", ("lemma", "upos", "xpos", "feats")),
    ):
        given = [Sentence(s.id, s.words, {c: s.columns[c] for c in columns}) for s in sentences]
        results = list(lfgdop.parse(run.gum, given, tagged=True))
        report(f"GUM dev, given {name}", run.dev, results)


def languages(run: Run, *names: str) -> None:
    heading(*COLUMNS)
    for name in names or LANGUAGES:
        train, dev = LANGUAGES[name]
        folder = run.data / f"ud-{name.lower()}"
        gold = read_gold(folder / f"{dev or train}.conllu")
        gold = gold if dev else gold[-(len(gold) // 10) :]
        unseen = set() if dev else {each.id for each in gold}

        def corpus(path: Path = folder / f"{train}.conllu", unseen: set = unseen) -> list:
            return [each for each in lfgdop.read_corpus(path) if each.id not in unseen]

        gold = gold[:: run.every]
        report(
            f"{name}, {'dev' if dev else 'last tenth'}", gold, parsed(run.bag(name, corpus), gold)
        )


def genres(run: Run) -> None:
    """The bag of all genres shows how much of the fall is only that the others are harder."""

    def corpus() -> list[Representation]:
        return [e for e in lfgdop.read_corpus(*run.gum_files("train")) if genre(e) in WRITTEN]

    written = run.bag("genres", corpus)
    own = [each for each in run.dev if genre(each) in WRITTEN]
    others = [each for each in run.dev if genre(each) not in WRITTEN]
    heading(*COLUMNS)
    for name, parser in (f"A bag of {len(WRITTEN)} genres", written), ("The whole bag", run.gum):
        report(f"{name}, on those genres", own, parsed(parser, own))
        report("– on the others", others, parsed(parser, others))


def readings(run: Run) -> None:
    gold = [each for each in run.dev if 5 <= len(each.words) <= 25 and each.analyses]
    stable, ranks, chances = [], [], []
    for entry, one, ten in zip(
        gold, *(parsed(run.gum, gold, n_best=n) for n in (1, 10)), strict=True
    ):
        first, other = one.analyses[0], ten.analyses[0]
        chance, again = (each.details["preds_probability"] for each in (first, other))
        gap = max(abs(first.probability - other.probability), abs(chance - again))
        stable.append(first.representation == other.representation and gap <= 0.02)
        wanted = preds_structure(first_representation(entry))
        ranks.append([preds_structure(each.representation) == wanted for each in ten.analyses])
        chances.append(again)
    right = np.array([each[0] for each in ranks])
    bins = np.minimum(np.multiply(chances, 10).astype(int), 9)
    error = np.abs(np.bincount(bins, chances - right.astype(float))).sum() / len(gold)
    heading(f"{len(gold):,} sentences of 5 to 25 words")
    line("The same first analysis and probability at `--n-best` 1 and 10", f"{np.mean(stable):.1%}")
    line("The gold predicate-argument structure is first", f"{right.mean():.1%}")
    line("– among ten readings", f"{np.mean(list(map(any, ranks))):.1%}")
    line("The mean `preds_probability` of the first", f"{np.mean(chances):.3f}")
    line("Its expected calibration error, in ten bins", f"{error:.3f}")


def width(run: Run) -> None:
    """A search that wide can pass the chart's limit, and those sentences are counted apart."""
    gold = run.dev[::8]
    first = parsed(run.gum, gold)
    with patch.multiple(search, FIRST_WIDTHS=(4,), LATER_WIDTHS=()):
        wide = parsed(run.gum, gold)
    pairs = [(a.analyses[0], b.analyses[0]) for a, b in zip(first, wide, strict=True)]
    fitting = [(a, b) for a, b in pairs if "fragments" not in b.relaxed]
    changed = [
        preds_structure(a.representation) != preds_structure(b.representation) for a, b in fitting
    ]
    heading(f"{len(gold)} sentences")
    line("A search four times as wide fits in the chart", len(fitting))
    line("– and finds another first reading", sum(changed))


def without_network(run: Run) -> None:
    def corpus() -> list[Representation]:
        return lfgdop.read_corpus(*run.gum_files("train"))

    heading(*COLUMNS)
    report("`--no-tagger`", run.dev, parsed(run.bag("counts", corpus, tagger=False), run.dev))
    report("`--objective scorer`", run.dev, parsed(run.gum, run.dev, objective="scorer"))


class GoldScorer:
    """A `Scorer` that knows the answers, with a column for every label of the bag."""

    encoder = None

    def __init__(self, model: Model, gold: Iterable[Result]) -> None:
        """It must be asked for the sentences of ``gold`` in their order."""
        tally = Tally(Subtrees(), model.settings, model.governable)
        self.examples = map(tally.add, map(first_representation, gold))
        symbols, texts = model.compiled.symbols, model.compiled.descriptions
        mothers = {"", *(each.cat for each in symbols if each.kind == Kind.INTERMEDIATE)}
        labels = {
            "category": set(model.categories),
            **{kind: {texts[part] for part in model.parts} for kind in PARTS},
            "tag": {key.split("\t")[2] for key in model.compiled.tags},
            "annotation": {arc_label(texts[s.annotation]) for s in symbols if s.annotation >= 0},
            "phrases": {
                f"{mother} {cat}" for mother in mothers for cat in model.grammar.categories
            },
        }
        self.labels = {kind: [*sorted(each), RARE] for kind, each in labels.items()}
        self.columns = {k: {name: n for n, name in enumerate(v)} for k, v in self.labels.items()}

    def score(self, words: Sequence[str]) -> "GoldScores":
        return GoldScores(next(self.examples), self.columns)


class GoldScores:
    def __init__(self, example: Example, columns: Mapping[str, Mapping[str, int]]) -> None:
        def certain(right: list[int], size: int) -> np.ndarray:
            return np.where(np.arange(size) == np.c_[right], 0, WRONG).astype(np.float32)

        self.heads = certain(example.heads, len(example.words))
        self.words, self.labels = (
            {
                kind: certain([known.get(label, known[RARE]) for label in labels], len(known))
                for kind, labels in side.items()
                for known in [columns[kind]]
            }
            for side in (example.word_labels, example.arc_labels)
        )

    def arcs(self, dependents: np.ndarray, heads: np.ndarray) -> dict[str, np.ndarray]:
        return {kind: scores[dependents] for kind, scores in self.labels.items()}


def with_gold_scorer(parser: BagParser, gold: Iterable[Result]) -> BagParser:
    own = parser.model
    voters, weights = own.scorer, own.scorer.weights
    silent = weights._replace(labels=Context(WRONG * 3), dependents=Context(WRONG * 3))
    scorer = Votes(GoldScorer(own, gold), voters.instances, voters.index, silent)
    model = Model(own.compiled, scorer, own.text, own.settings, own.governable, own.corpus)
    return BagParser(model, None, tuple)


def ceiling(run: Run) -> None:
    gold = [each for each in run.dev if each.analyses]
    heading(*COLUMNS)
    report("The gold analyses", gold, [Result.of(first_representation(each)) for each in gold])
    results = parsed(with_gold_scorer(run.gum, gold), gold)
    report("The search, under a scorer that knows them", gold, results)


def main() -> None:
    every = gum, without_network, tagged, languages, genres, readings, width, ceiling
    sections = {each.__name__: each for each in every}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("sections", nargs="*", help=", ".join([*sections, *LANGUAGES]))
    arguments.add_argument("--bags", type=Path, metavar="FOLDER")
    arguments.add_argument("--every", type=int, default=1, metavar="N")
    given = arguments.parse_args()
    if unknown := set(given.sections) - {*sections, *LANGUAGES}:
        arguments.error(f"no section is called {min(unknown)}")
    gc.set_threshold(200_000)
    with TemporaryDirectory() as scratch:
        run = Run(given.data, given.bags or Path(scratch), given.every)
        run.bags.mkdir(parents=True, exist_ok=True)
        for name in given.sections or sections:
            if name in sections:
                sections[name](run)
        if names := [name for name in given.sections if name in LANGUAGES]:
            languages(run, *names)


if __name__ == "__main__":
    main()
