"""Solving a forest's descriptions from the words up, and counting the analyses by their cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from lfgdop.errors import LimitError
from lfgdop.lfg import Unit
from lfgdop.limits import MAX_WORK
from lfgdop.rules.automaton import HEAD
from lfgdop.rules.forest import Constituent, Edge, Forest
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.lattice import Leaf
from lfgdop.rules.packing import Packer, State
from lfgdop.rules.reach import Reach
from lfgdop.rules.schemata import TRUE, UNBOUND, Form, Schema, Variable
from lfgdop.rules.solver import Solver
from lfgdop.rules.store import NODES, Fault, Pending, ProxyError, Store, instance

_LAST = " last"
_SOUND_EFFORT = 8000
"""Steps for the solutions with no faults, in a chart that has others too."""
_VARIABLES = len(Variable)


class Step(NamedTuple):
    """One solution of one annotation. Its units are those of ``state``, then the ``closed`` ones.

    ``left`` and ``daughter`` say which of them the units of the two earlier states have become.
    """

    state: State
    closed: tuple[Unit, ...]
    members: tuple[tuple[int, int], ...]
    left: list[int]
    daughter: list[int]
    marks: tuple[str, ...]
    said: tuple[Pending, ...]
    faults: tuple[Fault, ...]


@dataclass(eq=False, slots=True)
class Item:
    """All subtrees, or runs of daughters, with one state. ``counts`` has their number by cost."""

    state: State
    faults: frozenset[Hashable]
    counts: Counter[int] = field(default_factory=Counter)
    ways: list[Way] = field(default_factory=list)


Part = Constituent | Edge


class Job(NamedTuple):
    """A daughter to add to those on its left, an empty category, or a word.

    With no ``schema``, the daughter is the root, to be closed.
    """

    part: Part
    left: Item | None
    schema: Schema | None
    daughter: Item | None
    constituent: Constituent | None = None
    leaf: Leaf | None = None

    @property
    def faults(self) -> frozenset[Hashable]:
        left, daughter = self.left, self.daughter
        return (left.faults if left else _NONE) | (daughter.faults if daughter else _NONE)


class Way(NamedTuple):
    job: Job
    step: Step
    cost: int


Cell = dict[tuple[State, frozenset[Hashable]], Item]
Key = tuple[Part, frozenset[str]]
Filling = Generator[Key, None, list[Item]]
_NONE: frozenset[Hashable] = frozenset()
_NO_LOOP: frozenset[str] = frozenset()


def analyses(grammar: Grammar, forest: Forest, roots: Sequence[Constituent]) -> Item | None:
    """The item of all valid analyses."""
    with suppress(ProxyError):
        return next(iter(Chart(grammar, forest, roots, proxies=True).tops), None)
    return next(iter(Chart(grammar, forest, roots).tops), None)


class Chart:
    """``tops`` are the items of whole analyses, one for each set of faults.

    Usually a fault ends a solution. With an ``effort``, solutions go on with their faults, and
    each cell tries only those with the fewest, so that they take about that many steps in all.
    """

    def __init__(
        self,
        grammar: Grammar,
        forest: Forest,
        roots: Sequence[Constituent],
        proxies: bool = False,
        effort: int = 0,
    ) -> None:
        self._grammar = grammar
        parts = forest.under(roots)
        self._beam = effort and max(effort // len(parts), 2)
        self._sound = max(_SOUND_EFFORT // len(parts), 4)
        self._reach = Reach.of((schema for part in parts for schema in _schemata(part)), proxies)
        self._packer = Packer(grammar, self._reach)
        self._loops = forest.unary_loops(parts)
        self._cells: dict[Key, list[Item]] = {}
        self._steps: dict[object, list[Step]] = {}
        self._serials: dict[object, int] = {}
        self._work = 0
        self.tops = self._items(
            Job(root, None, None, item, root)
            for root in roots
            for item in self._filled(root)
            if self._beam or not item.state.is_incomplete
        )

    def _filled(self, root: Constituent) -> list[Item]:
        """Fill the cells that a root needs. They ask for each other by yielding, not by calling,
        since a long sentence nests deeper than Python's stack."""
        stack: list[tuple[Key, Filling]] = [((root, _NO_LOOP), self._cell(root, _NO_LOOP))]
        while stack:
            key, filling = stack[-1]
            try:
                if (needed := next(filling)) not in self._cells:
                    stack.append((needed, self._cell(*needed)))
            except StopIteration as done:
                self._cells[stack.pop()[0]] = done.value
                self._spend(10)
        return self._cells[key]

    def _cell(self, part: Part, above: frozenset[str]) -> Filling:
        """``above`` has the categories that dominate this part through only-daughters."""
        if isinstance(part, Constituent):
            return [] if part.category in above else (yield from self._finished(part, above))
        cells, jobs = self._cells, []
        for edge, annotation, last in part.arcs:
            daughters = last, above & self._loops.get(last, _NO_LOOP)
            sides: list[Key] = [(edge, _NO_LOOP), daughters] if edge else [daughters]
            # The shorter side is the cheaper, and if it has no solution the other is not needed.
            for side in sorted(
                sides, key=lambda side: (side not in cells, side[0].end - side[0].start)
            ):
                if side not in cells:
                    yield side
                if not cells[side]:
                    break
            else:
                lefts: Sequence[Item | None] = cells[edge, _NO_LOOP] if edge else [None]
                jobs += [Job(part, a, annotation, b, last) for a in lefts for b in cells[daughters]]
        return self._items(jobs)

    def _finished(self, part: Constituent, above: frozenset[str]) -> Filling:
        found = self._items(Job(part, None, leaf.schema, None, leaf=leaf) for leaf in part.leaves)
        for edge in part.edges:
            is_unary = edge.arcs[0][0] is None and part in self._loops
            key = edge, above | {part.category} if is_unary else _NO_LOOP
            yield key
            for empties in edge.state.endings:
                items = self._cells[key]
                for empty in empties:
                    items = self._items([Job(part, item, empty, None) for item in items])
                found += items
        cell: Cell = {}
        for item in found:
            whole = cell.setdefault((item.state, item.faults), Item(item.state, item.faults))
            whole.counts.update(item.counts)
            whole.ways += item.ways
        return list(cell.values())

    def _items(self, jobs: Iterable[Job]) -> list[Item]:
        cell: Cell = {}
        if self._beam:
            jobs = sorted(jobs, key=lambda job: len(job.faults))
            sound = [job for job in jobs if not job.faults]
            tried = [job for at, job in enumerate(sound) if at < self._sound or job.leaf]
            jobs = tried + jobs[len(sound) :][: self._beam]
        for job in jobs:
            for step in self._solutions(job):
                self._spend()
                faults = job.faults | {f.identity for f in step.faults} if self._beam else _NONE
                if (item := cell.get(key := (step.state, faults))) is None:
                    item = cell[key] = Item(*key)
                cost = self._grammar.ranking.cost(step.marks) if step.marks else 0
                item.ways.append(Way(job, step, cost))
                for first, many in counts_of(job.left).items():
                    for second, more in counts_of(job.daughter).items():
                        item.counts[cost + first + second] += many * more
        items = list(cell.values())
        return sorted(items, key=lambda item: len(item.faults)) if self._beam else items

    def _solutions(self, job: Job) -> list[Step]:
        part, left, schema, daughter, last, _ = job
        span = last or part
        site = (part.category, span.start, span.end) if schema and schema.has_forms else None
        labels = self._labels(last.category) if last else ()
        given = left.state if left else None, schema, daughter.state if daughter else None, labels
        if (steps := self._steps.get((given, site))) is None:
            solver = Solver(self._grammar, partial(self._instance, site, span.start))
            steps = self._steps[given, site] = list(self._solve(solver, *given))
        return steps

    def _instance(self, site: object, start: int, form: Form) -> int:
        return instance(self._serials.setdefault((form, site), len(self._serials)), start)

    def _spend(self, work: int = 1) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise LimitError(f"this sentence takes the grammar over {MAX_WORK:,} steps")

    def _labels(self, category: str) -> tuple[str, ...]:
        if not self._reach.categories:
            return ()
        names = dict.fromkeys((category, category.partition("[")[0]))
        return tuple(name for name in names if name in self._reach.categories)

    def _solve(
        self,
        solver: Solver,
        left: State | None,
        schema: Schema | None,
        daughter: State | None,
        labels: tuple[str, ...],
    ) -> Iterator[Step]:
        if left is None and schema is HEAD and daughter and self._is_node(daughter, labels):
            same = list(range(len(daughter.units)))
            yield Step(daughter, (), (), [0], same, (), (), ())
            return
        store, has_nodes = Store(tolerant=bool(self._beam)), self._reach.has_nodes
        fresh = self._packer.fresh
        mothers, daughters = (left or fresh).load(store), (daughter or fresh).load(store)
        self._spend(len(store.units))
        up, down = mothers[0], daughters[0]
        if daughter:
            store.put(down, NODES, labels)
        bindings = [up, down, *[UNBOUND] * (_VARIABLES - 2)]
        if has_nodes:
            bindings[Variable.MOTHER], bindings[Variable.NODE] = mothers[1], daughters[1]
            if schema:
                self._attach(store, mothers[1], daughters[1])
        for variable in sorted(schema.variables if schema else ()):
            if bindings[variable] == UNBOUND:
                bindings[variable] = store.new()
        roots = mothers[: 1 + has_nodes] if schema else []
        for solution in solver.define(store, schema or TRUE, tuple(bindings)):
            for solved, state, split in self._packer.close(solver, solution, roots):
                numbers = split.numbers
                self._spend(len(numbers))
                said = solved.said if self._beam or not (left or daughter) else ()
                yield Step(
                    state,
                    tuple(split.units[split.kept :]),
                    tuple(split.lost),
                    numbers[mothers.start : mothers.stop],
                    numbers[daughters.start : daughters.stop],
                    solved.marks,
                    tuple([each.renumbered(numbers) for each in said]),
                    tuple([each.renumbered(numbers) for each in solved.faults or ()]),
                )

    def _is_node(self, state: State, labels: tuple[str, ...]) -> bool:
        """Whether one more node over this f-structure changes nothing."""
        return NODES in state.units[0] and not labels and not self._reach.has_nodes

    def _attach(self, store: Store, mother: int, node: int) -> None:
        """Record those relations between nodes that some schema asks about."""
        named = self._reach.named
        store[node].pop(_LAST, None)
        if "MOTHER" in named:
            store.put(node, "MOTHER", mother)
        if type(sister := store[mother].get(_LAST)) is int:
            if "LEFT_SISTER" in named:
                store.put(node, "LEFT_SISTER", sister)
            if "RIGHT_SISTER" in named:
                store.put(sister, "RIGHT_SISTER", node)
        if not named.isdisjoint(("LEFT_SISTER", "RIGHT_SISTER")):
            store[mother][_LAST] = node


def counts_of(item: Item | None) -> dict[int, int]:
    return item.counts if item else {0: 1}


def _schemata(part: Part) -> list[Schema]:
    if isinstance(part, Constituent):
        empties = [e for edge in part.edges for way in edge.state.endings for e in way]
        return [leaf.schema for leaf in part.leaves] + empties
    return [annotation for _, annotation, _ in part.arcs]
