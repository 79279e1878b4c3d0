"""The English bag on other spellings, and beside the grammar.

python benchmarks/english.py $DATA english.db

GUM dev is parsed from its tokens, as they are and changed. Then the bag's first analyses of the
shipped English corpus are compared with those of english.lfg, as the workbench compares them.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import lfgdop
from lfgdop import Representation, Sentence
from lfgdop.analysis import Parser
from lfgdop.annotate import dependencies_of
from lfgdop.evaluate.counts import Counts
from lfgdop.evaluate.syntax import content_arcs
from lfgdop.files import shipped
from lfgdop.running.runtime import own_process
from lfgdop.views.contrast import Parts, contrast

SPELLINGS: dict[str, Callable[[Sequence[str]], Iterable[str]]] = {
    "As written": list,
    "Title Case": lambda words: [word[:1].upper() + word[1:] for word in words],
    "CAPITALS": lambda words: map(str.upper, words),
    "lower case": lambda words: map(str.lower, words),
    "No final stop": lambda words: words[:-1] if words[1:] and words[-1] == "." else words,
}
READINGS = 20
"""Of the grammar, among which the bag's is looked for."""


def spellings(bag: Parser, gold: Sequence[Representation]) -> None:
    for name, respelled in SPELLINGS.items():
        sentences = [Sentence(each.id, tuple(respelled(each.words))) for each in gold]
        counts, rejected = Counts(), 0
        for right, result in zip(gold, lfgdop.parse(bag, sentences), strict=True):
            arcs = dependencies_of(result.analyses[0].representation)
            counts += Counts.of(content_arcs(right.dependencies), content_arcs(arcs))
            rejected += result.details["grammatical"] is False
        print(f"{name}: clas {counts.f1:.1f}, {rejected} of {len(gold):,} rejected", flush=True)


def beside_the_grammar(bag: Parser) -> None:
    grammar = lfgdop.load(shipped("grammars/english.lfg"))
    files = [shipped(f"corpora/english-{part}.lfgbank") for part in ("train", "dev")]
    corpus, agreed, marked = list(lfgdop.read_corpus(files)), 0, 0
    for each in corpus:
        sentence = Sentence(each.id, each.words)
        ours = lfgdop.parse(bag, sentence).analyses[0].representation
        theirs = lfgdop.parse(grammar, sentence, n_best=READINGS).analyses
        differences = [
            contrast(Parts(ours), Parts(other)).points
            for other in (analysis.representation for analysis in theirs)
            if not contrast(Parts(ours, preds_only=True), Parts(other, preds_only=True)).points
        ]
        agreed += bool(differences)
        if differences and all(differences):
            marked += 1
            print(" ".join(each.words), min(differences, key=len))
    print(f"The functions are the grammar's in {agreed} of {len(corpus)}; {marked} of those differ")


def main(data: str, path: str) -> None:
    own_process()
    bag = lfgdop.load(path)
    spellings(bag, list(lfgdop.read_corpus(Path(data, "gum", "dev.conllu"))))
    beside_the_grammar(bag)


if __name__ == "__main__":
    main(*sys.argv[1:])
