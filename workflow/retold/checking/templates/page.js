const byId = (id) => document.getElementById(id);
const total = content.items.length;
const searchedPane = byId(`${document.body.dataset.searched}-pane`);
let work = null;
let screen = "start";
// Practice items have the places below zero.
let place = 0;
// True between a yes and the choice that follows it.
let followingUp = false;
let practised = new Map();
// Nobody reads a decision in so few milliseconds, so an answer that soon is a second tap.
const LEAST_READING = 250;
let answeredAt = -Infinity;

const itemAt = (at) => (at < 0 ? content.practice.at(at) : content.items[at]);
const markAt = (at) => (at < 0 ? (practised.get(at) ?? {}) : work.get(itemAt(at).id));
const firstPlace = () => (work.next ? 0 : -content.practice.length);

function inWords({ options }, { present, choice }) {
  if (options) return present ? choice : "no answer";
  const answer = (present ? content.words.yes : content.words.no).toLowerCase();
  return choice ? `${answer}, ${choice}` : answer;
}

function showScreen(name) {
  screen = name;
  for (const id of ["start", "coding", "end"]) byId(id).hidden = id !== name;
  const done = work?.done ?? 0;
  byId("who").textContent = work?.name ?? "Coding";
  Object.assign(byId("progress"), { max: total, value: done });
  byId("count").textContent = `${done} of ${total} done`;
  byId("save").disabled = !done;
  byId("help").disabled = name === "start";
  byId("unkept").hidden = !unkept.size;
}

function showStart() {
  showScreen("start");
  byId("name").value = work?.name ?? content.coder;
  describeName();
  const others = Work.all().map(({ name, done }) => {
    const textContent = `Go on as ${name}: ${done} of ${total} done`;
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick: () => begin(name) });
  });
  byId("works").replaceChildren(...others);
  byId("kept").hidden = !others.length;
  // From the instructions, the arrow keys should scroll.
  byId(work ? "start" : "name").focus();
}

function typedName() {
  const name = byId("name").value.trim().normalize();
  return name.toLowerCase() === content.coder.toLowerCase() ? content.coder : name;
}

function describeName() {
  const name = typedName();
  const done = new Work(name).done;
  const kept = `${name} has made ${done} of ${total} decisions in this browser. If you are not ${name}, type your own name.`;
  byId("about-name").textContent = faultInName(name) || (done ? kept : "Each name's work is kept apart.");
  byId("begin").textContent = done || work?.name === name ? "Go on" : "Start";
}

function begin(name) {
  if (work?.name === name) return go(place);
  work = new Work(name);
  practised = new Map();
  coderOfTab(name);
  go(work.next || firstPlace());
}

function go(to) {
  place = to < total ? to : work.next;
  followingUp = false;
  byId("saved").textContent = "";
  if (place >= total) return showEnd();
  const item = itemAt(place);
  const practice = `Practice ${content.practice.length + place + 1} of ${content.practice.length}`;
  byId("number").textContent = place < 0 ? practice : `Decision ${place + 1}`;
  byId("statement").textContent = item.statement;
  byId("marks").textContent = item.marks ?? "";
  byId("reply").textContent = content.replies[item.reply];
  byId("note").value = markAt(place).note ?? "";
  showAnswer();
  byId("reply-pane").scrollTop = 0;
  showSource(item);
  scrollTo(0, 0);
}

function showEnd() {
  const { isSaved, file } = work.about;
  showScreen("end");
  byId("ending").textContent = isSaved ? "All done. Thank you." : "Now save the file.";
  byId("sending").textContent = isSaved
    ? `All ${total} decisions are in ${file}, among your downloads. Send that file to the researcher.`
    : `You have made all ${total} decisions. ${file ? "Your last save is out of date." : "They are not saved yet."}`;
  byId("save-all").focus();
}

function showSource({ source, span, options }) {
  // The span counts characters, where a string's indices count halves of some.
  const characters = Array.from(options?.shown ?? content.sources[source] ?? "");
  const [start, end] = span ?? [0, 0];
  const part = (from, to) => characters.slice(from, to).join("");
  const mark = document.createElement("mark");
  mark.textContent = part(start, end);
  byId("source-pane").hidden = !characters.length;
  byId("source").replaceChildren(part(0, start), mark, part(end));
  byId("source-pane").scrollTop = mark.offsetTop - byId("source-pane").clientHeight / 3;
}

function showAnswer() {
  showScreen("coding");
  const mark = markAt(place);
  const { options } = itemAt(place);
  const typing = options?.labels.length === 0;
  showChoices(followingUp ? content.followUp.choices : (options?.labels ?? []), mark.choice);
  byId("typing").hidden = !typing;
  byId("typed").value = mark.choice ?? "";
  byId("yes").hidden = followingUp || Boolean(options);
  byId("no").hidden = byId("yes").hidden;
  byId("none").hidden = !options;
  byId("none").firstElementChild.hidden = Boolean(options?.labels.some((label) => /^x$/i.test(label)));
  byId("none").setAttribute("aria-pressed", mark.present === false);
  byId("noting").hidden = place < 0;
  byId("yes").setAttribute("aria-pressed", mark.present === true);
  byId("no").setAttribute("aria-pressed", mark.present === false);
  byId("back").disabled = !followingUp && place <= firstPlace();
  byId("forward").disabled = followingUp || (place >= 0 && mark.present === undefined);
  byId("feedback").textContent = feedback(mark);
  byId("feedback").className = followingUp || (place < 0 && mark.present !== undefined) ? "telling" : "";
  // The arrow keys then scroll it.
  (typing ? byId("typed") : searchedPane).focus({ preventScroll: true });
}

// A button's key is its place, unless the choices are digits themselves.
function showChoices(choices, chosen) {
  const areDigits = choices.every((choice) => /^\d$/.test(choice));
  const hasDigits = choices.some((choice) => /^[-+−]?\d+$/.test(choice));
  const buttons = choices.map((choice, at) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "main" });
    const key = areDigits ? choice : !hasDigits && at < 9 && `${at + 1}`;
    if (key) button.append(Object.assign(document.createElement("kbd"), { textContent: key }), " ");
    if (key) button.id = `key-${key}`;
    if (!areDigits) button.append(choice);
    button.setAttribute("aria-pressed", choice === chosen);
    button.addEventListener("click", () => answer(true, choice));
    return button;
  });
  byId("choices").replaceChildren(...buttons);
}

function answerTyped(event) {
  event.preventDefault();
  const typed = byId("typed").value.trim().replace("−", "-");
  // Three digits after a comma could be thousands or decimals.
  const number = /^[+-]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
  const { shown, ends } = itemAt(place).options;
  const [low, high] = ends ?? [-Number.MAX_VALUE, Number.MAX_VALUE];
  if (low <= number && number <= high) return answer(true, `${number}`);
  byId("feedback").textContent = `Type ${shown.toLowerCase()} in plain digits, or press X for no answer.`;
  byId("feedback").className = "telling";
}

function feedback(mark) {
  const item = itemAt(place);
  if (followingUp) return content.followUp.ask;
  if (mark.present === undefined) return place > 0 ? `Your last answer: ${inWords(itemAt(place - 1), markAt(place - 1))}.` : "";
  if (place >= 0) return `You answered: ${inWords(item, mark)}. Answer again to change it.`;
  const verdict = inWords(item, mark) === inWords(item, item) ? "Right" : "Not quite";
  return `${verdict}: ${inWords(item, item)}. ${item.why} Press → to go on.`;
}

function answer(present, choice) {
  if (performance.now() - answeredAt < LEAST_READING) return;
  followingUp = present && itemAt(place).followUp && !choice;
  if (!followingUp && place >= 0) {
    keep({ present, choice });
    go(place + 1);
    answeredAt = performance.now();
    return;
  }
  if (!followingUp) practised.set(place, { present, choice });
  showAnswer();
}

function keep(changes) {
  work.change(itemAt(place).id, changes);
  byId("saved").textContent = "";
}

function back() {
  if (!followingUp) return go(place - 1);
  followingUp = false;
  showAnswer();
}

function save() {
  work.save();
  if (screen === "end") return go(total);
  const left = total - work.done;
  const next = left ? `It lacks ${left} of the ${total} decisions: save again at the end.` : "Send it to the researcher.";
  byId("saved").textContent = `Saved ${work.about.file} among your downloads. ${next}`;
}

async function load() {
  const [file] = byId("load").files;
  const loaded = file && file.size < 1e8 && Work.load(await file.text());
  byId("load").value = "";
  byId("unloaded").textContent = loaded ? "" : "That file was not saved by this page, so nothing was loaded.";
  if (!loaded) return;
  work = null;
  begin(loaded.name);
}

const actions = {
  yes: () => answer(true),
  no: () => answer(false),
  none: () => answer(false),
  back,
  review: back,
  forward: () => go(place + 1),
  help: showStart,
  save,
  "save-all": save,
  note: () => byId("note").focus(),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
// The second click of a double click would land on a decision that nobody has read.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.stopPropagation(), true);

byId("typing").addEventListener("submit", answerTyped);
byId("load").addEventListener("change", load);
// Another tab may have changed this coder's work.
addEventListener("storage", () => screen === "end" && go(total));
byId("note").addEventListener("input", () => keep({ note: byId("note").value }));
byId("name").addEventListener("input", describeName);
byId("enter").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!faultInName(typedName())) begin(typedName());
});
addEventListener("beforeunload", (event) => {
  if (unkept.size && Work.all().some((each) => !each.about.isSaved)) event.preventDefault();
});

if (coderOfTab()) begin(coderOfTab());
else showStart();
