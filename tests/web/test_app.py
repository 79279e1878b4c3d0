import html
import io
import json
import re
from contextlib import closing
from zipfile import ZipFile

import pytest

from lfgdop import Bag, formats
from lfgdop.web.advice import for_page
from lfgdop.web.app import create_app
from lfgdop.web.keys import sentence_key
from lfgdop.web.pages import EXPORTS
from lfgdop.web.workbench import Workbench

SENTENCE = "q=Lee+saw+soup+with+spoons"


PACKED = f"s={sentence_key('Lee saw soup with spoons')}"


@pytest.fixture(scope="module")
def client(workbench):
    return create_app(workbench, ["lab.test"]).test_client()


def addresses(page, start):
    return [html.unescape(found) for found in re.findall(f'="({start}[^"]*)"', page.text)]


def ranking(client, address):
    """The probability of each reading, by its key."""
    found = re.findall(r'reading=(\w+)">\s*<b>.*?"chance">([^<]+)', client.get(address).text, re.S)
    return {key: float(value) for key, value in found}


def test_a_sentence_has_one_entry_by_whatever_route_it_is_saved(client, workbench):
    (bag,) = workbench.bags
    size = Bag(bag.path).stats()["sentences"]
    best, worst = ranking(client, f"/?{PACKED}")
    for route, key in [(f"{SENTENCE}&model=1", worst), (f"{PACKED}&bag=none", best)]:
        before = ranking(client, f"/?{PACKED}")
        assert client.post(f"/save?{route}&reading={key}").status_code == 303
        bag.settle()
        assert ranking(client, f"/?{PACKED}")[key] > before[key]
        (saved,) = workbench.choices.saved([PACKED[2:]])
        assert Bag(bag.path).stats()["sentences"] == size + 1 and not bag.lacks([saved])
    assert addresses(client.get(f"/derivations?{PACKED}&reading={key}"), "/sentence")
    client.post(f"/reopen?{PACKED}")
    bag.settle()
    assert Bag(bag.path).stats()["sentences"] == size and not workbench.choices.saved([PACKED[2:]])


def test_the_page_says_when_the_bag_lacks_what_is_saved(client, workbench):
    address, (bag,) = "?q=Lee+saw+olives&model=1", workbench.bags
    client.post(f"/save{address}&bag=none&reading={next(iter(ranking(client, '/' + address)))}")
    assert "not in toy.db" in client.get("/" + address).text
    assert "toy.db lacks 1" in client.get("/queue").text
    client.post("/bag" + address)
    bag.settle()
    assert "and in toy.db" in client.get("/" + address).text


def test_models_stand_side_by_side(client):
    page = client.get("/?q=Kim+saw+stars").text
    assert "toy.db" in page and "attachment.lfg" in page
    assert page.count('class="analysis"') == 1 and "No analysis." in page
    assert "The ranking bag" not in client.get(f"/?{SENTENCE}").text


def test_an_edit_to_any_file_of_a_grammar_is_noticed_and_its_faults_are_drawn(grammar, tmp_path):
    main, lexicon = grammar.read_text().split("TOY ENGLISH LEXICON")
    main = main.replace("ROOTCAT S.", "ROOTCAT S. FILES words.lfg.")
    (tmp_path / "main.lfg").write_text(main.replace("(^ SUBJ)=!;", "(^ SUBJ)=! (! NUM)=sg;"))
    words = tmp_path / "words.lfg"
    words.write_text(f"TOY ENGLISH LEXICON{lexicon}")
    with closing(Workbench([tmp_path / "main.lfg"], tmp_path / "chosen.jsonl")) as workbench:
        client = create_app(workbench).test_client()
        assert "1 reading from" in client.get("/?q=olives+saw+Lee").text
        words.write_text(words.read_text().replace("'olives'", "'olives' (^ NUM)=pl (s::^ ID)=o"))
        page = client.get("/?q=olives+saw+Lee").text
        assert "Invalid analysis 1 of 1" in page and 'class="marked"' in page
        assert re.search(r"words\.lfg:\d+: ", page) and re.search(r"main\.lfg:\d+: ", page)
        assert "s::" in client.get("/?q=Lee+saw+olives").text


def test_the_bag_and_its_corpus_are_searched(client):
    fragments = client.get("/fragments?word=telescopes&category=PP")
    sources = {link.partition("&")[0] for link in addresses(fragments, "/sentence")}
    assert sources == {"/sentence?id=kim-saw-stars-with-telescopes"}
    assert "Did you mean PP?" in client.get("/fragments?category=pp").text
    assert len(addresses(client.get("/corpus?find=telescopes"), "/sentence")) == 1
    assert "0 matches" in client.get("/corpus?find=%25").text
    assert "cannot be read" in client.get("/corpus?find=(^ SUBJ").text


def test_the_fragments_page_opens_with_constructions(client):
    opening = client.get("/fragments")
    assert 'class="line"' in opening.text and "<svg" in opening.text
    assert addresses(opening, "/sentence")
    table = client.get("/fragments?show=constructions&word=saw&table=csv").text.splitlines()
    assert table[0].startswith("construction,") and all("saw" in row for row in table[1:])
    assert "no sentence id matches" in client.get("/fragments?ids=nobody").text


@pytest.mark.parametrize(
    "address",
    [
        f"/?{SENTENCE}",
        f"/?{PACKED}&preds=1",
        "/corpus?find=Kim",
        "/fragments?word=Kim",
        "/fragments?show=constructions&word=Kim",
        "/sentence?id=lee-saw-kim",
    ],
)
def test_every_view_is_exported_in_every_format(client, address):
    links = [link for link in addresses(client.get(address), "/") if "export=" in link]
    assert len(links) >= len(EXPORTS)
    for link in links:
        response = client.get(link)
        content = response.data
        if response.headers["Content-Disposition"].endswith(".zip"):
            archive = ZipFile(io.BytesIO(content))
            content = archive.read(archive.namelist()[-1])
        assert response.status_code == 200 and re.search(b"Lee|Kim", content), link
        assert response.headers["Content-Disposition"].startswith("attachment")


def test_an_export_holds_just_the_readings_that_are_left(client):
    accept = next(link for link in addresses(client.get(f"/?{PACKED}"), "/") if "d=%2B" in link)
    assert len(json.loads(client.get(accept + "&all=1&export=json").text)["analyses"]) == 1


def test_derivations_are_exported_as_entries_that_read_back(client, tmp_path):
    key = next(iter(ranking(client, f"/?{PACKED}")))
    exported = client.get(f"/derivations?{PACKED}&reading={key}&export=lfgbank").text
    (tmp_path / "out.lfgbank").write_text(exported)
    ids = [entry.id for entry in formats.read(tmp_path / "out.lfgbank")]
    assert ids[:2] == ["analysis-1", "derivation-1-fragment-1"] and "# Derivation 1, P" in exported


def test_the_editor_never_saves_an_invalid_analysis(client, workbench):
    right = "[S [NP (^ SUBJ)=! Kim (^ PRED)='Kim'] [VP fell (^ PRED)='fall<SUBJ>']]"
    for old, new, problem in [
        ("<SUBJ>", "<SUBJ,OBJ>", "lacks its OBJ"),
        ("<SUBJ>", "", "does not govern SUBJ"),
        ("fell", "rose", "The words must be"),
        ("]]", "] [PP]]", "neither a word nor daughters"),
        ("]]", "]", "Line 1"),
    ]:
        answer = client.post("/edit?q=Kim+fell&model=1", data={"text": right.replace(old, new)})
        assert answer.status_code == 400 and problem in answer.text
    assert not workbench.choices.saved([sentence_key("Kim fell")])


def test_a_file_is_opened_from_the_browser(client, packed):
    def upload(content):
        sent = {"file": (io.BytesIO(content), "my sentence.pl")}
        return client.post("/queue", data=sent, follow_redirects=True)

    assert "2 readings from my_sentence.pl" in upload(packed.read_bytes()).text
    broken = upload(packed.read_bytes()[:300])
    assert broken.status_code == 400 and re.search(r"my sentence\.pl:\d+: ", broken.text)


def test_words_stay_text(client):
    for address in (
        "/?model=0&q=",
        "/?q=",
        "/corpus?find=",
        "/sentence?id=",
        "/?model=0&q=a&ask=",
    ):
        page = client.get(address + "<script>%26%22%25_").text
        assert "<script>" not in page and "&lt;" in page


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/?q=Lee&model=7", 404),
        ("/?q=Lee&model=0&n=many", 400),
        ("/?s=gone", 404),
        (f"/?{PACKED}&export=pdf", 400),
        (f"/derivations?{PACKED}&reading=gone", 400),
        ("/sentence?id=nothing", 400),
    ],
)
def test_a_bad_address_gets_a_message(client, address, status):
    response = client.get(address)
    assert response.status_code == status and 'role="alert"' in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Referer": "http://other.test/page"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_and_host_names_are_refused(client, headers):
    assert client.get("/corpus", headers=headers).status_code == 403
    assert client.post(f"/save?{PACKED}", headers=headers).status_code == 403


@pytest.mark.parametrize("host", ["localhost:8642", "127.0.0.1:8642", "[::1]:8642", "lab.test"])
def test_its_own_names_are_answered(client, host):
    response = client.get("/queue", headers={"Host": host, "Origin": f"http://{host}"})
    assert response.status_code == 200
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_serve_names_a_model_that_it_cannot_open(lfgdop, tmp_path):
    result = lfgdop("serve", tmp_path / "missing.db")
    assert result.exit_code == 1 and "missing.db" in result.output


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "too many; drop --exact, or build the bag with --backoff none: any word",
            "too many; turn off “Exact” under Options",
        ),
        ("no table knows the tags X; give one with --tables", "no table knows the tags X"),
        ("over 9 analyses; lower --n-best", "over 9 analyses; choose fewer “Readings to list”"),
    ],
)
def test_advice_names_the_page_s_own_controls(message, shown):
    assert for_page(message).startswith(shown) and "--" not in for_page(message)


def test_an_exported_entry_has_the_page_s_probability_and_unit_numbers(client):
    address = f"/?{SENTENCE}&model=0"
    page, entry = client.get(address).text, client.get(f"{address}&export=lfgbank").text
    record = json.loads(client.get(f"{address}&export=json").text)["analyses"][0]
    subject = record["fstructure"][record["cstructure"]["f"]]["SUBJ"]
    assert f"SUBJ %{subject}[PRED 'Lee'" in entry
    assert f"P = {re.search(r'</meter> ([0-9.]+)', page)[1]} for its predicates" in entry
