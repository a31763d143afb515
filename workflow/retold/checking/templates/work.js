"use strict";
const content = JSON.parse(document.getElementById("content").textContent);
const COLUMNS = ["id", content.columns.answer, content.columns.followUp, "note", "coder", "changed"].filter(Boolean);
const SHELF = `retold ${content.sheet} `;
// What the browser would not store, by key.
const unkept = new Map();

function stored(key) {
  try {
    return unkept.get(key) ?? JSON.parse(localStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}

function store(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unkept.delete(key);
  } catch {
    unkept.set(key, value);
  }
}

// One coder's marks on this sheet. Each is stored by itself, so two open tabs cannot undo each other.
class Work {
  constructor(name) {
    this.name = name;
    this.prefix = `${SHELF}${name.toLowerCase()} `;
  }

  // Everyone who has made decisions on this sheet in this browser.
  static all() {
    let keys = [...unkept.keys()];
    try {
      keys = keys.concat(Object.keys(localStorage));
    } catch {
      // The browser keeps nothing.
    }
    const names = keys.filter((key) => key.startsWith(SHELF)).map((key) => key.split(" ")[2]);
    const works = [...new Set(names)].sort().map((name) => new Work(new Work(name).about.name ?? name));
    return works.filter((work) => work.done);
  }

  // The name as it was typed, the time of the last change, and the last save.
  get about() {
    return this.get("#");
  }

  get(id) {
    return stored(this.prefix + id);
  }

  put(id, mark) {
    store(this.prefix + id, mark);
    const changed = [this.about.changed ?? "", mark.changed ?? ""].sort()[1];
    store(`${this.prefix}#`, { ...this.about, name: this.name, changed, isSaved: false });
  }

  // The import goes by these times, so they rise even if the clock is put back.
  change(id, changes) {
    const time = Math.max(Date.now(), Date.parse(this.about.changed) + 1 || 0);
    this.put(id, { ...this.get(id), ...changes, changed: new Date(time).toISOString() });
  }

  isDone(item) {
    return this.get(item.id).present !== undefined;
  }

  get done() {
    return content.items.filter((item) => this.isDone(item)).length;
  }

  // The place of the first item with no answer; past the end if there is none.
  get next() {
    const place = content.items.findIndex((item) => !this.isDone(item));
    return place < 0 ? content.items.length : place;
  }

  // Each save has a name of its own, since a browser would quietly rename a second file.
  save() {
    // An apostrophe keeps a spreadsheet from running a note as a formula. The import takes it off.
    const cell = (text) => `"${text.replace(/^'*\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
    const rows = content.items.map(({ id, options }) => {
      const { present, choice, note = "", changed } = this.get(id);
      const code = present === undefined ? "" : options ? cell(choice ?? content.words.noAnswer) : Number(present);
      return [id, code, ...(content.columns.followUp ? [choice] : []), cell(note.replace(/\p{Cc}/gu, " ")), this.name, changed];
    });
    const text = `\ufeff${[COLUMNS, ...rows].map((row) => row.join(",")).join("\r\n")}\r\n`;
    const saves = (this.about.saves ?? 0) + 1;
    const time = new Date().toLocaleString("sv").replace(/\D/g, "-");
    const file = `${content.savedAs}-${this.name}-coded-save${saves}-${time}.csv`;
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: file }).click();
    store(`${this.prefix}#`, { ...this.about, saves, file, isSaved: true });
  }

  // Takes in a saved file, and gives its coder's work; null if the file is not of this sheet.
  static load(text) {
    const [header = [], ...lines] = cellsOf(text);
    const rows = lines.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
    const items = new Map(content.items.map((item) => [item.id, item]));
    const codes = rows.map((row) => items.has(row.id) && codeIn(row, items.get(row.id)));
    if (!rows.length || !codes.every(Boolean) || faultInName(rows[0].coder ?? "")) return null;
    const work = new Work(rows[0].coder);
    rows.forEach(({ id, note = "", changed = "" }, at) => {
      const own = work.get(id);
      const filled = { ...codes[at], note: unguarded(note), changed };
      // As in the import, the newer mark wins, and a blank erases no answer.
      const [older, newer] = changed > (own.changed ?? "") ? [own, filled] : [filled, own];
      const { present, choice } = newer.present === undefined ? older : newer;
      if (filled.present !== undefined || note) work.put(id, { ...older, ...newer, present, choice });
    });
    return work;
  }
}

const unguarded = (text) => text.replace(/^'(?='*\s*[=+\-@])/, "");

// The decision in a saved row; false if the page cannot have written it.
function codeIn(row, { options }) {
  const answer = unguarded(row[content.columns.answer] ?? "?");
  if (!answer) return {};
  if (!options) return ["0", "1"].includes(answer) && { present: answer === "1", choice: row[content.columns.followUp] || undefined };
  if (answer === content.words.noAnswer) return { present: false };
  const isOption = options.labels.length ? options.labels.includes(answer) : Number.isFinite(Number(answer));
  return isOption && { present: true, choice: answer };
}

// The rows of a saved file. A spreadsheet may have saved it again, with semicolons.
function cellsOf(text) {
  const comma = text.startsWith("id;") ? ";" : ",";
  const cell = new RegExp(`(?:^|${comma})(?:"((?:[^"]|"")*)"|([^${comma}]*))`, "g");
  const cells = (line) => Array.from(line.matchAll(cell), (it) => it[1]?.replaceAll('""', '"') ?? it[2]);
  return text.split(/[\r\n]+/).filter(Boolean).map(cells);
}

// A reload goes on as the same coder, but a new tab asks who is there.
function coderOfTab(name) {
  try {
    if (name) sessionStorage.setItem(content.sheet, name);
    return sessionStorage.getItem(content.sheet);
  } catch {
    return null;
  }
}

function faultInName(name) {
  const usable = name === content.coder || /^\p{L}[\p{L}\p{N}_.-]{0,63}$/u.test(name);
  return usable ? "" : "Give a name that begins with a letter and has no spaces.";
}
