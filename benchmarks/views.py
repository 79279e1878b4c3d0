"""Time to draw GUM in each view and, given GUM's bag, to search it and to work on it in a browser.

Usage: python benchmarks/views.py DATA [BAG]
"""

import io
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from lfgdop import formats
from lfgdop.analysis import Result

QUERIES = (
    "(^ XCOMP SUBJ)=(^ OBJ)",
    "(^ PASSIVE)=+ (^ OBL-AG) (^ PRED FN)=%verb",
    "(^ TOPIC-REL)=(^ COMP+ OBJ)",
    "doesn't",
    "the",
    "(^ SUBJ CAT)=SBAR",
    "(^ SUBJ)",
    "(^ ?* OBJ)=%x",
)


def time_views(results: list[Result]) -> None:
    for view in ("text", "svg", "html", "latex"):
        formats.write(results[:1], io.StringIO(), view)
        line = f"{view:8}"
        for low, high in ((1, 10), (35, 45), (80, 250)):
            sample = [result for result in results if low <= len(result.words) <= high][:100]
            start = time.process_time()
            formats.write(sample, io.StringIO(), view)
            line += f"{(time.process_time() - start) / len(sample) * 1000:7.1f} ms ({low}-{high})"
        print(line)


def time_search(bag: Path) -> None:
    """CPU time of the whole command."""
    for query in QUERIES:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "lfgdop", "search", bag, query, "--count"]
        count = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"{sum(after[:2]) - sum(before[:2]):5.2f} s  {query:46}{count}")


def cpu_seconds() -> float:
    """Of this process's descendants: the server, its workers and the browser. It needs Linux."""
    parents, ticks = {}, {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            process = int(file.parent.name)
            parents[process], ticks[process] = int(fields[1]), sum(map(int, fields[11:15]))
    family = [os.getpid()]
    for process in family:
        family += [child for child, parent in parents.items() if parent == process]
    return sum(ticks[process] for process in family[1:]) / os.sysconf("SC_CLK_TCK")


def time_workbench(bag: Path, sentences: list[str]) -> None:
    """Wall and CPU time from a key in Chromium to the next page, on a copy of the bag."""
    times: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        queue = Path(folder, "sentences.txt")
        queue.write_text("\n".join([*sentences, "The end."]), "utf-8")
        command = [sys.executable, "-m", "lfgdop", "serve", shutil.copy(bag, folder), queue]
        server = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)

        def timed(name: str, action: str) -> None:
            """The action is a key, or the address of a page."""
            cpu, start = cpu_seconds(), time.perf_counter()
            if action == "settled":
                page.request.get(address + action, timeout=0)
            else:
                with page.expect_navigation():
                    page.keyboard.press(action) if len(action) == 1 else page.goto(address + action)
            times.setdefault(name, []).append((time.perf_counter() - start, cpu_seconds() - cpu))

        try:
            address = server.stdout.readline().split()[-1]
            for number, sentence in enumerate(sentences):
                word = max(re.findall(r"\w+", sentence), key=len)
                timed("fragment search", f"fragments?word={word}")
                timed("corpus search", f"corpus?find={quote(QUERIES[number % 4])}")
                timed("queue", "q")
                timed("open a sentence", "o")
                timed("derivations", "d")
                page.go_back()
                page.keyboard.press("ArrowDown")
                timed("reject a discriminant", "n")
                timed("undo", "u")
                timed("variants", "v")
                timed("save and parse the next", "g")
                # People take longer over a sentence than the bag takes to follow.
                timed("(the bag follows)", "settled")
        finally:
            server.terminate()
    for name, pairs in times.items():
        wall, cpu = (
            f"{statistics.median(s):5.2f} s, most {max(s):5.2f}" for s in zip(*pairs, strict=True)
        )
        print(f"{name:25}median wall {wall}; CPU {cpu}")


def main(data: Path, bag: Path | None = None) -> None:
    results = list(formats.read(data / "gum" / "dev.conllu", data / "gum" / "dev.ptb"))
    time_views(results)
    if bag:
        time_search(bag)
        time_workbench(bag, [" ".join(r.words) for r in results if len(r.words) == 20][:10])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
