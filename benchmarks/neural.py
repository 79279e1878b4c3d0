"""The DAG grammar's statistics and round trips, and a trained model's speed and scores.

python benchmarks/neural.py DATA                    grammars and round trips
python benchmarks/neural.py DATA MODEL GOLD [INPUT] speed and scores; the paths are under DATA
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from lfgdop import formats, models
from lfgdop.analysis import Result
from lfgdop.dag.corpus import common_notation, read_entries
from lfgdop.dag.grammar import derive, rewrite, statistics
from lfgdop.evaluate import evaluate, read_gold
from lfgdop.formats.sentences import read_sentences

CORPORA = [
    ["pmb-2.2.0/train.txt"],
    ["pmb-2.2.0/dev.txt"],
    ["pmb-later/3.0.0.txt"],
    ["pmb-later/4.0.0.txt"],
    ["pmb-5.1.0/en/gold.sbn"],
    *(
        [f"pmb-5.1.0/{language}/{part}.sbn" for part in ("gold", "silver")]
        for language in ("de", "it", "nl")
    ),
    ["gum/train.conllu"],
    ["gum/dev.conllu"],
]
MEASURES = ("counter", "smatch", "clas", "preds", "triples", "valid")


def scores(gold: list[Result], predicted: list[Result]) -> str:
    measured = evaluate(gold, predicted).to_json()
    parts = [
        f"{name} " + "/".join(f"{measured[name][x]:.1f}" for x in ("precision", "recall", "f1"))
        for name in MEASURES
        if name in measured
    ]
    return ", ".join([*parts, f"ill-formed {measured.get('ill_formed', 0)}"])


def round_trips(data: Path) -> None:
    for names in CORPORA:
        entries = read_entries([data / name for name in names])
        notation, start = common_notation(entries), time.process_time()
        dags = [notation.to_dag(entry.analysis) for entry in entries]
        rewritten = [rewrite(derive(dag)) for dag in dags]
        back = [notation.from_dag(d, e.sentence.words) for d, e in zip(dags, entries, strict=True)]
        rate = len(dags) / (time.process_time() - start)
        same = sum(
            [vertex[:4] for vertex in dag] == [vertex[:4] for vertex in again]
            for dag, again in zip(dags, rewritten, strict=True)
        )
        print(f"{' + '.join(names)}: {statistics(dags)}; {same:,} rewrite; {rate:,.0f} a second")
        if "silver" not in names[-1]:
            gold = [Result(s.id, s.words, (analysis,)) for s, analysis in entries]
            converted = [replace(r, analyses=(a,)) for r, a in zip(gold, back, strict=True)]
            print(f"    converted back: {scores(gold, converted)}")


def parse(data: Path, model: str, gold_name: str, input_name: str | None = None) -> None:
    start = time.process_time()
    parser = models.load(model)
    print(f"loaded in {time.process_time() - start:.1f} CPU s")
    gold = list(read_gold(data / gold_name))
    if input_name:
        sentences = list(read_sentences(data / input_name, parser.tokenize))
    else:
        sentences = [entry.sentence for entry in read_entries([data / gold_name])]
    start = time.process_time()
    results = list(parser.parse(sentences))
    print(f"{len(results) / (time.process_time() - start):.0f} sentences a CPU second")
    print(scores(gold, results))
    if gold_name.endswith(".sbn") and "/en/" not in gold_name:
        english = formats.read(data / "pmb-5.1.0/en/gold.sbn")
        seen = {result.analyses[0].meaning for result in english if result.analyses}
        new = [n for n, result in enumerate(gold) if result.analyses[0].meaning not in seen]
        unseen = scores([gold[n] for n in new], [results[n] for n in new])
        print(f"the {len(new)} meanings that the English training set lacks: {unseen}")


if __name__ == "__main__":
    (parse if sys.argv[2:] else round_trips)(Path(sys.argv[1]), *sys.argv[2:])
