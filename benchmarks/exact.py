"""The published settings on all of GUM: python benchmarks/exact.py $DATA [SETTING...]

Each is built in a process of its own, and then parses every tenth dev sentence of up to 15 words.
"""

import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import lfgdop
from lfgdop.analysis import Sentence
from lfgdop.running.runtime import own_process

SETTINGS = {
    "kaplan": "--preset kaplan --backoff words",
    "Bod 2000": "--preset bod-kaplan --max-depth 4 --estimator discounted --discard NUM,PERS "
    "--backoff words",
}


def main(gum: Path, names: list[str], bag: Path) -> None:
    dev = lfgdop.read_corpus(gum / "dev.conllu", gum / "dev.ptb")
    short = [Sentence(each.id, each.words) for each in dev if len(each.words) <= 15][::10]
    print("| Settings | Build | Peak memory so far | Mean a sentence | Worst | Analysed |")
    for name in names:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        corpus = [gum / "train.conllu", "--trees", gum / "train.ptb"]
        command = [sys.executable, "-m", "lfgdop", "build", *corpus, "-o", bag]
        subprocess.run([*command, *SETTINGS[name].split()], check=True, stdout=sys.stderr)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        parser, times, analysed = lfgdop.load(bag), [], 0
        list(parser.parse(short[:1]))
        for sentence in short:
            start = process_time()
            analysed += bool(next(parser.parse([sentence])).analyses)
            times.append(process_time() - start)
        print(
            f"| {name} | {sum(after[:2]) - sum(before[:2]):.0f} s | {after.ru_maxrss / 1e6:.1f} GB "
            f"| {sum(times) / len(times):.2f} s | {max(times):.1f} s "
            f"| {analysed} of {len(short)} |",
            flush=True,
        )


if __name__ == "__main__":
    own_process()
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1], "gum"), sys.argv[2:] or list(SETTINGS), Path(folder, "bag.db"))
