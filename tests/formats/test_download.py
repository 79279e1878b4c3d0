import io
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from zipfile import ZipFile

import pytest

from lfgdop import formats
from lfgdop.files import shipped


def zipped(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(f"top/{name}", text)
    return buffer.getvalue()


def conllu(word):
    return f"1\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_\n"


UD = zipped({"xx_a-ud-train-a.conllu": conllu("a"), "xx_a-ud-train-b.conllu": conllu("b")})


@pytest.fixture
def fetch(lfgdop, tmp_path, monkeypatch):
    """Run `download` against a local server that sends ``body`` and announces ``length``."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(name, body, status=200, length=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                run.path = self.path
                self.send_response(status)
                if length:
                    self.send_header("Content-Length", str(length))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            thread = Thread(target=server.serve_forever, args=[0.01])
            thread.start()
            try:
                mirror = f"http://127.0.0.1:{server.server_port}"
                return lfgdop("download", name, "-o", tmp_path / "corpus", "--mirror", mirror)
            finally:
                server.shutdown()
                thread.join()

    return run


def test_gum_is_laid_out_by_split(fetch, tmp_path):
    splits = (
        "# Splits\n\n## dev\n * GUM_a_one\n * GUM_reddit_x\n\n## train\n * GUM_a_two\n * GUM_a_six"
    )
    files = {"splits.md": splits, "LICENSE.md": "The makers' terms."}
    for word in "one", "two", "six":
        files[f"dep/GUM_a_{word}.conllu"] = conllu(word) + "\n" * (word == "two")
        files[f"const/GUM_a_{word}.ptb"] = f"(ROOT (NP (NN {word})))"
    outcome = fetch("gum", zipped(files))
    assert "The makers' terms." in outcome.stdout and "Next: lfgdop build" in outcome.stdout
    folder = tmp_path / "corpus"
    corpus = formats.read_corpus(folder / "train.conllu", folder / "train.ptb")
    assert [each.words for each in corpus] == [("two",), ("six",)]
    assert (folder / "train.conllu").read_text() == f"{conllu('two')}\n{conllu('six')}\n"


def test_a_ud_treebank_in_parts(fetch, tmp_path):
    assert fetch("ud-wolof", UD, length=len(UD)).exit_code == 0
    assert fetch.path == "/UniversalDependencies/UD_Wolof-WTB/archive/refs/tags/r2.17.zip"
    assert len(formats.read_corpus(tmp_path / "corpus")) == 2
    assert "not overwritten" in fetch("ud-wolof", UD).stderr


def test_only_the_corpus_is_unpacked(fetch, tmp_path):
    assert fetch("pmb", zipped({"en/gold/dev.txt": "", "../../escape.txt": ""})).exit_code == 0
    assert [path.name for path in tmp_path.rglob("*.txt")] == ["dev.txt"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"body": b"", "status": 404}, "answered 404"),
        ({"body": b"", "status": 503}, "answered 503"),
        ({"body": UD[:100], "length": len(UD)}, "bytes short"),
        ({"body": UD[:100]}, "damaged"),
        ({"body": UD.replace(b"NOUN", b"VERB")}, "damaged"),
        ({"body": zipped({"README.md": ""})}, "does not hold the corpus"),
    ],
)
def test_a_failed_transfer_leaves_nothing(answer, cause, fetch, tmp_path):
    outcome = fetch("ud-Xx-A", **answer)
    assert (outcome.exit_code, cause in outcome.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["penn", "ud-klingon", "ud-../x"])
def test_an_unknown_name_is_a_bad_call(name, fetch):
    assert fetch(name, b"").exit_code == 2


def test_a_treebank_with_no_training_set_is_not_built_from(fetch):
    outcome = fetch("ud-English-PUD", zipped({"en_pud-ud-test.conllu": conllu("a")}))
    assert "no training set" in outcome.stdout and "lfgdop build" not in outcome.stdout


def test_english_is_a_folder_to_build_from(fetch, lfgdop, tmp_path):
    files = {
        "splits.md": "# Splits\n\n## dev\n * GUM_a_dev\n\n## test\n * GUM_a_test\n\n"
        "## train\n * GUM_a_train",
        "LICENSE.md": "The makers' terms.",
        "README.md": "# GUM\n\nAbout the corpus.",
    }
    for word in "train", "dev", "test":
        files[f"dep/GUM_a_{word}.conllu"] = conllu(word)
        files[f"const/GUM_a_{word}.ptb"] = f"(ROOT (NP (NN {word})))"
    folder, ours = tmp_path / "corpus", formats.files_in(shipped("corpora/constructions"))
    outcome = fetch("english", zipped(files))
    assert fetch.path.endswith("/gum/archive/refs/tags/V11.1.0.zip")
    assert "The makers' terms." in outcome.stdout and "model-labelled" in outcome.stdout
    assert f"Next: lfgdop build {folder} -o english.db" in outcome.stdout
    gum, *rest = formats.files_in(folder)
    assert gum.read_text() == conllu("train") + "\n"
    assert [file.read_bytes() for file in rest] == [file.read_bytes() for file in ours]
    checked = lfgdop("check", folder)
    assert (checked.exit_code, "passed over" in checked.output) == (0, False)


def test_english_without_gum_leaves_nothing(fetch, tmp_path):
    outcome = fetch("english", zipped({"splits.md": "# Splits"}))
    assert (outcome.exit_code, "does not hold the corpus" in outcome.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_the_examples_are_copied_and_never_overwritten(lfgdop, tmp_path):
    folder = tmp_path / "examples"
    assert lfgdop("download", "examples", "-o", folder).exit_code == 0
    for name in ("corpora/constructions/README.md", "grammars/english.att"):
        assert (folder / name).read_bytes() == shipped(name).read_bytes()
    assert "already there" in lfgdop("download", "examples", "-o", folder).stderr
