"""Listing GUM's constructions, beside `discodop fragments` on the same trees.

python benchmarks/constructions.py $DATA [--bag BAG] [--discodop PROGRAM]

BAG is a default bag of gum/train.conllu with its trees. Without it, one is built.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from running import LFGDOP, measure

NARROWED = (
    ("--word", "care"),
    ("--word", "the"),
    ("--category", "NP"),
    ("--function", "OBJ"),
    ("--ids", "GUM_news_*"),
)


def row(name: str, *command: object) -> float:
    cost = measure(*command)
    print(f"| {name} | {cost.cpu:.1f} | {cost.megabytes:.0f} |", flush=True)
    return cost.cpu


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--bag", type=Path)
    arguments.add_argument("--discodop")
    given = arguments.parse_args()
    gum = given.data / "gum"
    with TemporaryDirectory() as folder:
        work = Path(folder)
        bag = given.bag or work / "gum.db"
        if not given.bag:
            measure(*LFGDOP, "build", gum / "train.conllu", "--trees", gum / "train.ptb", "-o", bag)
        command = (*LFGDOP, "bag", "constructions", bag)
        measure(*command, *NARROWED[0])  # so that the kernels are compiled
        print("| | CPU s | Peak MB |\n|---|---|---|")
        for options in NARROWED:
            row(f"`{' '.join(options)}`", *command, *options)
        row("News against the rest", *command, *NARROWED[-1], "--against-ids", "*")
        row("The best 20", *command)
        ours = {
            name: row(f"All, as {name}", *command, "--limit", "all", "-o", work / file)
            for name, file in (("CSV", "all.csv"), ("JSON with f-structures", "all.jsonl"))
        }
        if given.discodop:
            blocks = (gum / "train.ptb").read_text("utf-8").strip().split("\n\n")
            trees = work / "train.ptb"
            trees.write_text("".join(" ".join(block.split()) + "\n" for block in blocks), "utf-8")
            peer = row("`discodop fragments`", given.discodop, "fragments", trees, "--numproc=1")
            for name, cpu in ours.items():
                print(f"| {name} ÷ disco-dop | {cpu / peer:.2f} | |")
        with (work / "all.jsonl").open("rb") as records:
            print(f"\n{sum(1 for _ in records):,} constructions")


if __name__ == "__main__":
    main()
