// The keyboard. A letter is a command, unless it proves to be the start of a word.
// N is not the key for no answer, since "no" may be one of the options.
const KEYS = { y: "yes", n: "no", x: "none", c: "note", h: "help", s: "save", arrowright: "forward" };
for (let digit = 0; digit < 10; digit++) KEYS[digit] = `key-${digit}`;
// Keys that follow each other within so many milliseconds are one word.
const WORD_GAP = 400;
// The last command key, with all that it takes to undo it.
let lastKey = null;

function keyName(event) {
  // Where a keyboard has no Latin letters, or needs Shift for digits, the key's place counts.
  const byPlace = event.code.startsWith("Digit") || /^[^\x00-\x7f]$/.test(event.key);
  return (byPlace ? event.code.replace(/^(Key|Digit)/, "") : event.key).toLowerCase();
}

// Someone who types a note without pressing C gets the note, and answers nothing.
function startNote(began) {
  if (began) {
    clearTimeout(began.timer);
    const { id } = itemAt(began.place);
    if (work.get(id).changed !== began.mark.changed) {
      work.change(id, { present: began.mark.present, choice: began.mark.choice });
    }
    go(began.place);
  }
  const note = byId("note");
  note.value += `${note.value ? " " : ""}${began?.typed ?? ""}`;
  note.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const leaving = ["Enter", "Escape"].includes(event.key);
  if (event.target === byId("note") && leaving) {
    event.preventDefault();
    (byId("typing").hidden ? searchedPane : byId("typed")).focus();
  }
  if (event.target === byId("start") && leaving) byId("enter").requestSubmit();
  // In the field for a number, letters are still commands. So are arrows, until something is typed.
  const untouched = () => byId("typed").value === (markAt(place).choice ?? "");
  const isCommand = event.target === byId("typed") && (/^\p{L}$/u.test(event.key) || (event.key.startsWith("Arrow") && untouched()));
  if ((event.target instanceof HTMLInputElement && !isCommand) || event.key === "Shift") return;
  const key = keyName(event);
  // A key that is held down must not answer for items that nobody has read.
  if (event.repeat && key in KEYS && !key.startsWith("arrow")) return event.preventDefault();
  const began = event.timeStamp - lastKey?.time < WORD_GAP ? lastKey : null;
  const deciding = screen === "coding" && place >= 0;
  const isCharacter = /^\S$/u.test(event.key);
  lastKey = null;
  if (isCharacter && (began?.timer || (!(key in KEYS) && (began || deciding)))) return startNote(began);
  const going = ["arrowleft", "backspace"].includes(key);
  const control = byId(going ? (screen === "end" ? "review" : "back") : KEYS[key]);
  if (deciding && isCharacter && key !== "c") {
    lastKey = { typed: event.key, time: event.timeStamp, place, mark: markAt(place) };
  }
  if (!control?.offsetParent || control.firstElementChild?.hidden) return;
  event.preventDefault();
  // A save cannot be undone, so these two wait to see whether a word follows.
  if (deciding && ["s", "h"].includes(key)) lastKey.timer = setTimeout(() => control.click(), WORD_GAP);
  else control.click();
});
