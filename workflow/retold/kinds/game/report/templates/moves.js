
VIEWS.moves = ({ turnParts, redraw }) => {
  let chosen = null;
  let agents = [];
  const menu = addMenu(byId("moves-controls"), "moves-agent", "Agent", (index) => {
    chosen = agents[index];
    redraw();
  });
  byId("moves-controls").lastChild.previousSibling.before(menu.parentNode);
  const cell = (...parts) => element("td", { dir: "auto" }, ...parts);
  const row = (turn) => [
    cell(`${turn.round}`),
    cell(turn.problem ? element("span", { className: "flag" }, `Invalid: ${turn.problem}`) : turn.action,
      turn.answer === turn.action ? "" : ` (shown as ${turn.answer})`),
    cell(turn.other_action ?? "–", turn.speaker.startsWith("agent") ? ` (agent ${turn.other_agent})` : ""),
    cell(`${turn.payoff ?? "–"}`),
    cell(...turnParts(turn, { read: false })),
  ];
  return (game) => {
    agents = distinct(game.turns.map((turn) => turn.speaker));
    if (agents[0].startsWith("agent")) agents.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    if (!agents.includes(chosen)) chosen = agents[0];
    offer(menu, agents, agents.indexOf(chosen));
    const own = game.turns.filter((turn) => turn.speaker === chosen);
    return [element("div", { className: "scroll" }, tableOf(["Round", "It chose", "The other chose", "Points", "Its reply"], own.map(row)))];
  };
};
