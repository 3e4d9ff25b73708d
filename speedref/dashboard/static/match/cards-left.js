// A deal's chart of cards left against time.
import { stepChart } from "../lib/charts.js";
import { clock, h } from "../lib/dom.js";

const MARKED = { illegal: "a foul", "too-late": "lost a race" };

/** Returns the panel as `element`, and `pointAt(seconds)`. A tap calls `picked` with the nearest call's index. */
export function cardsLeftPanel({ calls, dealt }, names, picked) {
  const seats = Object.keys(dealt);
  const since = ({ t }) => Math.max(t - calls[0].t, 0);
  const pointsOf = (seat) => [[0, dealt[seat]], ...calls.map((call) => [since(call), call.cards_left[seat]])];
  const markOf = (call) => ({
    t: since(call),
    count: call.cards_left[call.seat],
    kind: call.ruling,
    title: `${names[call.seat]}: ${MARKED[call.ruling]}`,
  });

  function onpick(seconds) {
    const gaps = calls.map((call) => Math.abs(since(call) - seconds));
    picked(gaps.lastIndexOf(Math.min(...gaps)));
  }

  const ends = seats.map((seat) => `${names[seat]} from ${dealt[seat]} to ${calls.at(-1).cards_left[seat]}`);
  const chart = stepChart({
    label: `Cards left against time: ${ends.join(", ")}`,
    series: seats.map((seat) => ({ seat, points: pointsOf(seat) })),
    marks: calls.filter(({ seat, ruling }) => seat && MARKED[ruling]).map(markOf),
    seconds: Math.max(since(calls.at(-1)), 1),
    timeLabel: clock,
    onpick,
  });
  const lines = seats.map((seat) => h("span.who", { "data-seat": seat }, names[seat]));
  const key = h(".row.key", lines, h("span.foul", "foul"), h("span.race", "race lost"));
  const element = h("section.panel.left", h(".row.spread", h("h2", "Cards left"), key), chart);
  return { element, pointAt: chart.pointAt };
}
