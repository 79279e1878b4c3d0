"""The weights that small bags fit, to set beside the defaults in lfgdop/dop/weights.py.

    python benchmarks/weights.py $DATA

A large corpus fits its own weights, so the defaults matter most to small ones. Each bag here learns
from a few hundred sentences, and is fitted on as many others of the same training file.
"""

import sys
from pathlib import Path

import numpy as np

import lfgdop
from lfgdop.dop.annotated.credits import with_credits
from lfgdop.dop.annotated.subtrees import Subtrees, Tally
from lfgdop.dop.bag.building import fit
from lfgdop.dop.bag.store import Meta
from lfgdop.dop.scorers import Trained
from lfgdop.dop.scorers.training import train_network
from lfgdop.dop.settings import Settings
from lfgdop.dop.weights import Weights
from lfgdop.files import shipped
from lfgdop.lfg import governable_functions
from lfgdop.running.runtime import own_process
from lfgdop.text.model import TextModel

SENTENCES = 400
TREEBANKS = (
    "gum/train.conllu",
    "ud-wolof/wo_wtb-ud-train.conllu",
    "ud-turkish/tr_imst-ud-train.conllu",
)


def fitted(path: Path) -> Weights:
    corpus = [each for each in lfgdop.read_corpus(path) if len(each.words) <= 20]
    corpus = with_credits(corpus[:: max(1, len(corpus) // SENTENCES)][:SENTENCES])
    meta = Meta(Settings(), {}, governable=sorted(governable_functions(corpus)))
    tally = Tally(Subtrees(), meta.settings, frozenset(meta.governable))
    examples = list(map(tally.add, corpus))
    held_out = np.arange(0, len(corpus), 3)
    scorer = train_network([e for n, e in enumerate(examples) if n not in held_out]).scorer
    text = TextModel.learn(corpus, {})
    return fit(Trained(scorer, scorer, held_out), corpus, examples, tally.result(), text, meta)


def main(data: str) -> None:
    own_process()
    paths = [shipped("corpora/english-train.lfgbank"), *(Path(data, name) for name in TREEBANKS)]
    fits = list(map(fitted, paths))
    print("| | " + " | ".join(path.stem for path in paths) + " | Mean |")
    for group, default in Weights()._asdict().items():
        for name in default._fields:
            values = [getattr(getattr(each, group), name) for each in fits]
            cells = [f"{value:.3g}" for value in (*values, np.mean(values))]
            print(f"| {group}.{name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
