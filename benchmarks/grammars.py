"""CPU time of grammars in XLE's notation: python benchmarks/grammars.py [DATA]"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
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
    # Its counts were recorded with an earlier draft of the grammar, so seven differ.
    ("fracas", "main_fracas_grammar.lfg", "fracas_quantifiers_testsuite.lfg.new"),
]
LARGE = """LARGE TOY CONFIG (1.0)
ROOTCAT S. GOVERNABLERELATIONS SUBJ OBJ.
----
LARGE TOY RULES (1.0)
S --> N: (^ SUBJ)=!; V (N: (^ OBJ)=!).
----
LARGE TOY TEMPLATES (1.0)
NOUN(P G) = (^ PRED)='P' (^ GLOSS)=G { (^ NUM)=sg | (^ NUM)=pl } (^ PERS)=3.
PASSIVE(F) = { F | F (^ PASSIVE)=c + (^ OBJ)-->(^ SUBJ) (^ SUBJ)-->NULL }.
VERB(P) = { (^ PRED)='P<(^ SUBJ)>' | @(PASSIVE (^ PRED)='P<(^ SUBJ)(^ OBJ)>') }.
----
LARGE TOY LEXICON (1.0)
"""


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


def time_command(name: str, *arguments: str | Path) -> None:
    """From a cold start, in a process of its own."""
    command = [sys.executable, "-m", "lfgdop", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    ending = f"exit status {os.waitstatus_to_exitcode(status)}"
    print(f"{seconds:6.2f} s  {megabytes:3.0f} MB  {name}: {arguments[0]}, {ending}")


def time_large_lexicon(size: int) -> None:
    entries = (f"w{n} N * @(NOUN %stem gloss{n});\n  V * @(VERB %stem).\n" for n in range(size))
    with TemporaryDirectory() as folder:
        grammar = Path(folder, "large.lfg")
        grammar.write_text(LARGE + "".join(entries) + "----\n", encoding="utf-8")
        time_command(f"{size:,} entries", "parse", grammar, "w1 w2 w3")
        time_command(f"{size:,} entries", "check", grammar)


def main(data: Path | None) -> None:
    # These come first, since a child's peak memory starts from its parent's.
    if data:
        malagasy = data / "xle-grammars" / "malagasy" / "joined.lfg"
        time_command("malagasy, a pronoun", "parse", malagasy, "aho")
        time_command("malagasy, a verb with fifteen frames", "parse", malagasy, "tondra")
        time_command("malagasy", "check", malagasy)
    time_large_lexicon(25_000)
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
