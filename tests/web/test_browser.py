"""A linguist's day, in one headless Chromium at 1366 by 768."""

import re
import shutil
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from werkzeug.serving import make_server

from lfgdop import Bag, Settings, build_bag, compare, formats
from lfgdop.analysis import Result
from lfgdop.dop.bag import store, updating
from lfgdop.files import shipped
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.studies.report import report
from lfgdop.web.app import create_app
from lfgdop.web.keys import sentence_key
from lfgdop.web.workbench import Workbench

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@contextmanager
def serving(workbench):
    server = make_server("127.0.0.1", 0, create_app(workbench), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()


@pytest.fixture(scope="module")
def site(workbench):
    with serving(workbench) as address:
        yield address


@pytest.fixture(scope="module")
def page():
    """A tab that must log no error and ask no other server for anything."""
    faults, ours = [], ("http://127.0.0.1:", "data:")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda said: said.type != "error" or faults.append(said.text))
        tab.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        yield tab
    assert not faults


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def ask(page, constraint):
    page.keyboard.press("/")
    page.keyboard.insert_text(constraint)
    press(page, "Enter")


def next_reading(page):
    page.keyboard.press("j")
    expect(page.locator(".analysis h3")).to_have_text("Analysis 2")


def export(page, menu, format):
    page.get_by_text(menu, exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name=format).click()
    return download.value.path()


def test_a_queue_is_worked_from_the_keyboard_and_outlives_restarts_and_moves(
    page, packed, tmp_path
):
    folder, corpus = tmp_path / "parses", tmp_path / "chosen.lfgbank"
    folder.mkdir()

    def add(file, name):
        (folder / file).write_text(packed.read_text().replace("Lee", name))

    for file, name in [("1.pl", "Ada"), ("2.pl", "Ben"), ("3.pl", "Cy")]:
        add(file, name)
    with closing(Workbench([folder], corpus)) as workbench, serving(workbench) as site:
        page.goto(site)
        press(page, "o")
        next_reading(page)
        chosen = page.locator(".analysis").get_attribute("id")
        press(page, "g")
        expect(page.locator(".last")).to_contain_text("Saved: Ada saw")
        bookmark = page.url.removeprefix(site)
        press(page, "a", *"why?", "Enter")
        expect(page.locator("h2")).to_contain_text("Cy saw")
    add("0.pl", "Di")
    with closing(Workbench([folder], corpus)) as workbench, serving(workbench) as site:
        (folder / "2.pl").rename(folder / "9.pl")
        page.goto(site)
        expect(page.locator("#counts")).to_have_text("4 in all 2 open 1 done 1 set aside")
        page.goto(site + bookmark)
        expect(page.locator("h2")).to_contain_text("Ben saw")
        expect(page.locator("#standing")).to_contain_text("why?")
        press(page, "[")
        press(page, "[")
        expect(page.locator(f"#{chosen} .badge")).to_have_text("saved")
        expect(page.locator("#progress")).to_have_text("2 of 4, 2 open")


def test_a_wrong_reading_is_replaced_and_then_removed(page, site, workbench):
    sentence, bag = "Kim ate stars with spoons", Bag(workbench.bags[0].path)
    page.goto(f"{site}/queue?model=0&n=1")  # So one of the two attachments is not listed.
    page.get_by_text("Add sentences").click()
    page.get_by_label("Text", exact=True).fill(f"{sentence}\n\nKim saw\nolives")
    click(page, "Add")
    assert "Kim saw olives" in [item.text for item in workbench.queue.items()]
    for governor in ("stars", "ate"):
        ask(page, f"ADJUNCT({governor}, with)")
        press(page, "s")
        expect(page.locator("#standing")).to_contain_text("and in toy.db")
    (saved,) = workbench.choices.saved([sentence_key(sentence)])
    assert "ADJUNCT" in saved.fstructure[saved.root]
    assert [each.fstructure for each in bag.sentences(sentence)] == [saved.fstructure]
    click(page, "Remove")
    expect(page.locator(".state")).to_have_text("open")
    workbench.bags[0].settle()
    assert not list(bag.sentences(sentence))


def test_decisions_last_when_the_list_grows_and_variants_can_be_chosen(page, site):
    page.goto(f"{site}/?q=Kim saw pizza with olives&model=0&n=5")
    press(page, "ArrowDown", "n")
    rejected = page.locator(".decided .rejected").inner_text()
    page.get_by_text("Options").click()
    with page.expect_navigation():
        page.get_by_label("Readings to list").select_option(label="50")
    expect(page.locator(".decided .rejected")).to_have_text(rejected)
    press(page, "u")
    press(page, "v")
    expect(page.locator(".decided")).to_contain_text("variants")
    press(page, "u")
    page.locator("#words").get_by_text("saw").click()
    page.locator("#words").get_by_text("Kim").click()
    page.keyboard.insert_text("SUBJJ")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean SUBJ?")


def test_the_editor_checks_as_one_types(page, site, workbench):
    page.goto(f"{site}/?q=olives saw Lee&model=1&bag=none")
    press(page, "e")
    editor, save = page.locator("textarea"), page.get_by_role("button", name="Save")
    text = editor.input_value()
    editor.fill(text.replace("'see<SUBJ,OBJ>'", "'saw<SUBJ>'"))
    expect(page.locator("#draft .error")).to_contain_text("does not govern OBJ")
    expect(save).to_be_disabled()
    editor.fill(text.replace("'see<", "'saw<"))
    expect(page.locator("#draft")).to_contain_text("Valid.")
    press(page, "Control+Enter")
    expect(page.locator(".analysis h3")).to_have_text("The saved analysis")
    expect(page.locator(".notes")).to_contain_text("‘saw⟨SUBJ, OBJ⟩’, not ‘see⟨SUBJ, OBJ⟩’")
    workbench.remove([sentence_key("olives saw Lee")])


def test_a_search_is_counted_tabulated_and_marked_and_so_is_a_fragment(page, site):
    page.goto(f"{site}/corpus?find={quote('(^ OBJ ADJUNCT OBJ)=%x (%x WORD)=olives')}")
    expect(page.locator("#count")).to_contain_text("1 match in 1 of")
    expect(page.locator(".values td")).to_have_count(1)
    with page.expect_navigation():
        page.locator(".sentences a").click()
    assert page.locator(".marked").count() > 3
    page.goto(f"{site}/fragments?word=telescopes&category=PP")
    with page.expect_navigation():
        page.locator(".source").first.click()
    expect(page.locator("h2 mark").last).to_have_text("telescopes")
    expect(page.locator(".node:has(.marked)", has_text="PP")).to_have_count(1)


@pytest.mark.parametrize("stem", ["word", "מילה"], ids=["latin", "hebrew"])
def test_forty_words_are_legible_beside_their_f_structure(page, site, workbench, stem, tmp_path):
    def phrase(start):
        leaves = (f"[N ! $ (^ MOD) {stem}{n} (^ PRED)='w{n}']" for n in range(start, start + 4))
        return f"[NP ! $ (^ ADJUNCT) {' '.join(leaves)}]"

    with (tmp_path / "long.jsonl").open("w", encoding="utf-8") as stream:
        shown = parse_fragment(f"[S {' '.join(map(phrase, range(0, 40, 4)))}]")
        formats.write([Result.of(replace(shown, id="long"))], stream, "json")
    workbench.queue.sources.append(tmp_path / "long.jsonl")
    page.goto(f"{site}/?s={sentence_key(*shown.words)}&bag=none")
    tree, matrix = page.locator(".panel svg").all()
    for svg in (tree, matrix):
        assert svg.bounding_box()["width"] / float(svg.get_attribute("width")) * 15 >= 12
    first, last = tree.locator(".word").first, tree.locator(".word").last
    for part in (first, last, matrix.get_by_text("‘w0’")):
        expect(part).to_be_in_viewport(ratio=1)
    root = tree.locator(".node").last
    assert (first.bounding_box()["x"] > root.bounding_box()["x"]) == (stem == "word")
    expect(matrix.get_by_text("‘w39’")).not_to_be_in_viewport()
    last.hover()
    expect(matrix.locator(".unit.lit")).to_be_in_viewport(ratio=1)
    expect(matrix.locator(".unit.lit")).to_contain_text("w39")
    width = tree.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert tree.bounding_box()["width"] > width
    tree.locator(".node", has_text="NP").first.click()
    expect(page.locator(".word")).to_have_count(37)
    page.keyboard.press("f")
    expect(page.locator(".word")).to_have_count(40)


def test_a_list_says_how_readings_differ_and_an_export_what_the_page_showed(page, site):
    page.goto(f"{site}/?q=Lee saw olives with pizza&model=1&bag=none")
    expect(page.locator("#readings li").last).to_contain_text("with: ADJUNCT of")
    press(page, "p")
    next_reading(page)
    figure = export(page, "Export", "SVG").read_text("utf-8")
    assert "Analysis 2 of 2" in figure and 'class="marked"' in figure and "Optimal" not in figure
    assert len(ZipFile(export(page, "Export all", "SVG")).namelist()) == 2


def test_side_by_side_a_grammar_has_no_note_of_the_bag_that_ranks_it(page, site):
    page.goto(f"{site}/?q=Lee saw moons&model=1")
    expect(page.locator(".notes")).to_contain_text("The ranking bag says")
    page.goto(f"{site}/?q=Lee saw moons")
    grammar = page.locator(".columns > section").last
    expect(grammar).to_contain_text("Analysis 1")
    assert "ranking bag" not in grammar.inner_text() and "corpus" not in grammar.inner_text()


def test_the_report_makes_plain_who_failed(page, examples, tmp_path):
    gold = examples / "attachment.jsonl"
    (tmp_path / "poor.jsonl").write_text(gold.read_text().replace("ADJUNCT", "OBL", 1))
    page.goto("about:blank")
    page.set_content(report(compare(gold, [gold, tmp_path / "poor.jsonl"])))
    expect(page.locator(".verdict")).to_have_text(["attachment.jsonl: right", "poor.jsonl: wrong"])
    right, wrong = page.locator(".panels > div").all()
    assert not right.locator(".marked").count() and wrong.locator(".marked").count()
    expect(wrong.locator(".brief .errors")).to_contain_text("not ADJUNCT")
    expect(page.locator("#scores dt", has_text="coverage")).to_be_visible()


@pytest.fixture
def own(examples, tmp_path):
    """A bag and a text file, for a test that starts its own workbench."""
    build_bag(formats.read_corpus(examples / "attachment.jsonl"), tmp_path / "own.db")
    (tmp_path / "text.txt").write_text("Kim saw\nsoup\nLee ate\nKim saw\nLee saw Lee Kim ate\n")
    return tmp_path / "own.db", tmp_path / "text.txt"


def test_what_is_removed_or_replaced_can_be_brought_back_after_a_restart(page, own):
    address, bag = "/?q=Lee saw Kim", Bag(own[0])
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(site + address)
        press(page, "s")
        (saved,) = workbench.choices.saved()
        click(page, "Take that one out")
        click(page, "Remove")
        expect(page.locator("[data-waiting]")).to_have_count(0)
    assert not list(bag.sentences("Lee saw Kim"))
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(site + address)
        press(page, "z")
        assert workbench.choices.saved() == [saved]
        expect(page.locator("#standing")).to_contain_text("and in own.db")
        click(page, "Put lee-saw-kim back")
    assert {each.id for each in bag.sentences("Lee saw Kim")} == {saved.id, "lee-saw-kim"}


def test_a_removal_that_a_kill_cut_short_is_named_and_finished(page, own, monkeypatch):
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(f"{site}/?q=Lee ate stars")
        press(page, "s")
        expect(page.locator("#standing")).to_contain_text("and in own.db")
        monkeypatch.setattr(workbench.bags[0], "update", lambda **_: None)
        click(page, "Remove")
        expect(page.locator("#standing")).to_contain_text("still has the removed analysis")
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(f"{site}/queue")
        expect(page.locator("#standing")).to_contain_text("still has 1 removed analysis")
        click(page, "Take out of the bag")
        expect(page.locator("[data-waiting]")).to_have_count(0)
    assert not list(Bag(own[0]).sentences("Lee ate stars"))


def test_back_and_a_second_tab_know_what_was_saved(page, site, workbench):
    sentence = "Lee saw olives with soup"
    other = page.context.browser.new_page()
    for tab in (page, other):
        tab.goto(f"{site}/?q={sentence}&model=1&bag=none")
    next_reading(other)
    press(page, "s")
    first = workbench.choices.saved([sentence_key(sentence)])
    page.go_back()
    expect(page.locator(".state")).to_have_text("done")
    press(other, "s")
    expect(other.get_by_role("alert")).to_contain_text("saved or removed elsewhere")
    assert workbench.choices.saved([sentence_key(sentence)]) == first
    click(other, "Save instead")
    assert workbench.choices.saved([sentence_key(sentence)]) != first
    click(other, "Bring back the earlier")
    assert workbench.choices.saved([sentence_key(sentence)]) == first
    other.close()
    workbench.remove([sentence_key(sentence)])


def test_the_list_has_its_new_ranks_after_a_save(page, own, monkeypatch):
    monkeypatch.setattr("lfgdop.web.workbench._MOMENT", 0)
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(f"{site}/?q=Kim saw soup with olives")
        next_reading(page)
        press(page, "s")
        expect(page.locator("#readings li").first).to_contain_text("saved")
        expect(page.locator(".analysis h3")).to_have_text("Analysis 1")


def test_corrections_to_a_bag_that_keeps_its_scorer_come_first_after_a_restart(page, tmp_path):
    corpus = formats.read_corpus(shipped("corpora/english-train.lfgbank"))
    copies = updating.QUICKLY_TAUGHT // sum(len(each.words) for each in corpus) + 1
    bag = build_bag(corpus * copies, tmp_path / "large.db").path

    def scorer():
        with store.reading(bag) as database:
            return database.execute("SELECT * FROM compiled WHERE name LIKE 'scorer%'").fetchall()

    before, chosen = scorer(), {}
    with closing(Workbench([bag])) as workbench, serving(workbench) as site:
        for sentence in ("Ada saw the doctor with the pizza.", "Lee ate the cake in the garden."):
            page.goto(f"{site}/?q={sentence}")
            next_reading(page)
            chosen[sentence] = page.locator(".analysis").get_attribute("id")
            press(page, "s")
            expect(page.locator("#standing")).to_contain_text("and in large.db")
    assert scorer() == before
    with closing(Workbench([bag])) as workbench, serving(workbench) as site:
        for sentence, reading in chosen.items():
            page.goto(f"{site}/?q={sentence}")
            assert page.locator(f"#{reading} h3").inner_text() == "Analysis 1"


def test_a_draft_outlives_a_reload_until_it_is_saved(page, site, workbench):
    page.goto(f"{site}/?q=stars saw Lee&model=0")
    press(page, "e")
    address, editor = page.url, page.locator("textarea")
    text = editor.input_value()
    editor.fill(text + "# mine")
    page.reload()
    expect(editor).to_have_value(text + "# mine")
    click(page, "Discard the draft")
    expect(editor).to_have_value(text)
    editor.fill(text + "# mine")
    click(page, "Save")
    page.goto(address)
    expect(editor).to_have_value(text)
    workbench.remove([sentence_key("stars saw Lee")])


def test_the_editor_starts_from_the_nearest_reading_and_catches_slips(page, site):
    page.goto(f"{site}/?q=Lee saw soup with olives&model=1")
    ask(page, "ADJUNCT(soup, with)")
    ask(page, "SUBJ(saw, olives)")
    click(page, "write the analysis")
    editor, draft = page.locator("textarea"), page.locator("#draft")
    text = editor.input_value()
    assert re.search(r"'soup'[^\]]*ADJUNCT", text)
    for slip, problem in [
        (text.replace("'soup'", "'soup<ADJUNCT>'"), "has ADJUNCT without a governor"),
        (text[: text.index("%0[")], "No f-structure"),
        (text + "%9[PRED 'x'@1]", "no function leads to unit"),
        (text.replace("ADJUNCT", "ADJUNT"), "New attribute: ADJUNT. Did you mean ADJUNCT?"),
    ]:
        editor.fill(slip)
        expect(draft).to_contain_text(problem)
        expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_label("The new names are meant").check()
    expect(draft).to_contain_text("Valid.")


def test_the_queue_passes_repeats_joins_splits_and_counts(page, own, tmp_path):
    (tmp_path / "more.txt").write_text("Kim ate\nsoup\n")
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(f"{site}/?q=Lee ate")
        press(page, "]")
        expect(page.locator("h2")).to_contain_text("Lee₁ saw")
        page.get_by_text("Join or split").click()
        page.get_by_label("A sentence a line").fill("Lee saw Lee\nKim ate")
        click(page, "Split at")
        page.goto(f"{site}/?q=Kim saw")
        page.get_by_text("Join or split").click()
        click(page, "Join with the next")
        expect(page.locator("h2")).to_have_text("Kim saw soup")
    with closing(Workbench(own)) as workbench, serving(workbench) as site:
        page.goto(f"{site}/queue")
        page.get_by_text("Add sentences").click()
        page.get_by_label("Text", exact=True).fill("Lee saw stars")
        page.locator("[type=file]").set_input_files(tmp_path / "more.txt")
        page.get_by_label("Find the sentences").uncheck()
        click(page, "Add")
        expect(page.locator("#added")).to_contain_text("Added 2 sentences. Skipped 1")
        texts = "Kim saw soup, Lee ate, Kim saw, Lee saw Lee, Kim ate, soup, Lee saw stars"
        assert [item.text for item in workbench.queue.items()] == texts.split(", ")


def test_with_no_bag_work_is_found_from_any_folder(page, packed, tmp_path, monkeypatch):
    readings = shutil.copy(packed, tmp_path)
    for folder, state in [("a", "open"), ("b", "done")]:
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        with closing(Workbench([readings])) as workbench, serving(workbench) as site:
            page.goto(site)
            expect(page.locator(".state")).to_have_text(state)
            if state == "open":
                press(page, "o")
                press(page, "s")


def test_more_is_offered_only_while_there_is_more_and_a_search_gives_hints(page, site):
    page.goto(f"{site}/?q=Kim saw pizza with olives&model=0&n=1")
    more = page.get_by_role("link", name="list more")
    while more.count():
        listed = page.locator("#readings li").count()
        click(page, "list more")
        assert page.locator("#readings li").count() > listed
    assert "n=1" not in page.url.split("&")
    for typed, meant in [
        ("PP", "@(CAT ^ PP)"),
        ("SUBJ(saw, Kim)", "(^ WORD)=saw (^ SUBJ WORD)=Kim"),
    ]:
        page.goto(f"{site}/corpus?find={quote(typed)}")
        expect(page.locator("#count")).to_contain_text(meant)
        page.goto(f"{site}/corpus?find={quote(meant)}")
        assert page.locator(".sentences a").count()


def test_an_error_advises_the_page_s_own_controls(page, site):
    page.goto(f"{site}/?q=Lee saw pizza{' with olives' * 12}&model=0&exact=1")
    expect(page.locator("main")).to_contain_text("turn off “Exact” under Options")
    assert "--exact" not in page.inner_text("main")


def test_a_reading_is_changed_and_said_again(page, tmp_path):
    corpus = formats.read_corpus(shipped("corpora") / "english-train.lfgbank")[:60]
    build_bag(corpus, tmp_path / "english.db", Settings.of("treebank", tagger=False))
    with closing(Workbench([tmp_path / "english.db"])) as workbench, serving(workbench) as site:
        page.goto(f"{site}/?q=The dog barks.")
        press(page, "w")
        first = page.locator("#generated li a").first
        expect(first).to_have_text("The dog barks.")
        page.get_by_label("Changes").fill("<b>SUBJ NUM=pl")
        press(page, "Enter")
        expect(page.locator("#generated .error")).to_contain_text("<b>SUBJ leads to no unit")
        page.get_by_label("Changes").fill("SUBJ NUM=pl")
        press(page, "Enter")
        expect(first).to_have_text("The dogs bark.")
        expect(page.locator(".analysis .figure")).to_be_in_viewport()
        click(page, "The dogs bark.")
        expect(page.locator("#words")).to_contain_text("dogs")
