
VIEWS.answers = ({ turnParts }) => (unit) => {
  const cell = (...parts) => element("td", { dir: "auto" }, ...parts);
  const invalid = (turn) => turn.problem && element("p", { className: "flag" }, `Invalid: ${turn.problem}`);
  const read = (turn) => cell(turn.answer ?? "", invalid(turn) ?? "");
  const reply = (turn) => cell(...turnParts(turn, { read: false }));
  const asked = (turn) => cell(prose(turn.said ?? "The item"));
  if (!unit.versions) {
    return [tableOf(["Asked", "Reply", "Read as"], unit.turns.map((turn) => [asked(turn), reply(turn), read(turn)]))];
  }
  const goesOn = unit.turns.some((turn) => turn.said);
  const row = (turn, at, turns) => [
    cell(turn.thread === turns[at - 1]?.thread ? "" : `${turn.times}`),
    ...(goesOn ? [asked(turn)] : []),
    reply(turn),
    read(turn),
  ];
  const titles = ["Times", ...(goesOn ? ["Asked"] : []), "Reply", "Read as"];
  const column = ({ name, wording, text, more }) =>
    element(
      "article",
      {},
      name && element("h4", {}, `Version: ${name}`),
      prose(text),
      tableOf(titles, unit.turns.filter((turn) => turn.wording === wording).map(row)),
      note(more && `${more} more are in tables/answers.csv.`),
    );
  return [element("div", { className: goesOn ? "" : "columns" }, ...unit.versions.map(column))];
};
