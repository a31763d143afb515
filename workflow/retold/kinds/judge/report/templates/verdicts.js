
VIEWS.verdicts = ({ turnParts }) => (question) => {
  function cell(verdict) {
    if (!verdict) return element("td", {}, "–");
    const chance = verdict.p_first === undefined ? "" : `\nP(first) = ${verdict.p_first}`;
    const text = element("span", { className: "reply", dir: "auto" }, verdict.text ?? "", chance);
    return element(
      "td",
      { className: verdict.differs ? "flipped" : "" },
      element("strong", {}, verdict.outcome),
      verdict.differs ? ` (${verdict.differs})` : "",
      ...turnParts(verdict, { text, read: false }),
    );
  }
  const [orders, labels] = ["order", "label"].map((field) => distinct(question.turns.map((it) => it[field])));
  const row = (label) => [
    element("th", { scope: "row" }, label),
    ...orders.map((order) => cell(question.turns.find((it) => it.label === label && it.order === order))),
  ];
  const answer = ([title, words]) => element("article", {}, element("h4", {}, title), prose(words || "The text was not recorded."));
  return [
    element("h4", {}, `Question ${question.name}${question.category ? ` (${question.category})` : ""}`),
    prose(question.text),
    element("div", { className: "scroll", tabIndex: 0 }, tableOf(["Prompt", ...orders], labels.map(row))),
    element("div", { className: "columns" }, ...question.answers.map(answer)),
  ];
};
