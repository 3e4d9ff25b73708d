// How a practice deal went, and what to try next. It is the same panel on every page.
import { api } from "./api.js";
import { chip } from "./cards.js";
import { capital, clock, h } from "./dom.js";

export const LEVELS = {
  easy: "Takes its time, and misses things",
  medium: "A steady player",
  hard: "Quick, and keeps its runs together",
  expert: "Plans ahead and counts the cards",
  adaptive: "Keeps pace with you",
};

/** A win can reach a page a moment before it reaches the log. */
const TRIES = 8;
const RETRY_MS = 400;
const MOST_MISSES = 3;

const seconds = (value) => (value === null ? "–" : `${value.toFixed(1)} s`);
const tile = (value, label) => h("div", h(".figure", String(value)), h(".muted", label));
const chips = (names) => names.map((name) => [chip(name), " "]);

const styled = new Promise((done) => {
  document.head.append(h("link", { rel: "stylesheet", href: "/static/lib/coaching.css", onload: done, onerror: done }));
});

/**
 * Resolves to an element, and never fails. Options: `deal` is the number of a deal that has just been won (without it,
 * the match's latest), `onLevel(level)` adds a button for a change of level, and `missed` is the on-screen game's own.
 */
export async function coachingPanel(match, { deal, onLevel, missed } = {}) {
  const panel = (...content) => h("section.panel.coaching", { "aria-label": "Coaching" }, content);
  let coaching;
  try {
    for (let tries = deal ? TRIES : 1; tries; tries--) {
      ({ coaching } = await api(`/matches/${encodeURIComponent(match)}/coaching${deal ? `?deal=${deal}` : ""}`));
      if (coaching || tries === 1) break;
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
  } catch (error) {
    return panel(h("p.muted", `There is no coaching for this deal. ${error.message}`));
  } finally {
    await styled;
  }
  if (!coaching) return panel(h("p.muted", "Coaching comes once a deal has been won."));
  return panel(figures(coaching), h(".parts", reactions(coaching), trend(coaching)), missed && misses(missed), advice(coaching, onLevel));
}

function figures({ reaction_s, reactions_s, longest_run, fouls }) {
  return h(
    ".figures",
    tile(seconds(reaction_s), "average reaction"),
    tile(seconds(reactions_s.length ? Math.min(...reactions_s) : null), "quickest"),
    tile(longest_run, "longest run"),
    tile(fouls, fouls === 1 ? "foul" : "fouls"),
  );
}

/** `bars` are { value, kind, label }. `line` is a value to rule across them. */
function chart(label, bars, line = null) {
  const top = Math.max(...bars.map(({ value }) => value ?? 0), line ?? 0, 0.1);
  const share = (value) => ({ "--share": (value ?? 0) / top });
  return h(
    ".bars",
    { role: "img", "aria-label": `${label}: ${bars.map(({ value }) => seconds(value)).join(", ")}` },
    bars.map(({ value, kind, label }) => h("span.column", { class: kind, style: share(value), title: seconds(value) }, label && h("small", label))),
    line !== null && h("span.line", { style: share(line) }),
  );
}

function reactions({ reactions_s, computer_reaction_s: rival }) {
  const bars = reactions_s.map((value) => ({ value, kind: rival !== null && value < rival ? "good" : "" }));
  return h(
    "div",
    h("h3", "Your reactions, card by card"),
    bars.length > 0 && chart("Reaction times", bars, rival),
    h("p.muted", bars.length ? `Lower is quicker.${rival === null ? "" : ` The line is the computer's average, ${seconds(rival)}.`}` : "None were timed in this deal."),
  );
}

function trend({ trend: deals, level }) {
  const timed = deals.map((deal) => deal.reaction_s).filter((value) => value !== null);
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const half = Math.floor(timed.length / 2);
  const gain = half ? mean(timed.slice(0, half)) - mean(timed.slice(half)) : 0;
  const pace = Math.abs(gain) < 0.1 ? "" : ` Lately you are ${seconds(Math.abs(gain))} ${gain > 0 ? "quicker" : "slower"}.`;
  const record = `Won ${deals.filter((deal) => deal.won).length} of the last ${deals.length}.${pace}`;
  const bars = deals.map(({ reaction_s, won }) => ({ value: reaction_s, kind: won ? "good" : "", label: won ? "W" : "L" }));
  return h(
    "div",
    h("h3", `Your trend at ${capital(level)}`),
    chart("Average reaction in each deal", bars),
    h("p.muted", deals.length > 1 ? record : "Play again to see how your average reaction changes."),
  );
}

function misses({ missed_plays: plays, missed_runs: runs }) {
  const list = (title, all, worth, line, none) => {
    const worst = [...all].sort((a, b) => worth(b) - worth(a)).slice(0, MOST_MISSES).sort((a, b) => a.t - b.t);
    const items = worst.map((miss) => h("li", h("time.muted", clock(miss.t)), h("span", line(miss))));
    return h("div", h("h3", all.length ? `${title}: ${all.length}` : title), all.length ? h("ul", items) : h("p.muted", none));
  };
  const play = ({ card, on, open_s }) => [chip(card), " fitted on ", chip(on), ` for ${seconds(open_s)}`];
  const run = ({ run, tops, played }) => [chips(run), "would have gone on ", chips(tops), "but you led ", chip(played)];
  return h(
    ".parts",
    list("Plays missed", plays, (miss) => miss.open_s, play, "None. Nothing got past you."),
    list("Runs missed", runs, (miss) => miss.run.length - miss.reached, run, "None. You broke up no run of three or more."),
  );
}

function advice({ level, suggested_level: next, suggestion }, onLevel) {
  const change = onLevel && next !== level && h("button", { onclick: () => onLevel(next) }, `Play ${capital(next)}`);
  return h(".notice.row.spread", h("p", suggestion), change);
}
