from lemminflect import config
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from lfgdop.text.dictionary import english_dictionary


def test_the_tables_give_what_lemminflect_reads_by_itself():
    module = english_dictionary()
    for table, whole in (
        (module.Lemmatizer().lemma_dict, LemmaLUCodec.load(config.lemma_lu_fn)),
        (module.Inflections().infl_dict, InflectionLUCodec.load(config.inflection_lu_fn)),
    ):
        assert {word: table.get(word) for word in whole} == whole
        assert [table.get(word) for word in ("", "blick", "walk,", "\U0010ffff")] == [None] * 4
