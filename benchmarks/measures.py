"""CPU time of scoring, as whole commands: python benchmarks/measures.py DATA [PARSES...]

PARSES are files of parses of GUM dev.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_eval(name: str, measure: str, *arguments: str | Path) -> None:
    command = [sys.executable, "-m", "lfgdop", "eval", *map(str, arguments), "--format", "json"]
    start = children_seconds()
    scores = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    print(f"{name:32}{measure:10}{scores[measure]['f1']:7.2f}{children_seconds() - start:7.2f} s")


def main(data: Path, *outputs: Path) -> None:
    pmb, gum, sbn = data / "pmb-2.2.0", data / "gum", data / "pmb-5.1.0" / "en" / "gold.sbn"
    for system in ("boxer", "spar", "opennmt", "bert"):
        time_eval(system, "counter", pmb / "dev.txt", pmb / "outputs" / f"{system}.txt")
    time_eval("PMB 5 English against itself", "smatch", sbn, sbn)
    gold = (gum / "dev.conllu", "--trees", gum / "dev.ptb")
    time_eval("disco-dop", "brackets", *gold, gum / "disco-dop.dev40.ptb", "--max-words", "40")
    for parses in outputs:
        time_eval(parses.name, "clas", *gold, parses)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
