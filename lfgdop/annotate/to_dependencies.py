"""From any f-structure back to a dependency tree."""

from lfgdop.annotate.function_words import attach_function_words
from lfgdop.annotate.reading import OVERLAYS, Reading
from lfgdop.annotate.relations import relation_of
from lfgdop.annotate.tables import table
from lfgdop.annotate.tokens import Token
from lfgdop.lfg import MEMBERS, Dependency, Representation, Unit, links


def dependencies_of(representation: Representation) -> tuple[Dependency, ...]:
    """One arc for each word, making a tree with one root.

    The arcs follow from functions, atoms and anchors. A c-structure, if there is one, only helps
    to place words that anchor nothing. The representation's own ``dependencies`` are not read.
    """
    return arcs_of(Reading(representation))


def arcs_of(reading: Reading) -> tuple[Dependency, ...]:
    representation = reading.representation
    if not representation.words:
        return ()
    tree = _Tree(reading)
    units = range(len(representation.fstructure))
    if units:
        tree.descend(representation.root, None, "")
    while tree.postponed:
        tree.descend(*tree.postponed.pop(0))
    held = {unit for holder in representation.fstructure for _, unit in links(holder)}
    for unit in sorted(units, key=held.__contains__):
        tree.descend(unit, None, "")
    attach_function_words(tree.reading, tree.arcs)
    return tuple([tree.arcs[word] for word in range(len(representation.words))])


class _Tree:
    """Arcs from a walk down the f-structure.

    A shared unit depends on the first unit that reaches it: a controller on the controlling
    verb, a shared argument on the first conjunct. Discourse functions come last.
    """

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.arcs: dict[int, Dependency] = {}
        self.root: int | None = None
        self.seen: set[int] = set()
        self.postponed: list[tuple[int, int | None, str]] = []

    def descend(self, start: int, governor: int | None, function: str) -> None:
        if start in self.seen:
            return
        reading = self.reading
        self.seen.add(start)
        stack = [(start, governor, function)]
        while stack:
            unit, governor, function = stack.pop()
            head = reading.heads[unit]
            if head is not None:
                if function == "COMP":
                    self._attach_question(head, unit, governor)
                self._attach(head, unit, governor, function)
                governor = unit
                if (word := reading.anchors.get(unit)) is not None and word != head:
                    self.arcs.setdefault(word, Dependency(head + 1, reading.function_word(unit)))
            below = []
            for attribute, target in links(reading.units[unit]):
                if attribute.startswith(OVERLAYS):
                    self.postponed.append((target, governor, attribute))
                elif target not in self.seen:
                    self.seen.add(target)
                    below.append((target, governor, attribute))
            below.sort(key=lambda step: (step[2] != MEMBERS, reading.heads[step[0]] or 0))
            stack += reversed(below)

    def _attach_question(self, verb: int, clause: int, governor: int | None) -> None:
        reading = self.reading
        while MEMBERS in reading.units[clause] and clause in reading.cores:
            clause = reading.cores[clause]
        focus = reading.free_wh(clause)
        wh = None if focus is None else reading.heads[focus]
        above = None if governor is None else reading.heads[governor]
        if focus is None or wh is None or above is None or wh == verb:
            return
        if wh not in self.arcs and verb not in self.arcs:
            adverb = "ADV-TYPE" in reading.units[focus]
            self.arcs[wh] = Dependency(above + 1, "obj")
            self.arcs[verb] = Dependency(wh + 1, "advcl:relcl" if adverb else "acl:relcl")

    def _attach(self, word: int, unit: int, governor: int | None, function: str) -> None:
        if word in self.arcs:
            return
        head = None if governor is None else self.reading.heads[governor]
        if governor is not None and head is not None:
            relation = relation_of(self.reading, governor, function, unit)
            self.arcs[word] = Dependency(head + 1, relation)
        elif self.root is None:
            self.root = word
            self.arcs[word] = Dependency(0, "root")
        else:
            self.arcs[word] = Dependency(self.root + 1, "parataxis")


def tokens_of(representation: Representation, reading: Reading | None = None) -> list[Token]:
    """The words with their arcs, and with the lemmas and classes that the representation shows."""
    ud, tree = table("ud"), representation.cstructure
    reading = reading or Reading(representation)
    units = {word: unit for unit, word in reading.anchors.items()}
    tags = dict(enumerate(leaf.cat for leaf in tree.leaves())) if tree else {}
    tokens = []
    for word, (head, relation) in enumerate(arcs_of(reading)):
        lemma, upos = "_", ud["assumed_classes"].get(relation, "_")
        if word in units:
            lemma = reading.lemma(units[word])
            if relation not in ("cop", "aux", "mark"):
                upos = _class_of(reading.units[units[word]]) or (
                    upos if upos in ("DET", "NUM") else "_"
                )
        form = representation.words[word]
        tokens.append(Token(form, lemma, upos, tags.get(word, "_"), "_", head, relation))
    return tokens


def _class_of(atoms: Unit) -> str | None:
    classes = table("ud")["classes"]
    fitting = (name for name, marks in classes.items() if marks.items() <= atoms.items())
    by_attribute = (upos for name, upos in (("DET-TYPE", "DET"), ("ATYPE", "ADJ")) if name in atoms)
    return next(fitting, None) or next(by_attribute, None)
