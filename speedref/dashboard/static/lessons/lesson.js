// One lesson at a time, in a dialog: try the position, watch the better line, and compare it with the one that was led.
import { chip } from "../lib/cards.js";
import { clock, dialog, fill, h } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { keyAction } from "../play/controls.js";
import { Attempt } from "./attempt.js";

export const titleOf = ({ missed, line }) => (missed === "run" ? `A run of ${line.length}` : "One card");

function question({ missed, line, led, open_s }) {
  if (missed === "play") return `A card fitted for ${open_s.toFixed(1)} s, until the computer took the pile. Play it.`;
  if (!led.length)
    return `The computer took the pile after ${open_s.toFixed(1)} s. Can you find the run of ${line.length}?`;
  return [
    "You led ",
    chip(led[0].card),
    `, for ${counted(led.length, "card")}. Can you find the run of ${line.length}?`,
  ];
}

/** What a line comes to, once its last card is down. */
function moral({ missed, line, led }, shown) {
  const [lead] = shown;
  if (missed === "play") return [chip(lead.card), " was there to be played."];
  if (!led.length) return ["Lead ", chip(lead.card), `: ${line.length} in a row.`];
  if (shown === led) return ["Leading ", chip(lead.card), `, the hand stops at ${counted(led.length, "card")}.`];
  const where = lead.card === led[0].card ? " on the other pile" : "";
  return ["Lead ", chip(lead.card), `${where}: ${line.length} in a row, where yours had ${led.length}.`];
}

/** Opens the lessons, at the one with that index. */
export function openLessons(lessons, index) {
  let lesson;
  /** The line that the arrows step through. */
  let line;
  const attempt = new Attempt({ end });
  const button = (label, onclick, more = {}) => h("button", { onclick, ...more }, label);
  const better = button("", () => watch(lesson.line), { class: "primary" });
  const own = button("Show my lead", () => watch(lesson.led));
  const place = h("span.muted");
  const turn = (label, by) => button(label, () => open(index + by), { class: "quiet" });

  function end(found) {
    const cards = attempt.moves.length;
    if (found) attempt.say(cards > 1 ? `✓ That is it: ${cards} in a row.` : "✓ That is it.", "good");
    else attempt.say(`That stops at ${cards}, and ${lesson.line.length} can go. Try again.`, "bad");
  }

  function sumUp(count) {
    if (count === line.length) attempt.say(moral(lesson, line), line === lesson.line ? "good" : "bad");
  }

  function watch(chosen) {
    line = chosen;
    attempt.say(line === lesson.line ? "Watch." : "This is what your lead allowed.");
    attempt.playLine(line, sumUp);
  }

  function again() {
    line = lesson.line;
    attempt.again(question(lesson));
  }

  /** From the player's own cards, it starts the line afresh. */
  function step(by) {
    const onTheLine = attempt.moves.every(({ card, pile }, n) => card === line[n]?.card && pile === line[n].pile);
    const count = Math.min((onTheLine ? attempt.moves.length : 0) + by, line.length);
    if (count <= 0) return again();
    attempt.showLine(line, count);
    sumUp(count);
  }

  function open(next) {
    index = (next + lessons.length) % lessons.length;
    lesson = lessons[index];
    line = lesson.line;
    fill(box.querySelector("h2"), `${titleOf(lesson)}, at ${clock(lesson.t)}`);
    fill(better, lesson.missed === "run" ? "Show the run" : "Show the card");
    fill(place, `${index + 1} of ${lessons.length}`);
    own.hidden = !lesson.led.length;
    attempt.begin(lesson, question(lesson));
  }

  const box = dialog(
    "Lesson",
    h(".felt.position-felt", attempt.board.element, attempt.caption),
    h(
      ".lesson-buttons",
      button("‹", () => step(-1), { "aria-label": "Back a card" }),
      better,
      button("›", () => step(1), { "aria-label": "Next card" }),
    ),
    h(".lesson-buttons.even", button("Try again", again), own),
    lessons.length > 1 && h(".row.spread", turn("Previous", -1), place, turn("Next lesson", 1)),
  );
  box.classList.add("lesson");
  box.addEventListener("close", () => attempt.stop());
  box.addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && keyAction(attempt, event);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  open(index);
  better.focus();
}
