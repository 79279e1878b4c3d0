"""JSON Lines: a corpus record or a parse record on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, TextIO, TypeVar

from lfgdop.analysis import Analysis, Derivation, FragmentUse, Result
from lfgdop.errors import InputError
from lfgdop.files import StrPath, numbered_lines, plain_name
from lfgdop.lfg import (
    MEMBERS,
    Credit,
    Dependency,
    EmptyNode,
    Morphology,
    Node,
    Representation,
    SemanticForm,
    Surface,
    Unit,
    Value,
    make_set,
)
from lfgdop.lfg.canonical import with_conjuncts_in_order
from lfgdop.lfg.representation import make
from lfgdop.limits import MAX_NESTING
from lfgdop.meaning import Drs, Edge, Graph, Meaning
from lfgdop.running.progress import notice
from lfgdop.text import normalize

Record = dict[str, Any]
T = TypeVar("T", bound=tuple)

_STRUCTURE = {"cstructure", "fstructure", "credits", "dependencies", "morphology", "empty_nodes"}
_SURFACE = {"text", "start", "offsets", "multiwords", "new_paragraph", "misc"}
_ANALYSIS = _STRUCTURE | {"probability", "relaxed", "selected", "meaning", "best_derivations"}
_FORM = {"lemma", "word", "args", "nonthematic"}
_MEMBER_TYPES: set[type] = {int, str}
_RESULT = {"id", "words", "exact", "analyses", "explanation", "error", "failures"}
_KINDS = {str: "a string", int: "an integer", list: "a list", dict: "an object", bool: "a boolean"}
_GAP = re.compile(r"\s*"), re.compile(r"[\s,]*")
"""Between values, outside an array and inside one."""
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def write(results: Iterable[Result], stream: TextIO) -> None:
    for result in results:
        stream.write(json.dumps(result_to_record(result), ensure_ascii=False) + "\n")


def to_record(representation: Representation) -> Record:
    """The corpus record of a representation or fragment."""
    record: Record = {"id": representation.id, "words": list(representation.words)}
    return record | _surface_record(representation.surface) | _structure(representation)


def result_to_record(result: Result) -> Record:
    """A corpus record for a corpus entry, and a parse record for any other result."""
    record: Record = {"id": result.id, "words": list(result.words)}
    if result.morphology and not result.analyses:
        record["morphology"] = list(map(list, result.morphology))
    only = result.analyses[0].representation if len(result.analyses) == 1 else None
    record.update(_surface_record(result.surface))
    if (
        only
        and only.words == result.words
        and result.exact is None
        and result.analyses[0] == Analysis(only)
    ):
        record.update(_structure(only))
    else:
        record.update(
            exact=result.exact,
            analyses=[_analysis_record(a, result.words) for a in result.analyses],
        )
    if result.failures:
        record["failures"] = [_analysis_record(a, result.words) for a in result.failures]
    if result.explanation:
        record["explanation"] = list(result.explanation)
    if result.error is not None:
        record["error"] = result.error
    return record | dict(result.details)


def _analysis_record(analysis: Analysis, words: tuple[str, ...]) -> Record:
    record: Record = {} if analysis.probability is None else {"probability": analysis.probability}
    record["relaxed"] = list(analysis.relaxed)
    if analysis.selected:
        record["selected"] = True
    if analysis.representation:
        if analysis.representation.words != words:
            # The readings of a packed file may split the sentence differently.
            record["words"] = list(analysis.representation.words)
        record.update(_structure(analysis.representation))
    if isinstance(analysis.meaning, Graph):
        edges = list(map(list, analysis.meaning.edges))
        record["meaning"] = {"labels": list(analysis.meaning.labels), "edges": edges}
    elif analysis.meaning:
        record["meaning"] = {"clauses": list(map(list, analysis.meaning.clauses))}
    if analysis.best_derivations:
        record["best_derivations"] = [
            {"probability": d.probability, "fragments": list(map(use_to_record, d.fragments))}
            for d in analysis.best_derivations
        ]
    # The PMB's token alignments serve training, and are no part of the analysis.
    return record | {key: value for key, value in analysis.details.items() if key != "alignments"}


def use_to_record(use: FragmentUse) -> Record:
    """A fragment with its count, probability and source sentences."""
    return {
        "count": use.count,
        "probability": use.probability,
        "sources": list(use.sources),
        "words": list(use.fragment.words),
        **_structure(use.fragment),
    }


def _structure(representation: Representation) -> Record:
    tree = representation.cstructure
    record: Record = {"cstructure": _node_record(tree)} if tree else {}
    record["fstructure"] = [
        {a: v if type(v) is str or type(v) is int else _value_record(v) for a, v in unit.items()}
        for unit in with_conjuncts_in_order(representation)
    ]
    if representation.credits:
        record["credits"] = list(map(list, representation.credits))
    if representation.dependencies:
        record["dependencies"] = list(map(list, representation.dependencies))
    if representation.morphology:
        record["morphology"] = list(map(list, representation.morphology))
    if representation.empty_nodes:
        record["empty_nodes"] = list(map(list, representation.empty_nodes))
    return record


def _surface_record(surface: Surface | None) -> Record:
    if not surface:
        return {}
    record: Record = {"text": surface.text, "offsets": list(map(list, surface.offsets))}
    if surface.start:
        record["start"] = surface.start
    if surface.multiwords:
        record["multiwords"] = list(map(list, surface.multiwords))
    if surface.new_paragraph:
        record["new_paragraph"] = True
    if surface.misc:
        record["misc"] = dict(surface.misc)
    return record


def _node_record(node: Node) -> Record:
    cat, f, children, word = node
    if children:
        return {"cat": cat, "f": f, "children": [_node_record(child) for child in children]}
    return {"cat": cat, "f": f} if word is None else {"cat": cat, "f": f, "word": word}


def _value_record(value: Any) -> Any:
    if type(value) is not SemanticForm:
        return list(value)
    record: Record = {"lemma": value.lemma}
    if value.word is not None:
        record["word"] = value.word
    if value.args:
        record["args"] = list(value.args)
    if value.nonthematic:
        record["nonthematic"] = list(value.nonthematic)
    return record


def read(path: StrPath) -> Iterator[Result]:
    """The records of a file. One with no id is named after the file and its place there."""
    stem = plain_name(path).stem
    for place, (number, record) in enumerate(_records(path), 1):
        try:
            named = {"id": f"{stem}-{place}"}
            yield result_from_record(named | _typed(record, dict, "a record"))
        except InputError as error:
            raise InputError(error.cause, path, number) from None


def _records(path: StrPath) -> Iterator[tuple[int, Any]]:
    """Each value with its first line. Values may span lines, share one, or be in an array."""
    lines = numbered_lines(path)
    for number, text in lines:
        place, in_array = 0, False
        while True:
            gap = _GAP[in_array].match(text, place)
            assert gap
            number, place = number + gap[0].count("\n"), gap.end()
            if place == len(text) and not in_array:
                break
            if text[place : place + 1] == "[]"[in_array]:
                place, in_array = place + 1, not in_array
                continue
            try:
                record, end = _decode(text, place)
            except json.JSONDecodeError as error:
                # JSON that is laid out over lines is read whole.
                if error.pos == len(text) and (rest := [line for _, line in lines]):
                    text = "\n".join([text, *rest])
                    continue
                number += text.count("\n", place, min(error.pos, len(text.rstrip())))
                cause = f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
                raise InputError(
                    f"not JSON: {cause} at column {error.colno}", path, number
                ) from None
            except InputError as error:
                raise InputError(error.cause, path, number) from None
            yield number, record
            number, place = number + text.count("\n", place, end), end


def _decode(text: str, start: int) -> tuple[Any, int]:
    try:
        record, end = _DECODER.raw_decode(text, start)
        if _SURROGATE.search(text, start, end):
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError:
        raise
    except UnicodeEncodeError:
        raise InputError("a \\u escape is half of a surrogate pair") from None
    except RecursionError:
        raise InputError(f"nested more than {MAX_NESTING} levels deep") from None
    except ValueError:
        raise InputError("a number is too long") from None
    return record, end


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f'"{key}" is given twice in one object')
            seen.add(key)
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def from_record(record: Record) -> Representation:
    """The representation or fragment in a corpus record. Raises InputError if it is malformed."""
    units = _field(record, "fstructure", list)
    tree, leaves = None, list[str]()
    if record.get("cstructure") is not None:
        tree = _node(record["cstructure"], len(units), leaves, 1)
    words = _strings(record, "words") if "words" in record or not tree else tuple(leaves)
    if tree and words != tuple(leaves):
        raise InputError(f'"words" differs from the words of the tree: {" ".join(leaves)}')
    fstructure = _units(units, len(words))
    for unit, listed in zip(fstructure, units, strict=True) if not tree else ():
        if type(unit.get(MEMBERS)) is tuple:
            # With no tree, only the list tells the order of conjuncts.
            unit[MEMBERS] = tuple(dict.fromkeys(listed[MEMBERS]))
    credits = _rows(record, "credits", Credit, int, int, str)
    if credits:
        credited_words, credited_units, _ = zip(*credits, strict=True)
        for extreme in min, max:
            _within(extreme(credited_words), len(words), "word")
            _within(extreme(credited_units), len(units), "unit")
    arcs = _rows(record, "dependencies", Dependency, int, str)
    if arcs and (len(arcs) != len(words) or min(arcs).head < 0 or max(arcs).head > len(words)):
        raise InputError('"dependencies" must give each word a head in the sentence')
    return Representation(
        words,
        tree,
        fstructure,
        _id(record),
        credits,
        arcs,
        _morphology(record, len(words)),
        surface_of(record, words),
        _rows(record, "empty_nodes", EmptyNode, *[str] * len(EmptyNode._fields)),
    )


def _morphology(record: Record, words: int) -> tuple[Morphology, ...]:
    rows = _rows(record, "morphology", Morphology, str, str, str, str)
    if rows and len(rows) != words:
        raise InputError('"morphology" must have an entry for each word')
    return rows


def surface_of(record: Record, words: tuple[str, ...]) -> Surface | None:
    if "offsets" not in record:
        return None
    text, start = _field(record, "text", str), _optional(record, "start", int) or 0
    offsets = _rows(record, "offsets", tuple, int, int)
    stop = start + len(text)
    if len(offsets) != len(words) or not all(start <= a <= b <= stop for a, b in offsets):
        raise InputError('"offsets" must give each word a span of "text"')
    multiwords = _rows(record, "multiwords", tuple, int, int)
    bounds = [0, *chain.from_iterable(multiwords), len(words)]
    if bounds != sorted(bounds) or any(first == end for first, end in multiwords):
        raise InputError('"multiwords" must list spans of words, in order')
    inside = {word for first, end in multiwords for word in range(first, end)}
    for place, (word, (left, right)) in enumerate(zip(words, offsets, strict=True)):
        written = text[left - start : right - start]
        if written != word and place not in inside and _letters(written) != _letters(word):
            notice(f"{_id(record)}: the offsets do not lead to its words, so its text is not used")
            return None
    opens, misc = _optional(record, "new_paragraph", bool), _optional(record, "misc", dict) or {}
    if not all(type(value) is str for value in misc.values()):
        raise InputError('"misc" must give a string for each ID')
    return Surface(text, offsets, multiwords, start, bool(opens), tuple(misc.items()))


def _letters(word: str) -> str:
    return "".join(normalize(word).casefold().split())


def result_from_record(record: Record) -> Result:
    """The result in a corpus record or a parse record."""
    if "analyses" in record:
        head = {"id": _id(record), "words": _field(record, "words", list)}
        analyses = [_analysis(entry, head) for entry in _field(record, "analyses", list)]
        words = _strings(record, "words")
        morphology = _morphology(record, len(words))
        result = Result(_id(record), words, tuple(analyses), morphology=morphology)
        result = result.with_surface(surface_of(record, words))
    else:
        result = Result.of(from_record(record))
    # A meaning's record may have a text without offsets.
    read = _STRUCTURE | _SURFACE if result.surface else _STRUCTURE
    if record.keys() <= read | {"id", "words"}:
        return result
    return replace(
        result,
        exact=_optional(record, "exact", bool),
        explanation=_strings(record, "explanation"),
        error=_optional(record, "error", str),
        failures=tuple(
            _analysis(entry, {"id": result.id, "words": list(result.words)})
            for entry in _optional(record, "failures", list) or ()
        ),
        details={k: v for k, v in record.items() if k not in _RESULT and k not in read},
    )


def _analysis(record: Any, head: Record) -> Analysis:
    meaning = _optional(_typed(record, dict, "an analysis"), "meaning", dict)
    return Analysis(
        from_record(head | record) if "fstructure" in record or meaning is None else None,
        None if record.get("probability") is None else _probability(record),
        _strings(record, "relaxed"),
        bool(_optional(record, "selected", bool)),
        None if meaning is None else _meaning(meaning),
        tuple(map(_derivation, _optional(record, "best_derivations", list) or ())),
        {key: value for key, value in record.items() if key not in _ANALYSIS and key != "words"},
    )


def _derivation(record: Any) -> Derivation:
    uses = [
        FragmentUse(
            from_record(_typed(use, dict, "a fragment")),
            _field(use, "count", int),
            _probability(use),
            _strings(use, "sources"),
        )
        for use in _field(_typed(record, dict, "a derivation"), "fragments", list)
    ]
    return Derivation(tuple(uses), _probability(record))


def _meaning(record: Record) -> Meaning:
    if "clauses" in record:
        clauses = _field(record, "clauses", list)
        return Drs(tuple([_strings({"a clause": clause}, "a clause") for clause in clauses]))
    labels = _strings(record, "labels")
    edges = _rows(record, "edges", Edge, int, str, _MEMBER_TYPES)
    for source, _, target in edges:
        _within(source, len(labels), "node")
        if type(target) is int:
            _within(target, len(labels), "node")
    return Graph(labels, edges)


def _node(record: Any, units: int, leaves: list[str], depth: int) -> Node:
    if depth > MAX_NESTING:
        raise InputError(f"the tree is more than {MAX_NESTING} levels deep")
    get = (record if type(record) is dict else _typed(record, dict, "a node")).get
    cat, f, children, word = get("cat"), get("f"), get("children"), get("word")
    if type(cat) is not str or not cat or type(f) is not int or not 0 <= f < units:
        if not _field(record, "cat", str):
            raise InputError('"cat" is empty')
        _within(_field(record, "f", int), units, "unit")
    if children is not None and type(children) is not list:
        _field(record, "children", list)
    if word is not None:
        leaves.append(word if type(word) is str else _field(record, "word", str))
        if children:
            raise InputError(f"the node {cat} has both a word and children")
    if not children:
        return make(Node, (cat, f, (), word))
    below = [_node(child, units, leaves, depth + 1) for child in children]
    return make(Node, (cat, f, tuple(below), None))


def _units(records: list[Any], words: int) -> tuple[Unit, ...]:
    units, size = [_typed(record, dict, "a unit").copy() for record in records], len(records)
    for unit in units:
        for attribute, value in unit.items():
            if type(value) is not str and (type(value) is not int or not 0 <= value < size):
                unit[attribute] = _value(attribute, value, size, words)
    return tuple(units)


def _value(attribute: str, value: Any, units: int, words: int) -> Value:
    if type(value) is dict:
        return _form(value, words)
    if type(value) is int:
        return _within(value, units, "unit")
    if type(value) is not list or not _MEMBER_TYPES.issuperset(map(type, value)):
        kinds = "a string, a unit's number, a list of those, or a semantic form"
        raise InputError(f"the value of {attribute} must be {kinds}")
    return make_set([m if type(m) is str else _within(m, units, "unit") for m in value])


def _form(record: Record, words: int) -> SemanticForm:
    if not _FORM.issuperset(record):
        raise InputError(f'a semantic form has no field "{min(record.keys() - _FORM)}"')
    lemma, word = record.get("lemma"), record.get("word")
    if word is not None and (type(word) is not int or not 0 <= word < words):
        _within(_field(record, "word", int), words, "word")
    return SemanticForm(
        lemma if type(lemma) is str else _field(record, "lemma", str),
        word,
        _functions(record, "args") if "args" in record else (),
        _functions(record, "nonthematic") if "nonthematic" in record else (),
    )


def _functions(record: Record, key: str) -> tuple[str | None, ...]:
    functions = _field(record, key, list)
    if not all(function is None or (function and type(function) is str) for function in functions):
        raise InputError(f'"{key}" must list the names of functions')
    return tuple(functions)


def _id(record: Record) -> str:
    name = record.get("id", "")
    return str(name) if type(name) is int else _typed(name, str, '"id"')


def _probability(record: Record) -> float:
    value = record.get("probability")
    if type(value) not in (int, float):
        raise InputError('"probability" must be a number')
    return record["probability"]


def _within(number: int, size: int, what: str) -> int:
    if not 0 <= number < size:
        raise InputError(f"there is no {what} {number}: the record has {size}, counted from 0")
    return number


def _typed(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise InputError(f"{what} must be {_KINDS[kind]}")
    return value


def _field(record: Record, key: str, kind: type) -> Any:
    value = record.get(key)
    if type(value) is not kind:
        raise InputError(
            f'"{key}" ' + (f"must be {_KINDS[kind]}" if key in record else "is missing")
        )
    return value


def _optional(record: Record, key: str, kind: type) -> Any:
    value = record.get(key)
    return value if value is None or type(value) is kind else _field(record, key, kind)


def _strings(record: Record, key: str) -> tuple[str, ...]:
    values = _optional(record, key, list) or ()
    if not {str}.issuperset(map(type, values)):
        raise InputError(f'"{key}" must be a list of strings')
    return tuple(values)


def _rows(record: Record, key: str, row: type[T], *kinds: type | set[type]) -> tuple[T, ...]:
    """A list of lists, each with a value of each kind, as tuples of the type ``row``."""
    rows = _optional(record, key, list)
    if not rows:
        return ()
    is_table = set(map(type, rows)) == {list} and set(map(len, rows)) == {len(kinds)}
    for column, kind in zip(zip(*rows, strict=True), kinds, strict=True) if is_table else ():
        is_table &= (kind if isinstance(kind, set) else {kind}).issuperset(map(type, column))
    if not is_table:
        raise InputError(f'"{key}" has a malformed entry')
    return tuple(map(make, repeat(row), rows))
