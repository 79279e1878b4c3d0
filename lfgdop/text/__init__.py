"""Running text: its sentences, its words and their lemmas.

>>> tokenizer = Tokenizer(["does", "n't"])
>>> [words for words, _ in tokenizer.split(["Dr. Lee doesn’t\\n", "mind. Do you?"])]
[('Dr.', 'Lee', 'does', 'n’t', 'mind', '.'), ('Do', 'you', '?')]

A vocabulary is enough for a first guess at each decision (`vocabulary`). A corpus that has its
text also trains classifiers (`linear`), which correct the guesses (`tokenizer`). `model` holds
all that a bag learns of text, lemmas included.
"""

from lfgdop.text.characters import unwrapped
from lfgdop.text.spelling import is_blank, normalize, plain_brackets, realigned, word_offsets
from lfgdop.text.tokenizer import GivenWords, Tokenizer

__all__ = [
    "GivenWords",
    "Tokenizer",
    "is_blank",
    "normalize",
    "plain_brackets",
    "realigned",
    "unwrapped",
    "word_offsets",
]
