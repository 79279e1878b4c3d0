"""lfgdop beside disco-dop on GUM: building, parsing, start-up, memory and brackets.

python benchmarks/peer.py $DATA [--discodop PROGRAM --head-rules FILE] [--encoder-bag BAG]

The head rules are the file ptb.headrules of disco-dop's distribution. For a quick check, --first
takes only so many sentences to learn from, and a tenth as many to parse.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from running import LFGDOP, Cost, measure

MOST_WORDS = 40
PARAMETERS = """
stages=[
    dict(name='pcfg', mode='pcfg'),
    dict(name='dop', mode='pcfg', prune='pcfg', k=50, m=1000, dop='doubledop',
         estimator='rfe', objective='mpp'),
],
corpusfmt='bracket', functions='remove',
traincorpus=dict(path={trees!r}, encoding='utf-8', maxwords=1000, numsents=100000),
testcorpus=dict(path={trees!r}, encoding='utf-8', maxwords=40, numsents=1),
postagging=dict(method='unknownword', model='4', unknownthreshold=1, openclassthreshold=50),
binarization=dict(method='default', factor='right', h=1, v=1, markhead=True,
                  headrules={head_rules!r}),
verbosity=0, numproc=1,
"""


def brackets(gum: Path, parses: Path) -> str:
    """Scored in another process, since a child's peak memory starts from its parent's."""
    program = (
        "import sys; from lfgdop.evaluate import evaluate_files as score;"
        f"print(score(*sys.argv[1:], max_words={MOST_WORDS})['brackets'].f1)"
    )
    files = [gum / "dev.conllu", parses, gum / "dev.ptb"]
    return f"{float(subprocess.check_output([sys.executable, '-c', program, *files])):.1f}"


class Row(NamedTuple):
    build: Cost | None
    parse: Cost
    first: Cost
    """That of a command that parses one short sentence."""
    parses: Path


def ours(gum: Path, work: Path, encoder_bag: Path | None) -> Iterator[tuple[str, Row]]:
    def row(name: str, build: Cost | None, bag: Path, *options: str) -> tuple[str, Row]:
        parse, parses = (
            (*LFGDOP, "parse", bag, *options, "--tokenized", "-i"),
            work / f"{name}.jsonl",
        )
        first = measure(*parse, work / "first.tok", "--format", "json")
        return name, Row(build, measure(*parse, work / "dev.tok", "-o", parses), first, parses)

    bag = work / "gum.db"
    measure(*LFGDOP, "demo")  # so that the kernels are compiled
    build = measure(*LFGDOP, "build", gum / "train.conllu", "--trees", gum / "train.ptb", "-o", bag)
    yield row("The default bag", build, bag)
    yield row("Ten readings", None, bag, "--n-best", "10")
    if encoder_bag:
        yield row("An encoder bag", None, encoder_bag)


def peers(gum: Path, work: Path, program: str, head_rules: Path) -> Row:
    trees, grammar, parses = work / "train.ptb", work / "grammar", work / "disco-dop.ptb"
    blocks = (gum / "train.ptb").read_text("utf-8").strip().split("\n\n")
    trees.write_text("".join(" ".join(block.split()) + "\n" for block in blocks), "utf-8")
    settings = PARAMETERS.format(trees=str(trees), head_rules=str(head_rules.resolve()))
    (work / "peer.prm").write_text(settings, "utf-8")
    for name in ("first", "dev"):
        text = (work / f"{name}.tok").read_text("utf-8")
        escaped = text.replace("(", "-LRB-").replace(")", "-RRB-")
        (work / f"{name}.escaped").write_text(escaped, "utf-8")
    build = measure(program, "grammar", "param", work / "peer.prm", grammar)
    parse = (program, "parser", "--fmt=bracket", grammar)
    first = measure(*parse, work / "first.escaped", work / "first.ptb")
    return Row(build, measure(*parse, work / "dev.escaped", parses), first, parses)


def write_inputs(gum: Path, work: Path) -> int:
    lines = (gum / "dev.tok").read_text("utf-8").splitlines()
    short = [line for line in lines if len(line.split()) <= MOST_WORDS]
    (work / "dev.tok").write_text("\n".join(short) + "\n", "utf-8")
    (work / "first.tok").write_text("The committee approved the plan in May .\n", "utf-8")
    return len(short)


def write_slice(gum: Path, folder: Path, sentences: int) -> Path:
    folder.mkdir()
    for name in ("train.conllu", "train.ptb", "dev.conllu", "dev.ptb", "dev.tok"):
        end = "\n" if name == "dev.tok" else "\n\n"
        size = sentences if name.startswith("train") else max(sentences // 10, 1)
        blocks = (gum / name).read_text("utf-8").strip().split(end)[:size]
        (folder / name).write_text(end.join(blocks) + end, "utf-8")
    return folder


def print_table(rows: Mapping[str, Row], gum: Path, sentences: int) -> None:
    print("| | `brackets` | Build, s | ms a sentence | Times as fast | First result, s | Peak MB |")
    print("|---" * 7 + "|")
    peer = rows.get("disco-dop")
    for name, (build, parse, first, parses) in rows.items():
        cells = (
            brackets(gum, parses),
            f"{build.cpu:.0f}" if build else "",
            f"{1000 * parse.cpu / sentences:.1f}",
            f"{peer.parse.cpu / parse.cpu:.1f}" if peer else "",
            f"{first.wall:.1f}",
            f"{parse.megabytes:,.0f}",
        )
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--discodop")
    arguments.add_argument("--head-rules", type=Path)
    arguments.add_argument("--encoder-bag", type=Path)
    arguments.add_argument("--first", type=int, metavar="N")
    given = arguments.parse_args()
    if given.discodop and not given.head_rules:
        arguments.error("--discodop needs --head-rules")
    gum = given.data / "gum"
    with TemporaryDirectory() as folder:
        work = Path(folder)
        if given.first:
            gum = write_slice(gum, work / "slice", given.first)
        else:
            print("disco-dop's stored parses: brackets", brackets(gum, gum / "disco-dop.dev40.ptb"))
        sentences = write_inputs(gum, work)
        rows = dict(ours(gum, work, given.encoder_bag))
        if given.discodop:
            rows["disco-dop"] = peers(gum, work, given.discodop, given.head_rules)
        print_table(rows, gum, sentences)


if __name__ == "__main__":
    main()
