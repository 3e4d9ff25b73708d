// The calls that the players changed at the table. The camera's own second thoughts are left out.
import { worded } from "../lib/calls.js";
import { clock, h } from "../lib/dom.js";

/** These only follow from what the players said. */
const FOLLOW_ON = ["question", "stall", "match"];

export function correctionsPanel(deal, names) {
  const changes = deal.corrections.filter(({ by_players, was }) => by_players && !FOLLOW_ON.includes(was.event));
  const line = ({ was, now }) => {
    const words = h("div", h("del", worded(was, names)), h("div", worded(now, names)));
    return h("li", h("time.muted", clock(was.t - deal.calls[0].t)), words);
  };
  const title = `Corrected at the table in deal ${deal.number}`;
  const list = h("ul.corrections", { tabindex: 0, "aria-label": title }, changes.map(line));
  return changes.length > 0 && h("section.panel.stack", h("h2", title), list);
}
