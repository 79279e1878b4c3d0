"""Sentences, words and lemmas from running text: python benchmarks/text.py $DATA [GUM-BAG]

With a bag, it also parses GUM dev as running text.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from running import LFGDOP, measure

import lfgdop
from lfgdop.running.runtime import no_collection
from lfgdop.text.model import TextModel

TREEBANKS = {
    "English GUM": ("gum/train.conllu", "gum/dev.conllu"),
    "French Sequoia": ("ud-french/*-train.conllu", "ud-french/*-dev.conllu"),
    "Turkish IMST": ("ud-turkish/*-train.conllu", "ud-turkish/*-dev.conllu"),
    "Wolof": ("ud-wolof/*-train.conllu", "ud-wolof/*-dev.conllu"),
    "Latin Perseus": ("ud-latin/*.conllu",),
    "Chinese GSD": ("ud-chinese/*.conllu",),
}


def running_text(corpus: list[lfgdop.Representation]) -> str:
    """The sentences of each paragraph on one line, so that no line end gives one away."""
    surfaces = [each.surface for each in corpus if each.surface]
    pieces = [("\n\n" if each.new_paragraph else " ") + each.text for each in surfaces]
    return "".join(pieces).replace("。 ", "。").strip() + "\n"


def row(name: str, files: list[Path]) -> None:
    train, *rest = map(lfgdop.read_corpus, files)
    tenth = len(train) // 10
    train, dev = (train, rest[0]) if rest else (train[:-tenth], train[-tenth:])
    start = time.process_time()
    model = TextModel.learn(train)
    learnt = time.process_time()
    found = list(model.tokenizer.split(running_text(dev).splitlines(keepends=True)))
    cut = time.process_time()
    results = [
        lfgdop.Result(str(number), words, surface=surface)
        for number, (words, surface) in enumerate(found, 1)
    ]
    scores = lfgdop.score(dev, results)
    right = [
        model.morphology(leaf.word, leaf.cat, gold.upos, gold.feats).lemma == gold.lemma
        for each in dev
        for leaf, gold in zip(each.cstructure.leaves(), each.morphology, strict=True)
        if gold.lemma != "_"
    ]
    print(
        f"| {name} | {len(train):,} | {scores['words'].f1:.1f} | {scores['sentences'].f1:.1f} "
        f"| {100 * sum(right) / len(right):.1f} | {learnt - start:.1f} "
        f"| {1000 * (cut - learnt) / len(dev):.2f} |"
    )


def whole_parse(bag: str, gold: Path) -> None:
    with TemporaryDirectory() as folder:
        text, out = Path(folder, "dev.txt"), Path(folder, "dev.conllu")
        text.write_text(running_text(lfgdop.read_corpus(gold)), "utf-8")
        measure(*LFGDOP, "parse", bag, "-i", text, "--split", "-o", out)
        print(lfgdop.score(gold, out))


def main(data: Path, bag: str | None = None) -> None:
    print("| | Trained on | Words | Sentences | Lemmas | s to learn | ms to cut a sentence |")
    print("|---|---|---|---|---|---|---|")
    for name, patterns in TREEBANKS.items():
        with no_collection():
            row(name, [next(data.glob(pattern)) for pattern in patterns])
    if bag:
        whole_parse(bag, data / "gum/dev.conllu")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
