"""The chart parser. Its modules, in the order that *Kim saw the sailor* meets them:

    arcs         the scorer's likely arcs: Kim ← saw → sailor → the, and a few rivals
    cky          a forest of annotated trees over those arcs, by the backbone `grammar`
    lexicon      each word's entries: see<SUBJ,OBJ>, see<SUBJ,COMP>, ...
    unify        the forest split by `signatures`, without what is incomplete or incoherent
    forest       the best tree of each predicate-argument structure
    reduction    each such tree's sum over all the fragments of the corpus's `subtrees`
    assembly     its representation, by the real unifier

`search` runs these, and docs/chart.md follows a sentence through them.
"""
