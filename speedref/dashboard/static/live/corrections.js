// The dialog that corrects a call.
import { api, attempt } from "../lib/api.js";
import { isRace, namesOf, seatName, worded } from "../lib/calls.js";
import { RULINGS } from "../lib/cards.js";
import { cardChoices, choice, group, seatChoices } from "../lib/choices.js";
import { ask, dialog, field, h, toast } from "../lib/dom.js";
import { number } from "../lib/house-rules.js";
import { may } from "../lib/role.js";
import { still } from "../review/still.js";

export const undo = async () => (await attempt("/table/undo", "POST")) && toast("Undone");

export async function amend(path, body, said = "Corrected") {
  document.querySelector("dialog")?.close();
  if (await attempt(path, "POST", body)) toast(said, ["Undo", undo]);
}

const hasReplay = (call) => call.event === "win" || isRace(call) || call.reason === "overruled" || (call.ruling && call.ruling !== "legal");

/** The referee mends counts that are out by up to this many cards. */
const MENDABLE = 2;

/** In a points match the winner scores the others' cards, so a count that is far out is asked about. */
export function award(board, winner) {
  if (!board.setup.points || board.seats.find(({ seat }) => seat === winner).cards <= MENDABLE) return amend("/table/winner", { seat: winner });
  document.querySelector("dialog")?.close();
  const cardsOf = (loser) => field(h("span", "Cards left: ", h("bdi.clipped", seatName(loser))), number(loser.seat, Math.max(loser.cards, 1), 1, loser.dealt, { required: true }));
  ask({
    title: "How many cards are left?",
    fields: h(".stack.this-deal", h("p", h("bdi.clipped", namesOf(board)[winner]), " wins a point for each. Count them, in hand and face down."), board.seats.filter(({ seat }) => seat !== winner).map(cardsOf)),
    verb: "Name the winner",
    async act(counts) {
      await api("/table/winner", "POST", { seat: winner, left: Object.fromEntries(Object.entries(counts).map(([seat, cards]) => [seat, Number(cards)])) });
      toast("Corrected", ["Undo", undo]);
    },
  });
}

/** A dialog that holds `.this-deal` is closed when the next deal starts, so that a late tap cannot decide that one. */
export const winners = (board, current) => h(".row.this-deal", { "data-needs": "play" }, seatChoices(namesOf(board), current, (seat) => award(board, seat)));

export function correctionDialog(board, call) {
  const correct = (change) => amend("/table/corrections", { input: call.input, ...change });
  const button = (label, change) => h("button", { onclick: () => correct(change) }, label);
  const onPile = call.event === "play" || call.event === "flip";
  const replay = hasReplay(call) && h("a.button.primary", { href: `/replay?match=${board.match}&call=${call.id}` }, isRace(call) ? "Photo finish" : "Replay");
  const said = [replay, isRace(call) && button("This card was first", { first: true })].filter(Boolean);
  const called = h(".called", onPile && still(board.match, call, namesOf(board)), h("p", worded(call, namesOf(board))));
  if (!may("play")) return dialog("This call", called, h(".row", replay));
  dialog(
    "Correct this call",
    called,
    said.length > 0 && h(".row", said),
    call.event === "win" && h(".stack.choices", { role: "group", "aria-label": "Who won?" }, h("h3", "Who won?"), winners(board, call.seat)),
    onPile && [
      group("Whose card", "", [seatChoices(namesOf(board), call.seat, (seat) => correct({ seat })), choice("A flip", call.event === "flip", () => correct({ flip: true }))]),
      group("Ruling", "", ["legal", "illegal", "too-late"].map((ruling) => choice(RULINGS[ruling].word, ruling === call.ruling, () => correct({ ruling })))),
      cardChoices(call.card, correct),
    ],
    call.input !== null && h(".row", button("It did not happen", { withdraw: true })),
  );
}
