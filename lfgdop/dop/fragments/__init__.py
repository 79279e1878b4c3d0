"""Fragment search: the fragments of the corpus at any depth, without listing them all.

queries  what can be asked for
trees    the corpus as one row of nodes, in which a fragment is a root and its frontier
growth   the search itself, which grows fragments from the root down, commonest first
search   the fragments that it finds as types, with their counts, probabilities and sources
"""
