"""The model by brute force: every token listed and every derivation composed, one by one.

It shares with the parsers only the representation layer. Its weights are those of
docs/reference/model.md.
It applies the five rules as written, so it serves corpora for which those are enough.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product

from lfgdop.lfg import (
    Clash,
    Node,
    Representation,
    SemanticForm,
    Unifier,
    canonical,
    forms,
    governable_functions,
    identity,
    links,
    make_set,
    violations,
)

EXPANDED = {"word": 0.3, "phrase": 0.75, "head-chains": 0.6, "sisters": 0.6}
BROKEN_RESTRICTION, PASSED_CLASH = 0.8, 0.001


class TooMany(Exception):
    """More derivations than a test has time for."""


@dataclass
class Type:
    fragment: Representation
    count: int = 0
    probability: float = 0.0
    relaxed: bool = True


def is_partial(node):
    return "|" in node.cat


def spliced(node):
    """A tree without the expanded nodes that stand for some of a phrase's daughters."""
    children = []
    for child in map(spliced, node.children):
        children += child.children if is_partial(child) and child.children else [child]
    return node._replace(children=tuple(children))


def shown(representation):
    return canonical(replace(representation, cstructure=spliced(representation.cstructure)))


def numbered(node, words):
    """The tree with each word replaced by its position."""
    if not node.children:
        words.append(node.word)
        return node._replace(word=len(words) - 1)
    return node._replace(children=tuple(numbered(child, words) for child in node.children))


def built_outward(node, fstructure):
    daughters = [built_outward(child, fstructure) for child in node.children]
    if not daughters:
        return node
    anchor = getattr(fstructure[node.f].get("PRED"), "word", None)
    spans = [[leaf.word for leaf in daughter.leaves()] for daughter in daughters]
    coheads = [place for place, daughter in enumerate(daughters) if daughter.f == node.f]
    head = max(coheads, key=lambda place: (anchor in spans[place], len(spans[place])), default=0)
    built = Node(f"{node.cat}|{daughters[head].cat}", node.f, (daughters[head],))
    for place in [*range(head + 1, len(daughters)), *reversed(range(head))]:
        sister, right = daughters[place], place > head
        names = sorted(name for name, to in links(fstructure[node.f]) if to == sister.f)
        function = "=" if sister.f == node.f else "+".join(names) or "~"
        cat = f"{node.cat}|{daughters[head].cat}{'>' if right else '<'}{function}"
        built = Node(cat, node.f, (built, sister) if right else (sister, built))
    return node._replace(children=(built,))


def prunings(node):
    """Each (tree, bonds) from expanding a node. A bond is (daughter, units above, whether cut)."""
    options = [
        [(Node(child.cat, child.f), [(child, {node.f}, True)])]
        + [
            (tree, [(child, {node.f}, False), *[(n, up | {node.f}, cut) for n, up, cut in bonds]])
            for tree, bonds in prunings(child)
        ]
        for child in node.children
    ]
    for chosen in product(*options):
        tree = node._replace(children=tuple(tree for tree, _ in chosen))
        yield tree, [bond for _, bonds in chosen for bond in bonds]


def depth(tree):
    if not tree.children:
        return int(tree.word is not None)
    return max(depth(c) + (not (is_partial(c) and c.children)) for c in tree.children)


def bond_of(node, above):
    if is_partial(node):
        return "sisters"
    if not node.children:
        return "word"
    under = {n.f for child in node.children for n in child.walk() if not is_partial(n)}
    return "head-chains" if under & above else "phrase"


def factor(bond, is_cut, settings):
    """What a fragment's weight is multiplied by where it cuts a bond, or goes on across it."""
    allowed = (
        1 if bond not in settings.restrictions else BROKEN_RESTRICTION * (settings.backoff == "all")
    )
    if settings.estimator != "damped":
        return allowed if is_cut else 1
    return allowed * (1 - EXPANDED[bond]) if is_cut else 1 - allowed * (1 - EXPANDED[bond])


def paths(fstructure, start, through_sets):
    """Every path from a unit that visits no unit twice."""
    stack = [(start,)]
    while stack:
        path = stack.pop()
        yield path
        unit = fstructure[path[-1]]
        for name, to in links(unit):
            if to not in path and (through_sets or type(unit[name]) is int):
                stack.append((*path, to))


def kept_units(source, tree, settings):
    fstructure = source.fstructure
    words = {leaf.word for leaf in tree.leaves()}
    mapped = {node.f for node in source.cstructure.walk()}
    bare = {u for u, unit in enumerate(fstructure) if u not in mapped and not forms(unit)}
    kept = {node.f for node in tree.walk()}
    for number, unit in enumerate(fstructure):
        for form in forms(unit):
            if form.word in words:
                kept |= {number, *(unit[function] for function in form.governed)}
    if settings.features == "words":
        kept |= {unit for word, unit, _ in source.credits if word in words}
    while True:
        before = set(kept)
        for path in (p for start in before for p in paths(fstructure, start, True)):
            inside = {p[-1] for p in paths(fstructure, path[-1], True)}
            if len(path) == 2 and inside <= bare and settings.features == "units":
                kept |= inside
            if path[-1] in before and set(path[1:-1]) <= bare:
                kept |= set(path)
        if "control" in settings.restrictions:
            for path in (p for start in before for p in paths(fstructure, start, False)):
                if path[-1] in before:
                    kept |= set(path)
        for unit in before if kept == before else ():
            ways = [p for p in paths(fstructure, tree.f, True) if p[-1] == unit]
            if ways and not any(set(way) <= before for way in ways):
                kept.update(*(way for way in ways if len(way) == min(map(len, ways))))
        if kept == before:
            return sorted(kept)


def fragment_of(source, tree, settings):
    kept = kept_units(source, tree, settings)
    words = [leaf.word for leaf in tree.leaves() if leaf.word is not None]
    units = []
    for number in kept:
        units.append(unit := {})
        for name, value in source.fstructure[number].items():
            if type(value) is int and value in kept:
                unit[name] = kept.index(value)
            elif type(value) is tuple and (members := set(value) & set(kept)):
                unit[name] = make_set(map(kept.index, members))
            elif type(value) is SemanticForm and value.word in words:
                unit[name] = value.anchored_at(words.index(value.word))
            elif type(value) is SemanticForm and "lexical-predicates" not in settings.restrictions:
                unit[name] = value.anchored_at(None)
            elif type(value) is str and (
                settings.features == "units"
                or any((word, number, name) in source.credits for word in words)
            ):
                unit[name] = value

    def spelled(node):
        word = None if node.word is None else source.words[node.word]
        return Node(node.cat, kept.index(node.f), tuple(map(spelled, node.children)), word)

    return Representation(tuple(source.words[w] for w in words), spelled(tree), tuple(units))


def reductions(fragment, settings):
    """The fragment with each subset of its atoms deleted. The first has lost nothing."""
    units = list(enumerate(fragment.fstructure))
    atoms = [(u, a) for u, unit in units for a, v in unit.items() if type(v) is str]
    atoms = [atom for atom in atoms if settings.discards(atom[1])]
    for gone in (chosen for size in range(len(atoms) + 1) for chosen in combinations(atoms, size)):
        left = [{a: v for a, v in unit.items() if (u, a) not in gone} for u, unit in units]
        yield canonical(replace(fragment, fstructure=tuple(left)))


def tokens_of(corpus, settings):
    """Each token as (fragment, weight, corpus node, whether it lost an atom, whether relaxed)."""
    for number, source in enumerate(corpus):
        top = numbered(source.cstructure, [])
        if "sisters" not in settings.restrictions or settings.backoff == "all":
            top = built_outward(top, source.fstructure)
        for root in top.walk():
            for tree, bonds in prunings(root):
                weight, broken = 1.0, {"sisters"} if is_partial(root) else set()
                for node, above, is_cut in bonds:
                    weight *= factor(bond_of(node, above), is_cut, settings)
                    broken |= {bond_of(node, above)} if is_cut else set()
                relaxed = not broken.isdisjoint(settings.restrictions)
                if weight and depth(tree) <= (settings.max_depth or math.inf):
                    found = list(reductions(fragment_of(source, tree, settings), settings))
                    weight /= len(found) if settings.estimator == "damped" else 1
                    for place, fragment in enumerate(found):
                        yield fragment, weight, (number, root), place > 0, relaxed


class Bag:
    def __init__(self, corpus, settings):
        self.corpus, self.settings = corpus, settings
        tokens = list(tokens_of(corpus, settings))
        plain = [token for token in tokens if not token[4]]
        self.tokens = len(plain)
        intact = Counter(identity(token[0]) for token in plain if not token[3])
        shares = [1.0, 1.0]
        if settings.estimator == "discounted" and self.tokens > intact.total():
            mass = min(list(intact.values()).count(1) / intact.total(), 0.5)
            shares = [(1 - mass) / intact.total(), mass / (self.tokens - intact.total())]
        by_node, by_category = Counter(), Counter()
        for _, weight, node, lost, _ in tokens:
            by_node[node] += weight * shares[lost]
            by_category[node[1].cat] += weight * shares[lost]
        nodes = Counter(root.cat for _, root in by_node)
        self.types, self.categories = {}, Counter()
        for fragment, weight, node, lost, relaxed in tokens:
            total = {
                "bag": by_category.total(),
                "damped": by_node[node] * nodes[node[1].cat],
            }.get(settings.estimator, by_category[node[1].cat])
            found = self.types.setdefault(identity(fragment), Type(fragment))
            found.count += not relaxed
            found.probability += weight * shares[lost] / total
            found.relaxed &= relaxed or lost
            self.categories[node[1].cat] += weight * shares[lost] / total

    def parse(self, words, borrowed=(), most=math.inf):
        """``borrowed`` are further entries, each with its probability given its category."""
        types = {key: replace(each) for key, each in self.types.items()}
        for entry, probability in borrowed:
            found = types.setdefault(identity(entry), Type(entry))
            found.probability += probability * self.categories[entry.cstructure.cat]
        return analyses(types.values(), words, self.corpus, self.settings, most)


@dataclass
class Derived:
    """The derivations of one result: ``best`` has the three highest P(d)."""

    weight: float = 0.0
    count: int = 0
    best: tuple = ()
    shortest: float = math.inf
    relaxed: bool = True

    def __add__(self, other):
        best = tuple(sorted(self.best + other.best, reverse=True)[:3])
        shortest, relaxed = min(self.shortest, other.shortest), self.relaxed and other.relaxed
        return Derived(
            self.weight + other.weight, self.count + other.count, best, shortest, relaxed
        )

    def __mul__(self, other):
        best = tuple(sorted((a * b for a in self.best for b in other.best), reverse=True)[:3])
        shortest, relaxed = self.shortest + other.shortest, self.relaxed or other.relaxed
        return Derived(
            self.weight * other.weight, self.count * other.count, best, shortest, relaxed
        )


def analyses(types, words, corpus, settings, most=math.inf):
    """The derivations of each valid representation, by its identity."""
    by_root, tried = defaultdict(list), 0
    for each in types:
        if each.probability and set(each.fragment.words) <= set(words):
            by_root[each.fragment.cstructure.cat].append(each)

    def fillings(leaves, start, end, above):
        """Each way to spend the words on the leaves: a position or a phrase for each."""
        if not leaves:
            yield from [[]] * (start == end)
        elif leaves[0].word is not None:
            if start < end and words[start] == leaves[0].word:
                yield from ([start, *r] for r in fillings(leaves[1:], start + 1, end, above))
        else:
            for middle in range(start + 1, end - len(leaves) + 2):
                for rest in fillings(leaves[1:], middle, end, above):
                    yield from ([d, *rest] for d in derive(leaves[0].cat, start, middle, above))

    @cache
    def derive(cat, start, end, above):
        nonlocal tried
        phrases, sums = {}, defaultdict(Derived)
        for each in by_root[cat]:
            spine = [each.fragment.cstructure]
            while len(spine[-1].children) == 1:
                spine.append(spine[-1].children[0])
            if above.isdisjoint(node.cat for node in spine):
                leaves = spine[0].leaves()
                chain = above | {n.cat for n in spine[:-1]} if len(leaves) == 1 else frozenset()
                for parts in fillings(leaves, start, end, chain):
                    if (tried := tried + 1) > most:
                        raise TooMany
                    for phrase, derived in composed(each, parts, settings):
                        phrases[key := identity(phrase)] = phrase
                        sums[key] += derived
        return [(phrases[key], sums[key]) for key in phrases]

    governable, results = governable_functions(corpus), defaultdict(Derived)
    for root in {source.cstructure.cat for source in corpus}:
        for phrase, derived in derive(root, 0, len(words), frozenset()):
            if not any(violations(whole := shown(phrase), governable)):
                results[identity(whole)] += derived
    return results


def composed(each, parts, settings):
    """A type with a phrase at each frontier node, as a list of one; empty if they clash."""
    unifier = Unifier(lenient=settings.backoff == "all")
    positions = [part for part in parts if type(part) is int]
    fillers = [part for part in parts if type(part) is not int]
    unifier.add(each.fragment.fstructure, positions.__getitem__)
    waiting = iter(fillers)

    def substitute(node):
        if node.children or node.word is not None:
            return node._replace(children=tuple(map(substitute, node.children)))
        phrase, _ = next(waiting)
        tree = phrase.cstructure.renumbered(unifier.add(phrase.fstructure).__add__)
        unifier.unify(node.f, tree.f)
        return tree

    try:
        tree = substitute(each.fragment.cstructure)
    except Clash:
        return []
    if any(settings.discards(clash.attribute) for clash in unifier.passed):
        return []
    fstructure, numbers = unifier.freeze()
    weight = each.probability * PASSED_CLASH ** len(unifier.passed)
    derived = Derived(weight, 1, (weight,), 1, each.relaxed or bool(unifier.passed))
    phrase = Representation((), tree.renumbered(numbers.__getitem__), fstructure)
    return [(phrase, math.prod((filler[1] for filler in fillers), start=derived))]
