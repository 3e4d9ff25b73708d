// A few of the player's own missed runs, against the clock.
import { Attempt } from "../lessons/attempt.js";
import { DRILL_LENGTH, drillFigures, isNewBest } from "../lessons/bests.js";
import { api } from "../lib/api.js";
import { fill, h, query } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { choices } from "../lib/memory.js";
import { onGameKey } from "../lib/presses.js";
import { keyAction } from "../play/controls.js";
import { celebrate } from "../play/motion.js";
import { sound } from "../play/sounds.js";

export const needs = "play";

/** Time to see the last card land, and for a tap that was meant for it not to play the next position. */
const PAUSE_MS = 900;
/** What a card that does not fit costs, as in a game. */
const MISFIT_S = 0.5;
/** The least and the most that the server takes for one position. */
const QUICKEST_S = 0.05;
const SLOWEST_S = 3600;
const TICK_MS = 100;

const primary = (label, onclick) => h("button.primary", { onclick, "data-first": true }, label);

export async function render(main) {
  const nameQuery = new URLSearchParams({ name: query.get("name") ?? choices.get("name") });
  const stage = h("section.felt.drill");
  const attempt = new Attempt({ end, misfit });
  const timer = h("span.timer", { role: "timer" });
  const actions = h(".row");
  const playLink = (label, look = "") => h(`a.button${look}`, { href: `/play?${nameQuery}` }, label);
  let drill;
  /** How each position has gone so far. */
  let played;
  /** When the position was shown, less any penalties. */
  let began;

  const seconds = () => Math.min(Math.max((performance.now() - began) / 1000, QUICKEST_S), SLOWEST_S);

  function show(...content) {
    fill(stage, content);
    stage.querySelector("[data-first]")?.focus();
  }

  function marks() {
    function mark(_, n) {
      if (!played[n]) return h("li", { "aria-current": n === played.length ? "step" : null }, String(n + 1));
      const [look, sign, words] = played[n].found ? ["found", "✓", "found"] : ["failed", "✕", "missed"];
      return h("li", { class: look }, h("span", { role: "img", "aria-label": words }, sign));
    }
    return h("ol.marks", { "aria-label": "The positions" }, drill.positions.map(mark));
  }

  function welcome() {
    const title = h("h1", drill.name ? ["Drill for ", h("span.who", drill.name)] : "Drill");
    if (!drill.positions.length) {
      const why = "There is nothing to drill. When you miss a run in an on-screen deal, it comes back here.";
      return show(title, h("p", why), h(".row", playLink("Play a deal", ".primary")));
    }
    show(
      title,
      h("p", `${DRILL_LENGTH} positions, from ${counted(drill.runs, "run")} that you missed lately.`),
      h("p.muted", "Play the longest run in each, as fast as you can. Tap or drag a card, or press 1 to 5."),
      drill.bests && [h("h2", "Your bests"), drillFigures(drill.bests)],
      h(".row", primary("Start", start)),
    );
  }

  function start() {
    played = [];
    next();
  }

  function next() {
    const position = drill.positions[played.length];
    if (!position) return save();
    const giveUp = h("button", { onclick: () => attempt.running && end(false, "") }, "Show me");
    const felt = h(".position-felt", { tabindex: -1, "data-first": true }, attempt.board.element, attempt.caption);
    show(h("h1.unseen", "Drill"), h(".row.spread", marks(), timer), felt, fill(actions, giveUp));
    attempt.begin(position, `Find the run of ${position.line.length}.`);
    began = performance.now();
    tick();
  }

  function tick() {
    if (attempt.running) timer.textContent = `${seconds().toFixed(1)} s`;
  }

  function misfit() {
    began -= MISFIT_S * 1000;
  }

  function end(found, why = `That stops at ${attempt.moves.length}. `) {
    const { match, lesson, line } = drill.positions[played.length];
    const taken = Number(seconds().toFixed(2));
    attempt.stop();
    played.push({ match, lesson, found, seconds: taken });
    stage.querySelector(".marks").replaceWith(marks());
    timer.textContent = `${taken.toFixed(1)} s`;
    if (found) {
      attempt.say(`✓ ${line.length} in a row.`, "good");
      setTimeout(next, PAUSE_MS);
      return;
    }
    sound("late");
    attempt.say(`${why}Watch the run.`, "bad");
    const lineStarts = setTimeout(() => attempt.playLine(line, () => {}), PAUSE_MS);
    const goOn = () => {
      clearTimeout(lineStarts);
      attempt.stop();
      next();
    };
    fill(actions, primary(played.length < DRILL_LENGTH ? "Next" : "Finish", goOn)).firstChild.focus();
  }

  /** Runs a step that needs the server. If it fails, the page says why, and offers it again. */
  async function untilDone(title, step) {
    show(h("h1", "Drill"), marks());
    try {
      await step();
    } catch (error) {
      const retry = primary("Try again", () => untilDone(title, step));
      const afresh = h("a.button", { href: `/drill?${nameQuery}` }, "Start another");
      show(h("h1", title), h("p", { role: "alert" }, error.message), h(".row", retry, afresh));
    }
  }

  const save = () =>
    untilDone("This drill is not saved yet", async () => {
      sumUp(await api("/drills", "POST", { id: drill.id, positions: played }));
    });

  const another = () =>
    untilDone("There is no new drill yet", async () => {
      drill = await api(`/drills/next?${nameQuery}`);
      if (drill.positions.length) start();
      else welcome();
    });

  function sumUp(result) {
    let isRecord = false;
    function badge(figure) {
      const isNew = isNewBest(figure, result);
      isRecord ||= isNew;
      return isNew && h("span.badge", "New best");
    }
    const bests = drillFigures(result.bests, badge);
    show(
      h("h1", isRecord ? "A personal best!" : "Drill done"),
      marks(),
      drillFigures(result.score),
      h(".row", primary("Drill again", another), playLink("Play a deal")),
      h("h2", "Your bests"),
      bests,
    );
    if (!isRecord) return;
    sound("win");
    celebrate(stage, [...new Set(drill.positions.flatMap(({ hand }) => hand))]);
  }

  drill = await api(`/drills/next?${nameQuery}`);
  onGameKey((event) => keyAction(attempt, event));
  setInterval(tick, TICK_MS);
  main.append(stage);
  welcome();
}
