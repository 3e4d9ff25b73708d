// How a practice deal went, and what to try next. It is the same panel on every page.
import { lessonList } from "./list.js";
import { api } from "../lib/api.js";
import { capital, h } from "../lib/dom.js";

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

const seconds = (value) => (value === null ? "–" : `${value.toFixed(1)} s`);
const tile = (value, label) => h("div", h(".figure", String(value)), h(".muted", label));

const styled = new Promise((done) => {
  document.head.append(h("link", { rel: "stylesheet", href: "/static/lessons/coaching.css", onload: done, onerror: done }));
});

/**
 * Resolves to an element, and never fails. Options: `deal` is the number of a deal that has just been won (without it,
 * the match's latest), and `onLevel(level)` adds a button for a change of level.
 */
export async function coachingPanel(match, { deal, onLevel } = {}) {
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
  return panel(figures(coaching), coaching.lessons && lessonList(coaching.lessons), h(".parts", reactions(coaching), trend(coaching)), advice(coaching, onLevel));
}

function figures({ reaction_s, reactions_s, longest_run, races_won, races_lost, fouls }) {
  return h(
    ".figures",
    tile(seconds(reaction_s), "average reaction"),
    tile(seconds(reactions_s.length ? Math.min(...reactions_s) : null), "quickest"),
    tile(longest_run, "longest run"),
    races_won + races_lost > 0 && tile(`${races_won} of ${races_won + races_lost}`, "races won"),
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

function advice({ level, suggested_level: next, suggestion }, onLevel) {
  const change = onLevel && next !== level && h("button", { onclick: () => onLevel(next) }, `Play ${capital(next)}`);
  return h(".notice.row.spread", h("p", suggestion), change);
}
