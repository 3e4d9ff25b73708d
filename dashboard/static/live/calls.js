// The play-by-play, and the sheet that corrects a call.
import { attempt } from "../lib/api.js";
import { RANKS, RULINGS, SUITS, badge, card, chip } from "../lib/cards.js";
import { clock, dialog, h, toast } from "../lib/dom.js";
import { nameOf } from "./seats.js";

export const undo = async () => (await attempt("/table/undo", "POST")) && toast("Undone");

export async function amend(path, body) {
  document.querySelector("dialog")?.close();
  if (await attempt(path, "POST", body)) toast("Corrected", ["Undo", undo]);
}

const who = (board, seat) => h("span.who", { "data-seat": seat }, nameOf(board, seat));
const isRace = (call) => call.ruling === "too-late" || call.reason === "dead-heat";
const hasReplay = (call) => call.event === "win" || (call.ruling && call.ruling !== "legal");

function words(board, { call, text }) {
  if (call.event === "play") return [h("span", who(board, call.seat), " ", chip(call.card), h("span.muted", " on "), chip(call.on)), badge(call.ruling)];
  if (call.event === "flip") return h("span.muted", "Flip ", chip(call.card));
  if (call.event === "takeback") return h("span.muted", "Taken back ", chip(call.card));
  if (call.event === "win") return h("b", call.seat ? [who(board, call.seat), " wins the deal"] : "Who won?");
  if (call.event === "match") return h("b", who(board, call.seat), " wins the match");
  if (call.event === "slap") return h("span", who(board, call.seat), " slaps with cards left");
  return h("span.muted", text);
}

/** Keeps the rows that have not changed, so that a tap or the focus is not lost when a new call arrives. */
export function showCalls(list, board) {
  const rows = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const wanted = board.lines.toReversed().map((line) => {
    const key = [board.match, line.call.id, nameOf(board, line.call.seat)].join();
    return rows.get(key) ?? row(board, line, key);
  });
  for (const old of rows.values()) if (!wanted.includes(old)) old.remove();
  wanted.forEach((one, place) => list.children[place] === one || list.insertBefore(one, list.children[place] ?? null));
}

function row(board, line, key) {
  const { call } = line;
  const content = [h("time.muted", clock(call.t - board.lines[0].call.t)), words(board, line)];
  const open = call.input !== null || call.event === "win";
  return h("li", { "data-key": key, "data-event": call.event }, open ? h("button.line", { onclick: () => sheet(board, line) }, content) : h(".line", content));
}

export const winners = (board, current) =>
  board.seats.map(({ seat }) => choice(nameOf(board, seat), seat === current, () => amend("/table/winner", { seat })));

const choice = (label, chosen, onclick, more) => h("button", { "aria-pressed": chosen, onclick, ...more }, label);
const group = (title, kind, buttons) => h(".stack.choices", { role: "group", "aria-label": title }, h("h3", title), h(".row", { class: kind }, buttons));

function sheet(board, { call, text }) {
  const correct = (change) => () => amend("/table/corrections", { input: call.input, ...change });
  const [rank, suit] = call.card ? [call.card.slice(0, -1), call.card.at(-1)] : [null, "S"];
  const onPile = call.event === "play" || call.event === "flip";
  const replay = hasReplay(call) && h("a.button.primary", { href: `/replay?match=${board.match}&call=${call.id}` }, isRace(call) ? "Photo finish" : "Replay");
  dialog(
    "Correct this call",
    h(".called", onPile && card(call.card), h(".stack", h("p", text), replay && h(".row", replay))),
    call.event === "win" && group("Who won?", "", winners(board, call.seat)),
    onPile && [
      group("Ruling", "", ["legal", "illegal", "too-late"].map((ruling) => choice(RULINGS[ruling].word, ruling === call.ruling, correct({ ruling })))),
      group("Whose card", "", [
        board.seats.map(({ seat }) => choice(nameOf(board, seat), seat === call.seat, correct({ seat }))),
        choice("A flip", call.event === "flip", correct({ flip: true })),
      ]),
      group("Card", "ranks", RANKS.map((one) => choice(one, one === rank, correct({ card: one + suit })))),
      rank && h(".row.suits", Object.keys(SUITS).map((one) => choice(chip(rank + one), one === suit, correct({ card: rank + one })))),
    ],
    call.input !== null && h(".row", isRace(call) && h("button", { onclick: correct({ first: true }) }, "This card was first"), h("button", { onclick: correct({ withdraw: true }) }, "It did not happen")),
  );
}
