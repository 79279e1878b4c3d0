"""The corpus as annotated trees, from which each representation can be built again.

credits        which word contributes each atom
gaps           long-distance dependencies as functional uncertainty
gapping        a conjunct with no verb of its own
annotation     a representation to `descriptions`: an annotation for each daughter, such as
               (^ OBJ)=!, and an entry for each word
assembly       the way back, by the real unifier
subtrees       each distinct annotated subtree, counted
"""
