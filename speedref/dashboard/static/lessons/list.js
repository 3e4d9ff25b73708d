// The coaching panel's lessons: a small picture of each position, which opens it.
import { clock, h } from "../lib/dom.js";
import { thumbnail } from "./board.js";
import { openLessons, titleOf } from "./lesson.js";

/** Of each kind. The dialog goes through the rest. */
const MOST_SHOWN = 4;

export const drillLink = (name) =>
  h("a.button.primary", { href: `/drill?${new URLSearchParams({ name })}`, "data-needs": "play" }, "Drill missed runs");

/** Takes the coaching's `lessons`. The costliest of each kind come first. */
export function lessonList({ name, whole_deal: wholeDeal, positions }) {
  const worst = (missed, cost) =>
    positions.filter((lesson) => lesson.missed === missed).sort((one, other) => cost(other) - cost(one));
  const runs = worst("run", ({ line, led }) => line.length - led.length);
  const plays = worst("play", (lesson) => lesson.open_s);
  const all = [...runs, ...plays];

  function opener(lesson) {
    const detail = lesson.led.length ? `yours had ${lesson.led.length}` : `open ${lesson.open_s.toFixed(1)} s`;
    const words = [h("b", titleOf(lesson)), h("small.muted", `${clock(lesson.t)} · ${detail}`)];
    return h(
      "button.lesson-opener",
      { onclick: () => openLessons(all, all.indexOf(lesson)) },
      thumbnail(lesson),
      words,
    );
  }

  function group(title, lessons, none, action) {
    if (!lessons.length) return h(".lesson-group", h("h3", title), h("p.muted", none));
    const rest = lessons.slice(MOST_SHOWN);
    const onclick = () => openLessons(all, all.indexOf(rest[0]));
    return h(
      ".lesson-group",
      h("h3", `${title}: ${lessons.length}`),
      h(".lesson-openers", lessons.slice(0, MOST_SHOWN).map(opener)),
      h(".row", action, rest.length > 0 && h("button", { onclick }, `${rest.length} more`)),
    );
  }

  if (!wholeDeal) {
    const why = "This deal was stored without your hand, so runs can be found only among your last five cards.";
    return [group("Runs missed", runs, "None was found.", drillLink(name)), h("p.muted", why)];
  }
  return h(
    ".parts",
    group("Runs missed", runs, "None. You missed no run of three or more.", drillLink(name)),
    group("Plays missed", plays, runs.length ? "No others." : "None. Nothing got past you."),
  );
}
