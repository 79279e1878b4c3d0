"""CPU time of grammars in XLE's notation: python benchmarks/grammars.py [DATA]"""

import sys
from pathlib import Path
from time import process_time

from lfgdop.analysis import Sentence
from lfgdop.files import shipped
from lfgdop.rules import load_grammar
from lfgdop.rules.suite import run_suite, summary

PUBLIC = [
    ("italian", "final_gram.lfg", "final_test.lfg.new"),
    ("turkish", "bati_turkish_grammar.lfg", "bati_testsuite.lfg"),
    ("french-lesson6", "basic-french.lfg", "testfile.lfg.new"),
    ("french-lesson6", "basic-french.lfg", "negative-test.lfg.new"),
    ("french", "basic-french.lfg", "testfile-big.lfg.new"),
    ("french", "basic-french.lfg", "negative-test-big.lfg.new"),
    ("portuguese", "config.lfg", "testfile.lfg"),
    ("english-wh", "wh_english.lfg", "wh_testsuite.lfg"),
    ("english", "grammar_final_project.lfg", "testsuite.lfg"),
    ("mandarin", "restructuring.lfg", "testsuite.lfg"),
]


def time_suite(name: str, grammar: Path, suite: Path) -> None:
    start = process_time()
    outcomes = list(run_suite(load_grammar(grammar), suite))
    seconds = process_time() - start
    each = 1000 * seconds / len(outcomes)
    print(f"{seconds:6.2f} s  {each:3.0f} ms an item  {name}: {summary(outcomes)}")


def time_phrases(grammar: Path, clause: str, phrase: str, times: int, n_best: int | None) -> None:
    parser = load_grammar(grammar)
    start = process_time()
    words = tuple(parser.tokenize(clause + f" {phrase}" * times))
    result = parser.parse_as(None, Sentence("1", words), n_best)
    found = result.error or "{optimal:,}+{unoptimal:,}".format(**result.details)
    what = f"{grammar.name}, {times} × {phrase}: {found} analyses, {len(result.analyses):,} listed"
    print(f"{process_time() - start:6.2f} s  {what}")


def time_ranking(grammar: Path, times: int, k: int) -> None:
    parser = load_grammar(grammar)
    start = process_time()
    words = tuple(("Kim saw the man" + " in the park" * times).split())
    parser.best(Sentence("1", words), k, lambda local: local.start - local.split)
    print(f"{process_time() - start:6.2f} s  {grammar.name}, {times} PPs: the {k} best")


def main(data: Path | None) -> None:
    english = shipped("grammars/english.lfg")
    time_suite("shipped", english, shipped("grammars/english-suite.txt"))
    for times, n_best in [(8, 10), (6, None), (16, 10), (40, 10)]:
        time_phrases(english, "Kim saw the man", "in the park", times, n_best)
    time_phrases(english, "Kim saw cats", "near dogs and cats", 8, 10)
    time_ranking(english, 10, 50)
    if data:
        folder = data / "xle-grammars"
        for name, grammar, suite in PUBLIC:
            time_suite(name, folder / name / grammar, folder / name / suite)
        italian = folder / "italian" / "final_gram.lfg"
        time_phrases(italian, "Franca mangia la mela", "in il bagno", 8, 10)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
