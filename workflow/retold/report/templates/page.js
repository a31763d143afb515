"use strict";

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing that a model wrote is ever parsed as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open], .kept, .sent)")];
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});

// On a phone the rows of a wide table become cards, in which each cell needs its column's title.
for (const table of document.querySelectorAll("table[id^=table-]")) {
  const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  if (titles.length < 3) continue;
  table.classList.add("cards");
  for (const cell of table.querySelectorAll("td")) {
    if (cell.textContent !== "–") cell.dataset.title = titles[cell.cellIndex];
  }
}

// A box that hides part of its table or figure says so. The readers add boxes later.
const BOXES = ".scroll, .columns";
const hints = new WeakMap();
const sizes = new ResizeObserver((changes) => changes.forEach(({ target }) => hintAt(target.closest(BOXES))));

function hintAt(box) {
  if (hints.has(box)) hints.get(box).hidden = box.scrollWidth <= box.clientWidth + 1;
}

function watchBoxes() {
  for (const box of document.querySelectorAll(BOXES)) {
    if (!hints.has(box)) {
      hints.set(box, element("p", { className: "hint", hidden: true }, "Scroll sideways for the rest →"));
      box.before(hints.get(box));
    }
    sizes.observe(box);
    if (box.lastElementChild) sizes.observe(box.lastElementChild);
  }
}

new MutationObserver(watchBoxes).observe(document.body, { childList: true, subtree: true });
watchBoxes();
