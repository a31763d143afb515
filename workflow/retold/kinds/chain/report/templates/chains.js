
VIEWS.chains = ({ data, turnParts, redraw }) => {
  const controls = element("div", { className: "controls" });
  const coderMenu = addMenu(controls, "chains-coder", "Coder", (index) => {
    chosenCoder = chain.group.coders[index];
    redraw();
  });
  const followMenu = addMenu(controls, "chains-follow", "Follow a proposition", (index) => {
    followed = index ? index - 1 : null;
    redraw();
  });
  followMenu.parentElement.className = "screen";
  const legend = element("div", { id: "chains-legend", className: "legend" });
  const status = element("p", { id: "chains-followed", ariaLive: "polite" });
  byId("chains-view").before(controls, legend, status);
  const row = element("div", { className: "columns", tabIndex: 0 });
  const columns = () => [...row.children];
  const hiddenTags = new Set();
  let story, chain, coder, chosenCoder;
  let followed = null;

  const tagName = (tag) => story.tags[tag].name;
  const shownTags = (number) =>
    story.propositions[number].tags.filter((tag) => number === followed || !hiddenTags.has(tagName(tag)));
  const codesOf = (step) => (Object.hasOwn(step.codes, coder) ? step.codes[coder] : null);
  const tagClass = (tag) => `tag ${story.tags[tag].focal ? "focal" : "other"}-${tag % 4}`;
  const tagNumbers = (tags) => [...new Set(tags)].sort((a, b) => a - b).map((tag) => tag + 1).join(",");

  function describe(number, resolution) {
    const { text, tags } = story.propositions[number];
    const outcome = resolution === "ambiguous" ? "; still ambiguous" : `; resolved as ${resolution}`;
    return `${text} [${tags.map(tagName).join(", ") || "no tag"}${resolution ? outcome : ""}]`;
  }

  // What became of the followed proposition at each step.
  function fates() {
    let before = true;
    return chain.turns.map((step) => {
      const present = codesOf(step)?.kept.some(([number]) => number === followed);
      if (!present && !codesOf(step)?.absent.includes(followed)) return "not coded";
      const fate = present ? (before ? "kept" : "back again") : before ? "lost" : "still absent";
      before = present;
      return fate;
    });
  }

  function history(all) {
    const events = all.flatMap((fate, index) =>
      ["lost", "back again"].includes(fate) ? [`${fate} at step ${chain.turns[index].step}`] : [],
    );
    const gaps = all.includes("not coded");
    if (events.length) return `It was ${events.join(", then ")}.${gaps ? " Some steps are not coded." : ""}`;
    if (!all.includes("kept")) return "It is not coded in this chain.";
    return gaps ? "It was kept at every step that is coded." : "It was kept to the end.";
  }

  // Each column scrolls to its own highlight, and the row to the step that lost it.
  function follow(number, clicked) {
    followed = number;
    followMenu.selectedIndex = (number ?? -1) + 1;
    const all = number === null ? [] : fates();
    columns().forEach((column, index) => {
      for (const node of column.querySelectorAll("[data-propositions]")) {
        node.classList.toggle("followed", node.dataset.propositions.split(" ").includes(`${number}`));
      }
      const fate = all[index - 1] ?? "";
      Object.assign(column.querySelector(".fate"), { textContent: fate, className: fate === "lost" ? "fate lost" : "fate" });
      const found = column.querySelector("mark.followed") ?? column.querySelector("[open] li.followed");
      if (found && !column.contains(clicked ?? null)) {
        const offset = found.getBoundingClientRect().top - column.getBoundingClientRect().top;
        column.scrollTop += offset - column.clientHeight / 3;
      }
    });
    status.textContent = number === null ? "" : `Following: ${describe(number)}. ${history(all)}`;
    if (all.includes("lost")) reveal(columns()[all.indexOf("lost") + 1]);
  }

  function reveal(column) {
    const [frame, it] = [row, column].map((node) => node.getBoundingClientRect());
    row.scrollLeft += Math.max(0, it.right - frame.right) + Math.min(0, it.left - frame.left);
  }

  function followable(node, numbers) {
    node.dataset.propositions = numbers.join(" ");
    node.tabIndex = 0;
    // Words can carry several propositions: each click takes the next.
    const next = () => follow(numbers[numbers.indexOf(followed) + 1] ?? null, node);
    node.addEventListener("click", next);
    node.addEventListener("keydown", (event) => event.key === "Enter" && next());
    return node;
  }

  function underlined(words, addition) {
    const title = `Addition ${addition?.[0]}: not supported by the source`;
    return addition ? element("span", { className: "addition", title }, words) : words;
  }

  // Evidence can overlap, so the text is cut wherever any of it starts or ends.
  function highlighted(text, kept, added = []) {
    const letters = Array.from(text);
    // An untagged proposition has a mark with no colour, which shows once it is followed.
    const marked = (number) => shownTags(number).length || !story.propositions[number].tags.length;
    const spans = kept.filter(([number, start, end]) => end > start && marked(number));
    const cuts = [...new Set([0, letters.length, ...[...spans, ...added].flatMap(([, start, end]) => [start, end])])];
    cuts.sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((to, index) => {
      const covering = ([, start, end]) => start < to && end >= to;
      const words = underlined(letters.slice(cuts[index], to).join(""), added.find(covering));
      const here = spans.filter(covering);
      if (!here.length) return words;
      const tagsOf = (list) => list.flatMap(([number]) => shownTags(number));
      const title = here.map(([number, , , resolution]) => describe(number, resolution)).join("\n");
      // Words that carry both sides of the contrast must not look like evidence for one.
      const mixed = new Set(tagsOf(here).map((tag) => story.tags[tag].focal)).size > 1;
      const plain = mixed ? "tag mixed" : "tag untagged";
      const className = mixed || !tagsOf(here).length ? plain : tagClass(Math.min(...tagsOf(here)));
      const mark = element("mark", { className, title }, words);
      mark.dataset.tags = tagNumbers(tagsOf(here.filter(([, , end]) => end === to)));
      return followable(mark, here.map(([number]) => number));
    });
    return prose(...pieces);
  }

  function propositionList(title, entries, open) {
    const items = entries.map(([number, , , resolution]) => {
      const [tag] = shownTags(number);
      const badge = tag === undefined ? "" : element("span", { className: tagClass(tag) }, tagNumbers(shownTags(number)));
      return followable(element("li", { dir: "auto" }, badge, " ", describe(number, resolution)), [number]);
    });
    const summary = element("summary", {}, title);
    return element("details", { className: "kept", open }, summary, element("ul", {}, ...items));
  }

  function columnFor(title, ...parts) {
    const top = element("div", { className: "top" }, element("h4", {}, title), element("span", { className: "fate" }));
    return element("article", {}, top, ...parts);
  }

  function stepColumn(step, before) {
    const codes = codesOf(step);
    const text = highlighted(step.text ?? "", codes?.kept ?? [], step.added);
    const column = columnFor(`Step ${step.step}`, note(step.heard && `Read ${step.heard.join(", ")}.`), ...turnParts(step, { text }));
    if (!codes) {
      if (story.propositions.length) column.append(note("Not coded."));
      return column;
    }
    const unplaced = codes.kept.length > 0 && codes.kept.every(([, start, end]) => end === start);
    if (unplaced) column.append(note("No words were given as evidence."));
    const title = `Kept: ${codes.kept.length} of ${codes.kept.length + codes.absent.length} coded`;
    column.append(propositionList(title, codes.kept, unplaced));
    const lost = before.filter(([number]) => codes.absent.includes(number));
    if (lost.length) column.append(propositionList(`Lost at this step: ${lost.length}`, lost, false));
    return column;
  }

  function legendButton({ name }, tag) {
    const button = element("button", { type: "button", className: tagClass(tag) }, `${tag + 1} ${tagName(tag)}`);
    button.setAttribute("aria-pressed", !hiddenTags.has(name));
    button.addEventListener("click", () => {
      if (!hiddenTags.delete(name)) hiddenTags.add(name);
      redraw();
      legend.children[tag].focus();
    });
    return button;
  }

  function draw(unit) {
    chain = unit;
    if (story !== data.stories[unit.path[0]]) followed = null;
    story = data.stories[unit.path[0]];
    const { coders } = unit.group;
    coder = coders.includes(chosenCoder) ? chosenCoder : coders[0];
    offer(coderMenu, coders, coders.indexOf(coder));
    offer(followMenu, ["None", ...story.propositions.map((_, number) => describe(number))], 0);
    controls.hidden = !story.propositions.length;
    const keptAt = (index) => (index < 0 ? story.kept : (codesOf(chain.turns[index])?.kept ?? []));
    const listed = story.kept.length ? propositionList(`Propositions: ${story.kept.length}`, story.kept, false) : "";
    legend.replaceChildren(...story.tags.map(legendButton));
    row.replaceChildren(
      columnFor("Original", story.text ? highlighted(story.text, story.kept) : note("There is no source text."), listed),
      ...chain.turns.map((step, index) => stepColumn(step, keptAt(index - 1))),
    );
    return [row];
  }

  // Scrolling has to wait until the columns are on the page.
  draw.after = (filter) => {
    follow(followed);
    if (filter) reveal(row.querySelector(filter.includes("flagged") ? ".caution" : ".flag").closest("article"));
  };
  return draw;
};
