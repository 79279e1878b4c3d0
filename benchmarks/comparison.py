"""Bags and neural parsers that learnt all of GUM, on three kinds of text.

python benchmarks/comparison.py $DATA FOLDER

FOLDER has the models that docs/comparison.md builds. Each figure is `preds`, with its 95% interval.
"""

import shutil
import sys
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import lfgdop
from lfgdop import Representation, Sentence
from lfgdop.evaluate.counts import Counts
from lfgdop.evaluate.significance import Bootstrap, Interval
from lfgdop.files import shipped

BAG = "Fragments with the network"
SYSTEMS = {
    "Fragments alone": ("counts.db", None),
    BAG: ("gum.db", None),
    "The network alone": ("gum.db", "scorer"),
    "Neural parser": ("neural.model", None),
    "Neural parser over RoBERTa": ("roberta.model", None),
}
"""Each one's file and objective."""
ADDED_WORDS = 9000


def scored(model: Path, gold: Sequence[Representation], objective: str | None) -> list[Counts]:
    sentences = [Sentence(each.id, each.words) for each in gold]
    results = list(lfgdop.parse(model, sentences, objective=objective))
    return [each.counts["preds"] for each in lfgdop.score(gold, results).sentences]


def table(title: str, systems: Mapping[str, list[Counts]]) -> None:
    def cell(interval: Interval) -> str:
        return f"{interval.value:.1f} ({interval.low:.1f} to {interval.high:.1f})"

    test, baseline = Bootstrap(list(systems.values())), list(systems).index(BAG)
    print(f"\n| {title}, {len(systems[BAG]):,} sentences | `preds` | Against {BAG.lower()} |")
    print("|---|---|---|")
    for number, name in enumerate(systems):
        gap = cell(test.difference(number, baseline)) if name != BAG else ""
        print(f"| {name} | {cell(test.score(number))} | {gap} |", flush=True)


def after_adding(
    folder: Path, added: Sequence[Representation], gold: Sequence[Representation]
) -> dict[str, list[Counts]]:
    systems = {}
    with TemporaryDirectory() as scratch:
        for name in "Fragments alone", BAG:
            bag = lfgdop.Bag(shutil.copy(folder / SYSTEMS[name][0], scratch))
            bag.add(added)
            systems[f"{name}, after `bag add`"] = scored(bag.path, gold, None)
        bag.refresh()
        systems[f"{BAG}, after `bag refresh`"] = scored(bag.path, gold, None)
    return systems


def main(data: Path, folder: Path) -> None:
    craft = lfgdop.read_corpus(sorted((data / "craft").glob("*.tree")))
    count = sum(total <= ADDED_WORDS for total in accumulate(len(e.words) for e in craft[::2]))
    tests = {
        "GUM dev": lfgdop.read_corpus(data / "gum/dev.conllu", data / "gum/dev.ptb")[::3],
        "Constructions": lfgdop.read_corpus(shipped("corpora/constructions"))[::6],
        "CRAFT": craft[1::2][:count],
    }
    for title, gold in tests.items():
        systems = {
            name: scored(folder / file, gold, objective)
            for name, (file, objective) in SYSTEMS.items()
        }
        if title == "CRAFT":
            systems |= after_adding(folder, craft[::2][:count], gold)
        table(title, systems)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
