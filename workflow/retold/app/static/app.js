// Comforts only: every page and form works without this file.
"use strict";

const busy = document.getElementById("busy");
const cells = [...document.querySelectorAll(".grid textarea")];
const isChanged = (it) => it.value !== it.defaultValue;
let sent = null;

addEventListener("submit", (event) => {
  // A second click would start the work again.
  if (sent) return event.preventDefault();
  sent = event.target;
  busy.textContent = event.submitter?.dataset.busy ?? "Working…";
  busy.hidden = false;
});
addEventListener("formdata", (event) => {
  for (const cell of cells) if (!isChanged(cell)) event.formData.delete(cell.name);
}, true);
addEventListener("beforeunload", (event) => {
  if (!sent?.matches(".sheet") && cells.some(isChanged)) event.preventDefault();
});
addEventListener("pageshow", () => { sent = null; busy.hidden = true; });

// As in a spreadsheet. Alt or Ctrl with Enter is left to the browser.
document.querySelector(".grid")?.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.getElementById("save-sheet").focus();
  if (event.key !== "Enter" || event.altKey || event.ctrlKey || event.isComposing) return;
  event.preventDefault();
  const width = event.target.closest("tr").querySelectorAll("textarea").length;
  cells[cells.indexOf(event.target) + (event.shiftKey ? -width : width)]?.focus();
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  });
}

async function follow(region) {
  try {
    const response = await fetch(region.dataset.poll);
    const html = await response.text();
    if (response.status === 403) throw new Error("Another start of retold has this port.");
    if (!html) return location.replace(location.pathname);
    if (response.ok) region.innerHTML = html;
    setTimeout(follow, 1000, region);
  } catch {
    region.hidden = true;
    document.getElementById("closed").hidden = false;
  }
}
document.querySelectorAll("[data-poll]").forEach((region) => setTimeout(follow, 500, region));
