"""Generation: from an f-structure to its sentences, out of a bag's own examples.

examples      the bag's annotated trees, seen unit by unit; `votes` counts choices in them
planning      checks the input, and gives its `plan`: where each unit is said
features      what entries say, as bits; the `lexicon` finds words by them
wording       the words that one phrase could have; `choice` chooses for all phrases together
order         the order in one phrase; then its `punctuation`, and its nodes (`trees`)
spelling      each word's form among its neighbours; `spacing` makes the text
sentence      the whole representation
realizer      all of these in turn, and the n best
generator     a bag, opened; it applies `edits` and explains
"""
