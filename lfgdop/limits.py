"""The stated limits. Input past one of them is refused, as docs/reference/formats.md says."""

MAX_WORDS = 250
"""Words in a sentence to parse."""

MAX_NESTING = 200
"""Levels of a tree, or of brackets in a file."""

MAX_READINGS = 100_000
"""Analyses of one sentence that are listed one by one."""

# Treebanks and XLE files

MAX_TREEBANK_WORDS = 4 * MAX_WORDS
"""Words in a treebank sentence. A longer one is nearly always a text that was never split."""

MAX_CHOICE_STEPS = 2_000_000
"""Steps to count the readings of one packed XLE file."""

# Bags

MAX_FOUND = 10_000
"""Fragments that one search gives."""

MAX_GENERATED = 100
"""Sentences of one f-structure that may be asked for."""

# The chart

MAX_CHART_EDGES = 1_000_000
"""Edges in one sentence's chart, and again once they are split by signature."""

MAX_WEIGHED_CELLS = 150_000_000
"""Pairs of a step and a corpus subtree that one sum may hold."""

# The exact composer

MAX_LEVELS = MAX_NESTING + 60
"""Levels of a corpus tree, once it is cut between sisters."""

MAX_DISCARD_STATES = 200_000
"""Different sets of units and atoms among the fragments at one node, which Discard must count."""

MAX_STEPS = 250_000
"""Edges, matches and unifications for one sentence."""

# Grammars

MAX_TEMPLATE_CALLS = 100_000
"""Template calls that one rule or entry may lead to."""

MAX_SOLUTIONS = 20_000
"""Solutions of one annotation or lexical entry."""

MAX_LOOKUP = 100_000
"""Symbols in all that a transducer gives for one word."""

MAX_FILTERED = 5_000
"""Analyses of one sentence that are built and then fail a caller's constraints."""

MAX_FAILURES = 10
"""Invalid analyses that are shown for one sentence."""

MAX_ARCS = 2_000_000
"""Ways of adding a daughter in one sentence's forest."""

MAX_WORK = 5_000_000
"""Units unified, and ways of building an item, in one sentence's chart."""

# Neural models

MAX_BEAM = 100
"""Analyses of one sentence that may be asked for."""

# Measures and experiments

MAX_BOXES = 500
"""Boxes in a DRS."""

MAX_CLAUSE_PAIRS = 100_000
"""Pairs of clauses that could match, in one pair of meanings."""

MAX_MATCHING_SECONDS = 60
"""Time to prove one mapping the best."""

MAX_RUNS = 1000
"""Runs in one experiment's grid."""

# The workbench

MAX_UPLOAD_BYTES = 100 << 20
"""The size of a file that is opened in the browser."""
