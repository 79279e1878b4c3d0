"""A scorer's best tree alone: python benchmarks/scorers.py $DATA [TREEBANK ...] [--encoder NAME]

The scorer learns a treebank's own heads, relations and tags, so that its best tree is scored with
no fragments and no conversion.
"""

import argparse
from pathlib import Path
from time import process_time

import networkx as nx
import numpy as np

import lfgdop
from lfgdop.dop.scorers import Example
from lfgdop.dop.scorers.training import train_network
from lfgdop.formats.conllu import read_arcs
from lfgdop.running.runtime import one_blas_thread

TREEBANKS = {
    "GUM": "gum/",
    "French": "ud-french/fr_sequoia-ud-",
    "Turkish": "ud-turkish/tr_imst-ud-",
    "Wolof": "ud-wolof/wo_wtb-ud-",
}


def examples_in(path: Path) -> list[Example]:
    examples = []
    for each, arcs in zip(lfgdop.read_corpus(path), read_arcs(path), strict=True):
        heads = [arc.head - 1 if arc.head else word for word, arc in enumerate(arcs)]
        tags = {
            "xpos": [word.xpos for word in each.morphology],
            "tag": [f"{word.upos} {word.feats}" for word in each.morphology],
        }
        examples.append(Example(each.words, heads, tags, {"relation": [a.relation for a in arcs]}))
    return examples


def best_tree(scores: np.ndarray) -> np.ndarray:
    """The heads of the maximum spanning tree with one root."""
    n, likeliest = len(scores), scores.argmax(1)
    graph = nx.DiGraph((n if head == word else head, word) for word, head in enumerate(likeliest))
    if n in graph and graph.out_degree(n) == 1 and nx.is_arborescence(graph):
        return likeliest
    graph = nx.DiGraph()
    for word, own in enumerate(scores.tolist()):
        graph.add_edge(n, word, weight=own[word] - 1000)
        heads = set(np.argsort(own)[-6:].tolist()) - {word}
        graph.add_weighted_edges_from((head, word, own[head]) for head in heads)
    tree = nx.maximum_spanning_arborescence(graph)
    heads = np.array([next(tree.predecessors(word)) for word in range(n)])
    return np.where(heads == n, np.arange(n), heads)


def report(name: str, prefix: str, encoder: str | None) -> None:
    train, dev = (examples_in(Path(f"{prefix}{part}.conllu")) for part in ("train", "dev"))
    start = process_time()
    if encoder:
        from lfgdop.dop.scorers.finetuning import fine_tune

        scorer = fine_tune(train, encoder).scorer
    else:
        scorer = train_network(train).scorer
    trained = process_time()
    with one_blas_thread():
        scored = [scorer.score(example.words) for example in dev]
    each = 1000 * (process_time() - trained) / len(dev)
    rows = []
    for gold, scores in zip(dev, scored, strict=True):
        heads = best_tree(scores.heads)
        relations = scores.arcs(np.arange(len(heads)), heads)["relation"].argmax(1)
        for n, tag in enumerate(scores.words["tag"].argmax(1)):
            found = scorer.labels["relation"][relations[n]], scorer.labels["tag"][tag]
            right = gold.arc_labels["relation"][n], gold.word_labels["tag"][n]
            (relation, upos, feats), wanted = (
                (arc.partition(":")[0], *tags.partition(" ")[::2]) for arc, tags in (found, right)
            )
            attached = heads[n] == gold.heads[n]
            labelled = attached and relation == wanted[0]
            guessed, sure = scores.heads[n].argmax() == gold.heads[n], np.exp(scores.heads[n].max())
            rows.append([attached, labelled, upos == wanted[1], feats == wanted[2], sure - guessed])
    cells = " | ".join(f"{score:.1f}" for score in 100 * np.mean(rows, 0))
    print(f"| {name} | {cells} | {trained - start:.0f} | {each:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("treebanks", nargs="*", default=TREEBANKS)
    parser.add_argument("--encoder")
    options = parser.parse_args()
    print("| | UAS | LAS | UPOS | FEATS | Overconfidence | Training, CPU s | CPU ms a sentence |")
    print("|---" * 8 + "|")
    for name in options.treebanks:
        report(name, f"{options.data}/{TREEBANKS[name]}", options.encoder)
