"""CoNLL-U, the format of Universal Dependencies, alone or paired with bracketed trees."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from lfgdop.analysis import Result, Sentence
from lfgdop.annotate import Token, Unconvertible, convert
from lfgdop.annotate.projection import keeps_verb_phrases
from lfgdop.annotate.tokens import Circle
from lfgdop.annotate.trees import EMPTY, without_empty
from lfgdop.errors import InputError
from lfgdop.files import StrPath, numbered_lines, plain_name
from lfgdop.formats.conllu_writer import NO_SPACE
from lfgdop.formats.conllu_writer import write as write
from lfgdop.formats.ptb import read_trees, spoken, unescape
from lfgdop.lfg import Dependency, EmptyNode, Morphology, Node, Surface
from lfgdop.running.progress import notice
from lfgdop.text import normalize, word_offsets

_NO_WORD = re.compile(r"[0-9]{1,9}[-.][0-9]{1,9}")
_SENT_ID = re.compile(r"#\s*sent_id\s*=\s*(.*\S)")
_TEXT = re.compile(r"#\s*text\s*=\s*(.*\S)")
_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)(\s|$)")
_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7}
_SAMPLE = 500
"""The sentences at the start of a file that show whether its language has a VP."""


class _Block(NamedTuple):
    """A sentence's words, each with its ten columns, and the lines that they are on."""

    id: str
    rows: list[list[str]]
    lines: list[int]
    surface: Surface | None
    empty_rows: list[list[str]]
    error: str
    """Why lfgdop had no analysis of it. Its tree is then a placeholder."""

    @property
    def empty_nodes(self) -> tuple[EmptyNode, ...]:
        nodes = []
        for empty in self.empty_rows:
            arcs = ((row[0], arc.partition(":")) for row in self.rows for arc in row[8].split("|"))
            dependents = [f"{word}:{name}" for word, (head, _, name) in arcs if head == empty[0]]
            nodes.append(EmptyNode._make([*empty[:6], empty[8], "|".join(dependents) or "_"]))
        return tuple(nodes)

    @property
    def morphology(self) -> tuple[Morphology, ...]:
        return tuple([Morphology._make(row[2:6]) for row in self.rows])


def read(path: StrPath, trees: StrPath | None = None, sources: bool = False) -> Iterator[Result]:
    """Each sentence as a representation, whose c-structure comes from ``trees`` if given."""
    paired = read_trees(trees) if trees is not None else None
    moves: list[int] = []
    blocks = _blocks(path)
    sample = list(islice(blocks, _SAMPLE))
    verb_phrases = keeps_verb_phrases(_tokens(block, path) for block in sample)
    for block in chain(sample, blocks):
        tokens = _tokens(block, path)
        tree, own = None, dict[str, object]()
        if sources:
            own["arcs"] = _arcs(tokens)
        if paired and trees is not None:
            line, tree = next(paired, (None, None))
            if tree is None:
                raise InputError(
                    f"{trees} has no tree left for this sentence", path, block.lines[0]
                )
            if sources:
                own["tree"] = spoken(tree)
            try:
                tree = _matching(tree, tuple([row[1] for row in block.rows]))
            except InputError as error:
                cause = f"{error.cause} in sentence {block.id} ({path}:{block.lines[0]})"
                raise InputError(cause, trees, line) from None
        result, moved = _converted(block, tokens, tree, verb_phrases, path)
        moves += [moved] * bool(tree and moved)
        yield replace(result, details=own) if own else result
    for line, _ in paired or ():
        raise InputError(f"{path} has no sentence left for this tree", trees, line)
    if moves:
        amount = f"{sum(moves):,} phrases in {len(moves):,} sentences"
        notice(f"{trees}: {amount} were moved to agree with the dependencies")


def _converted(
    block: _Block, tokens: list[Token], tree: Node | None, verb_phrases: bool, path: StrPath
) -> tuple[Result, int]:
    """The entry, and how many phrases of its tree were moved."""
    words, surface = tuple([row[1] for row in block.rows]), block.surface
    if block.error:
        return Result(block.id, words, error=block.error, surface=surface), 0
    try:
        if not tokens:
            raise Unconvertible("the sentence has no dependencies")
        bare, moved = convert(tokens, tree, block.id, verb_phrases=verb_phrases)
    except Circle as error:
        raise InputError(str(error), path, block.lines[error.word]) from None
    except Unconvertible as error:
        cause = f"{path}:{block.lines[0]}: {error}"
        return Result(block.id, words, error=cause, surface=surface, morphology=block.morphology), 0
    whole = replace(
        bare, morphology=block.morphology, surface=surface, empty_nodes=block.empty_nodes
    )
    return Result.of(whole), moved


def read_sentences(path: StrPath) -> Iterator[Sentence]:
    """The words of each sentence, with lemma, upos, xpos, feats, deprel and each key of MISC."""
    for block in _blocks(path):
        columns = {name: tuple([row[n] for row in block.rows]) for name, n in _COLUMNS.items()}
        misc = [dict(p.split("=", 1) for p in row[9].split("|") if "=" in p) for row in block.rows]
        for key in dict.fromkeys(key for pairs in misc for key in pairs):
            columns.setdefault(key, tuple([pairs.get(key, "_") for pairs in misc]))
        yield Sentence(block.id, tuple([row[1] for row in block.rows]), columns, block.surface)


def read_arcs(path: StrPath) -> Iterator[tuple[Dependency, ...]]:
    """Each sentence's own dependencies. One that has not been parsed has none."""
    return (_arcs(_tokens(block, path)) for block in _blocks(path))


def _arcs(tokens: list[Token]) -> tuple[Dependency, ...]:
    return tuple([Dependency(token.head, token.relation) for token in tokens])


def _blocks(path: StrPath) -> Iterator[_Block]:
    """Multiword tokens and empty nodes are kept apart from the words."""
    name, text, error, opens, count = "", "", "", False, 0
    ranges: list[tuple[int, int, list[str]]] = []
    rows: list[list[str]] = []
    empty: list[list[str]] = []
    lines: list[int] = []
    for number, line in _separated(path):
        row = line.rstrip(" \t").split("\t")
        if len(row) == 9 and line.endswith("\t"):
            row.append("_")
        if len(row) == 10 and row[0] == str(len(rows) + 1) and row[1]:
            rows.append(row)
            lines.append(number)
        elif line.startswith("#"):
            if "sent_id" in line and not rows and (found := _SENT_ID.match(line)):
                name = found[1]
            elif "text" in line and not rows and (found := _TEXT.match(line)):
                text = found[1]
            elif line.startswith("# error = "):
                error = line.removeprefix("# error = ")
            elif "new" in line and _NEW_PARAGRAPH.match(line):
                opens = True
        elif not line.strip():
            if rows:
                count += 1
                error *= all(row[7] in ("dep", "root", "_") for row in rows)
                surface = _surface(rows, ranges, empty, text, opens, path)
                yield _Block(
                    name or f"{plain_name(path).stem}-{count}", rows, lines, surface, empty, error
                )
                name, text, error, opens = "", "", "", False
                rows, lines, ranges, empty = [], [], [], []
        elif len(row) != 10:
            raise InputError(
                f"expected 10 columns with tabs between, found {len(row)}", path, number
            )
        elif not row[1]:
            raise InputError("the FORM column is empty", path, number)
        elif not _NO_WORD.fullmatch(row[0]):
            raise InputError(f"expected word {len(rows) + 1}, found '{row[0]}'", path, number)
        elif "-" in row[0]:
            first, last = map(int, row[0].split("-"))
            if not last > first == len(rows) + 1 or (ranges and first <= ranges[-1][0]):
                raise InputError(f"the range {row[0]} must be of the words after it", path, number)
            ranges.append((last, number, row))
        else:
            empty.append(row)


def _separated(path: StrPath) -> Iterator[tuple[int, str]]:
    """The lines, with the blank one that a file's last sentence often lacks, even after ``cat``."""
    after_word = False
    for number, line in numbered_lines(path):
        if after_word and line.startswith(("1\t", "1-", "# sent_id", "# text", "# new")):
            yield number, ""
        after_word = line[:1].isdigit() and not line.startswith(("1-", "0."))
        yield number, line
    yield 0, ""


def _surface(
    rows: list[list[str]],
    ranges: list[tuple[int, int, list[str]]],
    empty: list[list[str]],
    text: str,
    opens: bool,
    path: StrPath,
) -> Surface | None:
    """Where ``# text`` is missing or is not what the tokens spell, their SpaceAfter makes one."""
    tokens: list[tuple[list[str], list[list[str]]]] = [(row, []) for row in rows]
    multiwords = []
    for last, number, row in reversed(ranges):
        if last > len(rows):
            raise InputError(f"the range {row[0]} runs past the last word", path, number)
        first = int(row[0].partition("-")[0]) - 1
        tokens[first:last] = [(row, rows[first:last])]
        multiwords.append((first, last))
    inner = {row[0] for row, _ in tokens[:-1]}
    misc = [
        (row[0], row[9])
        for row in chain(rows, (row for _, _, row in ranges), empty)
        if row[9] != "_" and not (row[9] == NO_SPACE and row[0] in inner)
    ]
    if "".join(text.split()) != "".join("".join([row[1] for row, _ in tokens]).split()) or not all(
        row[1] in text for row, _ in tokens if not row[1].isalnum()
    ):
        spaced = [row[1] + " " * (NO_SPACE not in row[9]) for row, _ in tokens]
        if not (ranges or misc) and all(token.endswith(" ") for token in spaced):
            return None
        text = "".join(spaced).removesuffix(" ")
    offsets, end = [], 0
    for row, inside in tokens:
        start = text.find(row[1], end)
        if start < 0:
            return None
        end = start + len(row[1])
        if inside:
            offsets += word_offsets(row[1], [word[1] for word in inside], start)
        else:
            offsets.append((start, end))
    return Surface(text, tuple(offsets), tuple(reversed(multiwords)), 0, opens, tuple(misc))


def _tokens(block: _Block, path: StrPath) -> list[Token]:
    """The sentence's tokens, or none if it has not been parsed."""
    if block.error or all(row[6] == "_" for row in block.rows):
        return []
    heads = {str(number): number for number in range(len(block.rows) + 1)}
    try:
        return [
            Token(form, lemma, upos, xpos, feats, heads[head], relation, enhanced)
            for _, form, lemma, upos, xpos, feats, head, relation, enhanced, _ in block.rows
        ]
    except KeyError as error:
        (head,) = error.args
        line = block.lines[[row[6] for row in block.rows].index(head)]
        cause = f"HEAD must be a number from 0 to {len(block.rows)}, not '{head}'"
        raise InputError(cause, path, line) from None


def _matching(tree: Node, words: tuple[str, ...]) -> Node:
    """The tree without empty elements, once it is seen to be over these words."""
    leaves = tree.leaves()
    if tuple([leaf.word for leaf in leaves]) == words:
        return tree
    found = [leaf.word or "" for leaf in leaves if leaf.cat != EMPTY]
    for ours, theirs in zip(found, words, strict=False):
        if normalize(ours) != normalize(unescape(theirs)):
            raise InputError(f"the tree has '{ours}' where there is '{theirs}'")
    if len(found) != len(words):
        raise InputError(f"the tree has {len(found)} words, but there are {len(words)}")
    return without_empty(tree) or tree
