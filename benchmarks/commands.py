"""Time every command and its Python call: python benchmarks/commands.py $DATA [--scale]"""

import argparse
import json
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from running import LFGDOP, measure

from lfgdop import Bag, Result, write
from lfgdop.files import shipped


def run(name, *arguments, program=LFGDOP, **variables):
    """Print a command's time and peak memory. CPU time includes its workers'."""
    cost = measure(*program, *arguments, **variables)
    print(f"| {name} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} |", flush=True)


def call(name, code):
    run(f"Python: {name}", "-c", f"import lfgdop; {code}", program=LFGDOP[:1])


def files(data, folder):
    small, craft = shipped("corpora/english-dev.lfgbank"), data / "craft"
    run("--help", "--help")
    for name, corpus in (("55 sentences", small), ("CRAFT's 2,780 trees", craft)):
        run(f"convert, {name}", "convert", corpus, "-o", folder / "corpus.jsonl")
        run(f"check, {name}", "check", folder / "corpus.jsonl")
        run(f"eval, {name}", "eval", *[folder / "corpus.jsonl"] * 2)
        run(f"build, {name}", "build", folder / "corpus.jsonl", "-o", folder / "other.db")
    run("show, one sentence", "show", small, "--format", "svg", "--id", "agreement-9")
    run("build, 92 XLE files", "build", data / "xle/norwegian", "-o", folder / "other.db")
    run("rank, 107 XLE files", "rank", folder / "other.db", data / "xle/norwegian")
    run("parse, one sentence by a grammar", "parse", shipped("grammars/english.lfg"), "Kim slept.")


def studying(bag):
    run("bag stats", "bag", "stats", bag)
    run("bag search", "bag", "search", bag)
    run("bag search --word --depth 4", "bag", "search", bag, "--word", "want", "--depth", 4)
    run("bag search --function", "bag", "search", bag, "--function", "XCOMP")
    fragment = "[PP [IN of] [NP [NP [DT the] [NN]] [PP [IN] [NP [NNP]]]]]"
    run("bag count --tree-only", "bag", "count", bag, fragment, "--tree-only")


def changing(bag, folder, size="GUM"):
    sentence = replace(next(Bag(bag).sentences(offset=100)), id="added")
    with (folder / "one.jsonl").open("w", encoding="utf-8") as stream:
        write([Result.of(sentence)], stream, "json")
    run(f"bag add, one sentence, {size}", "bag", "add", bag, folder / "one.jsonl")
    run("the first parse after that", "parse", bag, "It works.")
    run("the second", "parse", bag, "It works.")
    run("bag remove, the added sentence", "bag", "remove", bag, sentence.id)


def parsing(bag, tokens, folder):
    fresh = str(folder / "kernels")
    run("parse, compiling the kernels", "parse", bag, "It works.", NUMBA_CACHE_DIR=fresh)
    run("parse, one sentence", "parse", bag, "It works.")
    run("parse --explain, one sentence", "parse", bag, "It works.", "--explain")
    words = tokens.read_text("utf-8").split()[2000:2110]
    run("parse, 110 words", "parse", bag, "--tokenized", " ".join(words))
    lines = f"open({str(tokens)!r}, encoding='utf-8').read().splitlines()"
    call("parse dev", f"list(lfgdop.parse({str(bag)!r}, {lines}))")
    longer = folder / "longer.tok"
    longer.write_text(tokens.read_text("utf-8") * 3, "utf-8")
    for jobs in (1, 2):
        run(
            f"parse dev 3 times, --jobs {jobs}",
            "parse",
            bag,
            "-i",
            longer,
            "--jobs",
            jobs,
            "--format",
            "json",
        )
        options = "--tokenized", "--jobs", jobs, "-o", folder / f"{jobs}.jsonl"
        run(f"parse dev, --jobs {jobs}", "parse", bag, "-i", tokens, *options)
    assert (folder / "1.jsonl").read_bytes() == (folder / "2.jsonl").read_bytes()


def scaling(bag, tokens, folder):
    short = [line for line in tokens.read_text("utf-8").splitlines() if line.count(" ") < 6]
    for size in (10_000, 100_000):
        (folder / "many.txt").write_text("\n".join(islice(cycle(short), size)), "utf-8")
        run(f"parse {size:,} short sentences", "parse", bag, "-i", folder / "many.txt")
    for copies in (1, 10):
        with (folder / "copies.jsonl").open("w", encoding="utf-8") as stream:
            for copy in range(copies):
                stream.writelines(disguised(bag, copy))
        run(f"build, {copies} × GUM", "build", folder / "copies.jsonl", "-o", folder / "large.db")
    changing(folder / "large.db", folder, "10 × GUM")


def disguised(bag, copy):
    """The corpus with words of its own, so that copies share no subtree."""
    from lfgdop.formats.jsonl import to_record

    def rename(record):
        if isinstance(record.get("word"), str):
            record["word"] += "x" * copy
        return record

    for sentence in Bag(bag).sentences():
        record = json.loads(json.dumps(to_record(sentence)), object_hook=rename)
        del record["words"]
        yield json.dumps(record | {"id": f"{sentence.id}-{copy}"}) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", action="store_true", help="also 100,000 sentences and 10 × GUM")
    arguments = parser.parse_args()
    gum = arguments.data / "gum"
    print("| Command | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    with TemporaryDirectory() as name:
        folder, bag = Path(name), Path(name, "gum.db")
        measure(*LFGDOP, "demo")  # so that the kernels are compiled
        run("demo", "demo")
        run("build GUM", "build", gum / "train.conllu", "--trees", gum / "train.ptb", "-o", bag)
        files(arguments.data, folder)
        studying(bag)
        parsing(bag, gum / "dev.tok", folder)
        run("eval dev", "eval", gum / "dev.conllu", folder / "1.jsonl", "--trees", gum / "dev.ptb")
        changing(bag, folder)
        if arguments.scale:
            scaling(bag, gum / "dev.tok", folder)


if __name__ == "__main__":
    main()
