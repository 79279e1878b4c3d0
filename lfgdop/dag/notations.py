"""The kinds of structure that a model can learn, each with its way to a DAG and back."""

from collections.abc import Sequence
from dataclasses import dataclass

from lfgdop.analysis import Analysis
from lfgdop.dag import drs, fstructures, graph, sbn
from lfgdop.dag.alignment import noted_word
from lfgdop.dag.graph import Dag
from lfgdop.formats.sbn import is_sbn
from lfgdop.meaning import Drs, Graph
from lfgdop.meaning.wellformed import ARGUMENTS, LATER_ARGUMENTS

FSTRUCTURE, DRS, SBN, GRAPH = "f-structure", "DRS", "SBN", "graph"
LATER_DRS = "DRS of PMB 3"
_RELEASES = {DRS: ARGUMENTS, LATER_DRS: LATER_ARGUMENTS}


def notation_of(analysis: Analysis) -> str:
    if isinstance(analysis.meaning, Graph):
        return SBN if is_sbn(analysis.meaning) else GRAPH
    return DRS if analysis.meaning else FSTRUCTURE


@dataclass(frozen=True, slots=True)
class Notation:
    """``governable`` holds the functions that the corpus's semantic forms govern."""

    name: str
    governable: frozenset[str] = frozenset()

    def to_dag(self, analysis: Analysis, words: Sequence[str] = ()) -> Dag:
        """Given its ``words``, a DRS keeps the anchors that its file notes."""
        if analysis.representation:
            return fstructures.to_dag(analysis.representation, self.governable)
        if isinstance(analysis.meaning, Drs):
            notes = analysis.details.get("alignments", ())
            anchors = {
                clause: noted_word(words, *own[0][:2])
                for clause, own in zip(analysis.meaning.clauses, notes, strict=False)
                if own
            }
            return drs.to_dag(analysis.meaning, _RELEASES[self.name], anchors)
        assert analysis.meaning
        return (sbn.to_dag if self.name == SBN else graph.from_graph)(analysis.meaning)

    def holds_exactly(self, analysis: Analysis) -> bool:
        """Whether the DAG has all of an analysis. Only a DRS can lose clauses."""
        meaning = analysis.meaning
        return not isinstance(meaning, Drs) or drs.is_held_exactly(meaning, _RELEASES[self.name])

    def from_dag(self, dag: Dag, words: Sequence[str]) -> Analysis:
        """A well-formed analysis, whatever the DAG."""
        if self.name == FSTRUCTURE:
            representation = fstructures.from_dag(dag, words, self.governable)
            return Analysis(fstructures.made_valid(representation, self.governable))
        if self.name in _RELEASES:
            return Analysis(meaning=drs.from_dag(dag, _RELEASES[self.name]))
        return Analysis(meaning=(sbn.from_dag if self.name == SBN else graph.to_graph)(dag))
