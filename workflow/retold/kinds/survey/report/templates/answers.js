
VIEWS.answers = ({ turnParts }) => (item) => {
  const cell = (...parts) => element("td", { dir: "auto" }, ...parts);
  const row = (turn) => [
    cell(`${turn.times}`),
    cell(turn.problem ? `Invalid: ${turn.problem}` : turn.answer),
    cell(...turnParts(turn, { read: false })),
  ];
  const column = ({ name, text, more }) =>
    element(
      "article",
      {},
      element("h4", {}, `Version: ${name}`),
      prose(text),
      tableOf(["Times", "Read as", "Reply"], item.turns.filter((turn) => turn.version === name).map(row)),
      note(more && `${more} more are in tables/answers.csv.`),
    );
  return [element("div", { className: "columns" }, ...item.versions.map(column))];
};
