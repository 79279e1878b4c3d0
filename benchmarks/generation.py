"""Generation from bare f-structures: python benchmarks/generation.py BAG DEV [BAG DEV ...]

The input has no words, tree, anchors or CHECK. BLEU leaves out case and punctuation. The time is
the whole command's, from reading the bag to writing JSON.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from nltk.translate.bleu_score import corpus_bleu
from running import LFGDOP, measure

import lfgdop
from lfgdop.formats.jsonl import from_record, to_record
from lfgdop.lfg import CHECK, PRED, canonical
from lfgdop.lfg.ignoring import without
from lfgdop.text import normalize

SIZES = (10, 40, 160, 640)


def bare(whole: lfgdop.Representation) -> dict:
    units = to_record(canonical(without(whole, [CHECK])))["fstructure"]
    for unit in units:
        unit.get(PRED, {}).pop("word", None)
    return {"id": whole.id, "fstructure": units}


def tokens(words: list[str]) -> list[str]:
    return [normalize(word).lower() for word in words if any(map(str.isalnum, word))]


def row(bag: str, dev: str) -> None:
    gold = lfgdop.read_corpus(dev)
    with TemporaryDirectory() as folder:
        inputs, out = Path(folder, "bare.jsonl"), Path(folder, "said.jsonl")
        inputs.write_text("".join(json.dumps(bare(each)) + "\n" for each in gold))
        cost = measure(*LFGDOP, "generate", bag, inputs, "-o", out)
        with out.open(encoding="utf-8") as lines:
            firsts = [next(iter(json.loads(line)["sentences"]), {}) for line in lines]
    made = [tokens(first.get("words", [])) for first in firsts]
    wanted = [tokens(list(each.words)) for each in gold]
    figures = (
        corpus_bleu([[each] for each in wanted], made),
        sum(a == b for a, b in zip(made, wanted, strict=True)) / len(gold),
        sum(map(bool, firsts)) / len(gold),
        sum(bool(first.get("relaxed")) for first in firsts) / len(gold),
    )
    percentages = " | ".join(f"{100 * each:.1f}" for each in figures)
    print(f"| {bag} | {percentages} | {1000 * cost.cpu / len(gold):.1f} | {cost.megabytes:.0f} |")


def growth(bag: str) -> None:
    """The time for a noun with many adjuncts, and for many conjuncts, all of them new words."""
    start = time.process_time()
    generator = lfgdop.BagGenerator(bag)
    print(f"\nOpening {bag}: {time.process_time() - start:.1f} s")
    for function, top in ("ADJUNCT", {PRED: {"lemma": "dog"}}), ("$", {"COORD-FORM": "and"}):
        times = []
        for size in (1, *SIZES):
            members = [{PRED: {"lemma": f"zog{size}{function}{n}"}} for n in range(size)]
            units = [top | {function: list(range(1, size + 1))}, *members]
            start = time.process_time()
            assert lfgdop.generate(generator, from_record({"fstructure": units})).sentences
            times.append(f"{size}: {1000 * (time.process_time() - start):.0f} ms")
        print(f"Members of {function}:", ", ".join(times[1:]))


if __name__ == "__main__":
    print("| Bag | BLEU | Exact | Coverage | Relaxed | CPU ms a sentence | MB |")
    print("|---|---|---|---|---|---|---|")
    for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        row(*pair)
    growth(sys.argv[1])
