"""C-structure, f-structure, φ, unification and validity."""

from lfgdop.lfg.canonical import canonical, identity
from lfgdop.lfg.representation import (
    MEMBERS,
    PRED,
    Credit,
    Dependency,
    FStructure,
    Morphology,
    Node,
    Representation,
    SemanticForm,
    Span,
    Surface,
    Unit,
    Value,
    forms,
    links,
    make_set,
    merge_nonbranching,
    renumber,
)
from lfgdop.lfg.unification import Clash, Unifier
from lfgdop.lfg.validity import Violation, governable_functions, violations

__all__ = [
    "MEMBERS",
    "PRED",
    "Clash",
    "Credit",
    "Dependency",
    "FStructure",
    "Morphology",
    "Node",
    "Representation",
    "SemanticForm",
    "Span",
    "Surface",
    "Unifier",
    "Unit",
    "Value",
    "Violation",
    "canonical",
    "forms",
    "governable_functions",
    "identity",
    "links",
    "make_set",
    "merge_nonbranching",
    "renumber",
    "violations",
]
