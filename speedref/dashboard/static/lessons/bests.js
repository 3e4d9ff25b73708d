// A player's personal bests, against the computer and in drills.
import { capital, clock, h } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { drillLink } from "./list.js";

export const DRILL_LENGTH = 5;

const seconds = (value) => `${value.toFixed(2)} s`;

/** `sign` is 1 where more is better, and -1 where less is. */
const DRILL_FIGURES = [
  { key: "found", label: "runs found", sign: 1, shown: (found) => `${found} of ${DRILL_LENGTH}` },
  { key: "cards_a_minute", label: "cards a minute", sign: 1, shown: (pace) => pace.toFixed(1) },
  { key: "quickest_s", label: "quickest run", sign: -1, shown: seconds },
  { key: "streak", label: "found in a row", sign: 1, shown: String },
];

/** A figure that has yet to be set is left out. */
const tiles = (figures) =>
  h(
    ".bests",
    figures
      .filter(([value]) => value)
      .map(([value, label, badge]) => h("div", h(".figure", value), h("small.muted", label), badge)),
  );

/** The figures on a drill's score or bests. `badge(figure)` may give something to put under each. */
export function drillFigures(figures, badge = () => null) {
  const isSet = ({ key }) => figures[key] || key === "found";
  return tiles(DRILL_FIGURES.filter(isSet).map((one) => [one.shown(figures[one.key]), one.label, badge(one)]));
}

/** Whether a drill has bettered that figure of the earlier bests. */
export const isNewBest = ({ key, sign }, { bests, earlier_bests: earlier }) =>
  Boolean(earlier && bests[key]) && (!earlier[key] || sign * (bests[key] - earlier[key]) > 0);

/** As [figure, label], for those that have been set. */
export function dealFigures({ cards_a_minute: pace, reaction_s: reaction, longest_run: run }) {
  return [
    [pace?.toFixed(1), "cards a minute"],
    [reaction && seconds(reaction), "best reaction"],
    [run && String(run), "longest run"],
  ].filter(([figure]) => figure);
}

function levels(rows) {
  const row = ({ kind, level, deals, won, quickest_win_s: win }) =>
    h(
      "tr",
      h("th", { scope: "row" }, capital(level), kind === "projected" && ", projected"),
      h("td", `${won} of ${deals}`),
      h("td", win === null ? h("span.muted", "Not yet") : clock(win)),
    );
  const headings = ["Level", "Won", "Quickest win"].map((heading) => h("th", { scope: "col" }, heading));
  return h("table", h("thead", h("tr", headings)), h("tbody", rows.map(row)));
}

/** The part of a player's page that is about practice. */
export function practiceSection(name, { overall, levels: rows, drills }) {
  const play = h("a.button", { href: `/play?${new URLSearchParams({ name })}`, "data-needs": "play" }, "Play a deal");
  const about = drills
    ? `From ${counted(drills.drills, "drill")}.`
    : `A drill is ${DRILL_LENGTH} of the runs that were missed on screen, against the clock. None has been played yet.`;
  return [
    h("h2", "Personal bests in practice"),
    h(
      ".grid.measures",
      h("section.panel.stack", h("h3", "Against the computer"), tiles(dealFigures(overall)), levels(rows)),
      h(
        "section.panel.stack",
        h("h3", "Drills"),
        drills && drillFigures(drills),
        h("p.muted", about),
        h(".row", drillLink(name), play),
      ),
    ),
  ];
}
