// What lies over the table when no deal is running: the choice of level, the pause, the result and the rules.
import { LEVELS, coachingPanel } from "../lessons/coaching.js";
import { capital, clock, dialog, h, query } from "../lib/dom.js";
import { tick } from "../lib/house-rules.js";
import { face } from "./faces.js";
import { choices } from "../lib/memory.js";

const LONGEST_NAME = 40;

const key = (name) => h("kbd", name);
const main = (label, onclick) => h("button.primary.big", { onclick, "data-first": true }, label);

export function howToPlay() {
  dialog(
    "How to play",
    h(".example", { "aria-hidden": true }, face("6C"), "or", face("8H"), "on", face("7S")),
    h("p", "Be the first to get rid of all 20 cards. There are no turns: play whenever you can."),
    h(
      "ul.rules",
      h("li", "A card goes on either pile if it is ", h("b", "one higher or one lower"), ". Suits do not matter, and the ace is next to both the king and the 2."),
      h("li", "Your hand refills itself. When nobody can play, two spare cards are turned up."),
      h("li", "A wrong card comes back, and costs you half a second."),
      h("li", h("b", "Tap"), " a card to play it, or ", h("b", "drag"), " it to a pile. One that fits both goes to the marked pile: tap a pile to mark it."),
      h("li", key("1"), " to ", key("5"), " play a card, ", key("←"), " ", key("→"), " mark a pile, ", key("P"), " pauses and ", key("M"), " mutes."),
    ),
  );
}

/** `back` is given while there is a paused deal to return to. */
export function lobby({ deal, back }) {
  const chosen = [query.get("level"), choices.get("level"), "easy"].find((level) => Object.hasOwn(LEVELS, level));
  const option = ([level, words], n) =>
    h(
      "label.level",
      h("input.unseen", { type: "radio", name: "level", value: level, checked: level === chosen }),
      h("b", capital(level)),
      h("span.bolts", { "aria-hidden": true }, level === "adaptive" ? "≈" : "◆".repeat(n + 1)),
      h("span.words", words),
    );
  const onsubmit = (event) => {
    event.preventDefault();
    const { level, name, hints } = Object.fromEntries(new FormData(event.target));
    choices.set("hints", hints ?? "");
    query.delete("level");
    query.delete("name");
    history.replaceState(null, "", location.pathname);
    deal(level, name);
  };
  const drill = ({ target }) => location.assign(`/drill?${new URLSearchParams({ name: new FormData(target.form).get("name") })}`);
  const name = { name: "name", value: query.get("name") ?? choices.get("name"), maxlength: LONGEST_NAME, autocomplete: "nickname" };
  return h(
    "form.lobby",
    { onsubmit },
    h(".fan", { "aria-hidden": true }, ["10S", "JH", "QC", "KD", "AS"].map(face)),
    h("h1", "Speed"),
    h("p", "No turns. One higher or one lower. First one out wins."),
    h("fieldset.levels", h("legend.unseen", "The computer's level"), Object.entries(LEVELS).map(option)),
    h(".hints", tick("hints", "I am learning: show which cards fit", Boolean(choices.get("hints")))),
    h(".row", h("input", { ...name, placeholder: "Your name (optional)", "aria-label": "Your name, for your history" }), main("Deal")),
    h("button.quiet", { type: "button", onclick: drill }, "Drill missed runs"),
    back && h("button.quiet", { type: "button", onclick: back }, "Back to the paused deal"),
  );
}

export const paused = ({ resume, leave }) =>
  h(".notice-cover", h("h1", "Paused"), main("Carry on", resume), h("button.quiet", { onclick: leave }, "Start another game"));

export const offline = () =>
  h(".notice-cover", h("h1", "Reconnecting…"), h("p", "The game is paused until the referee can be reached."));

export function result({ result: { winner }, left, level, name, match, now }, { deal, leave }) {
  const cards = left.you + left.computer;
  const margin = `${cards} ${cards === 1 ? "card" : "cards"}`;
  const won = winner === "you";
  const coaching = h("div");
  coachingPanel(match, { deal: 1, onLevel: (next) => deal(next, name) }).then((panel) => coaching.replaceWith(panel));
  return h(
    ".result",
    { "data-winner": winner },
    h("h1", won ? "Speed! You win" : `${capital(level)} wins`),
    h("p", won ? `By ${margin}, in ${clock(now)}.` : `${cards <= 3 ? "So close! " : ""}You had ${margin} left.`),
    h(".row", main("Deal again", () => deal(level, name)), h("button", { onclick: leave }, "Change level")),
    coaching,
  );
}
