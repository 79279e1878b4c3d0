// Pointing at a node lights up its unit and brings it into view, and the reverse. Figures zoom.

const LEAST_SCALE = 0.84;
const PAUSE = 200;
const MARGIN = 24;

function partsOfUnit(part) {
  return [...part.closest(".figure").querySelectorAll(`[data-unit="${part.dataset.unit}"]`)];
}

// Scrolls only the panel, so that what is under the pointer stays there.
function reveal(part, behavior = "smooth") {
  const panel = part.closest(".panel");
  const box = part.getBoundingClientRect();
  const view = panel.getBoundingClientRect();
  const shift = (start, size, viewStart, viewSize) => {
    const before = start - viewStart;
    const after = before + size - viewSize;
    if (before < 0) return before - MARGIN;
    return after > 0 ? Math.max(Math.min(after + MARGIN, before - MARGIN), 0) : 0;
  };
  panel.scrollBy({
    left: shift(box.left, box.width, view.left, panel.clientWidth),
    top: shift(box.top, box.height, view.top, panel.clientHeight),
    behavior,
  });
}

let pending;
document.addEventListener("pointerover", (event) => {
  clearTimeout(pending);
  for (const part of document.querySelectorAll(".lit")) part.classList.remove("lit");
  const pointed = event.target.closest?.(".figure [data-unit]");
  if (!pointed) return;
  const parts = partsOfUnit(pointed);
  for (const part of parts) part.classList.add("lit");
  const elsewhere = parts.filter((part) => part.closest(".panel") !== pointed.closest(".panel"));
  const other = elsewhere.find((part) => part.matches(".unit, .node"));
  if (other) pending = setTimeout(() => reveal(other), PAUSE);
});

// A figure shrinks to fit while it stays legible, and after that it scrolls. "fit" shows all of it.
function scale(figure, zoom = figure.dataset.zoom || 1) {
  figure.dataset.zoom = zoom;
  const pictures = [...figure.querySelectorAll(".panel > svg")];
  const sizes = pictures.map((picture) => picture.viewBox.baseVal);
  const across = (figure.clientWidth - MARGIN) / sizes.reduce((sum, size) => sum + size.width, 0);
  pictures.forEach((picture, index) => {
    const { width, height } = sizes[index];
    const limit = getComputedStyle(picture.parentElement).maxHeight;
    const down = (limit.endsWith("px") ? parseFloat(limit) : figure.clientHeight) / height;
    const fitted = Math.min(1, across, down * 0.99);
    const factor = zoom === "fit" ? fitted : Math.max(fitted, LEAST_SCALE) * zoom;
    picture.style.width = `${width * factor}px`;
  });
}

function layOut() {
  for (const figure of document.querySelectorAll(".analysis > .figure")) scale(figure);
}

function revealMarks() {
  for (const panel of document.querySelectorAll(".analysis:not(.first) > .figure .panel")) {
    const mark = panel.querySelector(".marked");
    if (mark) reveal(mark, "instant");
  }
}

document.addEventListener("click", (event) => {
  const step = event.target.closest("button[data-zoom]")?.dataset.zoom;
  if (!step) return;
  for (const figure of event.target.closest(".analysis").querySelectorAll(":scope > .figure")) {
    const now = figure.dataset.zoom;
    if (step === "fit") scale(figure, now === "fit" ? 1 : "fit");
    else scale(figure, now === "fit" ? 1 : Math.min(Math.max(now * step, 0.2), 4));
  }
});

window.addEventListener("resize", layOut);
layOut();
revealMarks();
