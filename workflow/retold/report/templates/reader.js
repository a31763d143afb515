
// The transcript reader. A kind's script may add a view under its section's id: a function that
// gets the reader, and gives a function that draws one unit.
const VIEWS = {};
const ROLES = { system: "System message", user: "Prompt", assistant: "Its own earlier reply" };
const prose = (...words) => element("p", { className: "text", dir: "auto" }, ...words);
const note = (words) => (words ? element("p", { className: "note" }, words) : "");
const distinct = (values) => [...new Set(values)];

function tableOf(titles, rows) {
  const head = element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
  const body = rows.map((cells) => element("tr", {}, ...cells));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
}

// Adds a menu with its title. A browser must not restore its choice: the text would not follow.
function addMenu(controls, id, title, changed) {
  const menu = element("select", { id, autocomplete: "off", onchange: () => changed(menu.selectedIndex) });
  controls.append(element("label", {}, title, menu));
  return menu;
}

function offer(menu, labels, chosen) {
  menu.replaceChildren(...labels.map((label) => element("option", { value: label }, label)));
  menu.selectedIndex = chosen;
  menu.disabled = labels.length < 2;
}

function plainView({ turnParts }) {
  function card(turn) {
    const who = [turn.speaker, turn.participant && `participant ${turn.participant}`].filter(Boolean).join(", ");
    const parents = turn.parents ? `Follows from turn${turn.parents[1] ? "s" : ""} ${turn.parents.join(", ")}.` : "";
    const title = element("h4", {}, `Turn ${turn.turn}: ${who}`);
    return element("article", { className: "turn" }, title, note(parents), ...turnParts(turn));
  }
  return (unit) => unit.turns.map(card);
}

function startReader(id) {
  const data = JSON.parse(byId(`${id}-data`).textContent);
  const [controls, box] = [byId(`${id}-controls`), byId(`${id}-view`)];
  const all = data.groups.flatMap((group) =>
    group.units.map((unit) => Object.assign(unit, { group, path: [...group.path, unit.name] })),
  );
  const filters = distinct(all.flatMap((unit) => unit.filters)).sort();
  const under = (filter) => all.filter((unit) => !filter || unit.filters.includes(filter));
  // The menus and the text are both drawn from these two, so they cannot disagree.
  let current = all[0];
  let filter = null;

  function sentPart(turn) {
    if (turn.sent === undefined) return "";
    const part = element("details", { className: "sent" }, element("summary", {}, "What it was sent"));
    const message = ([role, lines]) => [element("h5", {}, ROLES[role]), prose(lines.map((it) => data.lines[it]).join("\n"))];
    const fill = () => {
      const messages = data.conversations[turn.sent]?.flatMap(message);
      part.append(...(messages ?? [note("This page has no room for it. It is in tables/prompts.csv.")]));
    };
    part.addEventListener("toggle", fill, { once: true });
    return part;
  }

  // All that is known of a reply. A view may draw its text, and may say itself what was read in it.
  function turnParts(turn, { text = prose(turn.text ?? ""), read = true } = {}) {
    const key = turn.key ? [" Its key is ", element("code", {}, turn.key), "."] : [];
    const answer = turn.answer ? ["Read as ", element("strong", {}, turn.answer), turn.options ? ` (${turn.options})` : ""] : null;
    return [
      turn.warning ? element("p", { className: "caution" }, element("strong", {}, "Flagged. "), turn.warning, ...key) : "",
      read && turn.problem ? element("p", { className: "flag" }, `Invalid: ${turn.problem}`) : "",
      text,
      read && answer ? element("p", { className: "note", dir: "auto" }, ...answer) : "",
      sentPart(turn),
    ];
  }

  const sharing = (depth) => under(filter).filter((unit) => current.path.slice(0, depth).every((it, n) => unit.path[n] === it));
  const isLast = (depth) => depth === data.menus.length - 1;
  const labelsAt = (depth) => (isLast(depth) ? (it) => it : distinct)(sharing(depth).map((unit) => unit.path[depth]));

  // Of these units, the one that keeps most of the choices in the menus.
  function showNearest(units) {
    const likeness = (unit) => unit.path.reduce((sum, label, n) => 2 * sum + (label === current.path[n]), 0);
    show(units.reduce((best, unit) => (likeness(unit) > likeness(best) ? unit : best)));
  }

  function choose(depth, index) {
    const label = labelsAt(depth)[index];
    showNearest(isLast(depth) ? [sharing(depth)[index]] : sharing(depth).filter((unit) => unit.path[depth] === label));
  }

  function show(unit = current) {
    current = unit;
    offer(filterMenu, ["All", ...filters].map((it, n) => `${it} (${under(n && it).length})`), filters.indexOf(filter) + 1);
    menus.forEach((menu, depth) => {
      const labels = labelsAt(depth);
      offer(menu, labels, isLast(depth) ? sharing(depth).indexOf(unit) : labels.indexOf(unit.path[depth]));
    });
    byId(`${id}-note`).textContent = unit.group.note ?? "";
    box.replaceChildren(...draw(unit), note(unit.more && `${unit.more} more turns are in results/tables.`));
    draw.after?.(filter);
  }

  const filterMenu = addMenu(controls, `${id}-filter`, "Show", (index) => {
    filter = filters[index - 1] ?? null;
    showNearest(under(filter));
  });
  const menus = data.menus.map((title, depth) =>
    addMenu(controls, `${id}-${title.split(" ")[0].toLowerCase()}`, title, (index) => choose(depth, index)),
  );
  const stepper = (title, by) => {
    const onclick = () => show(under(filter).at((under(filter).indexOf(current) + by) % under(filter).length));
    return element("button", { type: "button", id: `${id}-${title.toLowerCase()}`, onclick }, title);
  };
  controls.append(element("span", {}, stepper("Previous", -1), " ", stepper("Next", 1)));
  const draw = (VIEWS[id] ?? plainView)({ data, turnParts, redraw: () => show() });
  show();
}

addEventListener("DOMContentLoaded", () => document.querySelectorAll("[data-reader]").forEach((it) => startReader(it.dataset.reader)));
