"""Textbook sentences: python benchmarks/textbook.py BAG [SUITE.tsv]

It prints those whose first analysis lacks what it must hold, and of the others, those that are not
among the first three that are generated from their parse.
A check sees through choices of analysis: a preposition stands for its object too, a modal and its
verb for each other, and XCOMP-PRED for PREDLINK. A check that starts with = is taken literally.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import lfgdop

SUITE = Path(__file__).with_suffix(".tsv")


def parsed(bag, text):
    options = ["-i", "-", "--n-best", "5", "--format", "json"]
    command = [sys.executable, "-m", "lfgdop", "parse", bag, *options]
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return list(map(json.loads, done.stdout.splitlines()))


def members(units, value):
    """A value, and through sets and coordinations, all its members."""
    if isinstance(value, list):
        return [each for member in value for each in members(units, member)]
    if isinstance(value, int):
        return [value, *members(units, units[value].get("$", []))]
    return [] if value is None else [value]


def holds(fact, words, units):
    negated, literal, paths, head, values = re.fullmatch(
        r"(!?)(=?)([^(]+)\(([^,]+),(.+)\)", fact
    ).groups()

    def name(value):
        if not isinstance(value, int):
            return value
        if not (form := units[value].get("PRED")):
            return "set" if "$" in units[value] else None
        if units[value].get("PRON-TYPE") == "null" or (
            form["lemma"] == "pro" and "PRON-FORM" not in units[value]
        ):
            return "pro"
        return words[form["word"]]

    def inner(value):
        """What a unit also stands for."""
        if literal or not isinstance(value, int):
            return []
        unit = units[value]
        attribute = "XCOMP" if unit.get("VTYPE") == "modal" else "OBJ" if "PTYPE" in unit else None
        return [
            each
            for member in members(units, unit.get(attribute))
            for each in (member, *inner(member))
        ]

    def frame(unit):
        form = units[unit]["PRED"]
        inside = ",".join(each or "NULL" for each in form.get("args", ()))
        lemma = form["lemma"] if literal else form["lemma"].split("#")[0]
        return f"{lemma}<{inside}>{','.join(form.get('nonthematic', ()))}"

    def step(reached, attribute):
        attributes = (
            [attribute, "XCOMP-PRED"] if attribute == "PREDLINK" and not literal else [attribute]
        )
        found = [
            each
            for unit in reached
            if isinstance(unit, int)
            for own in attributes
            for each in members(units, units[unit].get(own))
        ]
        return found + [each for value in found for each in inner(value)]

    heads = [unit for unit in range(len(units)) if name(unit) in head.split("/")]
    found = {frame(unit) for unit in heads if "PRED" in units[unit]} if paths == "FRAME" else set()
    heads += [
        n
        for n, unit in enumerate(units)
        if unit.get("VTYPE") == "modal" and set(inner(n)) & set(heads)
    ]
    for path in paths.split("/"):
        reached = heads
        for attribute in path.split("."):
            reached = step(reached, attribute)
        found |= {name(each) for each in reached if not isinstance(each, dict)}
    return bool(found - {None} if values == "*" else found & set(values.split("/"))) != bool(
        negated
    )


def generated_again(bag, sentences):
    """Case and punctuation do not count."""

    def words(text):
        return re.findall(r"\w+", text.lower())

    found = 0
    for sentence, again in zip(sentences, lfgdop.generate(bag, sentences, 3), strict=True):
        if words(sentence) in map(words, again.texts):
            found += 1
        else:
            print(sentence, "→", *again.texts[:1])
    return found


def main(bag, suite=SUITE):
    rows = [line.split("\t") for line in Path(suite).read_text().splitlines() if line[0] != "#"]
    text = "".join(sentence + "\n" for _, sentence, _ in rows)
    results, right = parsed(bag, text), []
    for (kind, sentence, expected), record in zip(rows, results, strict=True):
        readings = expected.split("||")
        analyses = record["analyses"][: 5 if len(readings) > 1 else 1]
        unmet = [
            fact
            for reading in readings
            for fact in min(
                (
                    [
                        f
                        for f in reading.split()
                        if not holds(f, record["words"], each["fstructure"])
                    ]
                    for each in analyses
                ),
                key=len,
                default=reading.split(),
            )
        ]
        if unmet:
            print(f"{kind}: {sentence}", *unmet)
        else:
            right.append(sentence)
    print(f"{len(right)} of {len(rows)} right")
    print(f"{generated_again(bag, right)} of those are generated again")


if __name__ == "__main__":
    main(*sys.argv[1:])
