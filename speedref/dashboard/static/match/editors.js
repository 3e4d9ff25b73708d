// The forms for each kind of edit. `page` is as `editDialog` takes it.
import { namesOf, who, worded } from "../lib/calls.js";
import { RULINGS, chip } from "../lib/cards.js";
import { cardChoices, choice, group, seatChoices } from "../lib/choices.js";
import { clock, field, fill, h } from "../lib/dom.js";
import { number } from "../lib/house-rules.js";
import { dateInput } from "../lib/matches.js";
import { still } from "../review/still.js";
import { pilesAfter } from "./drawn-screen.js";
import { editDialog } from "./saving.js";

/** Times come rounded to the millisecond, so nothing can be placed between two calls that are closer than this. */
const SAME_MOMENT_S = 0.002;
const AFTER_THE_LAST_S = 0.5;

const isLanding = ({ event }) => event === "play" || event === "flip";

function need(what, given) {
  if (!given) throw new Error(`Choose ${what} first.`);
}

/** The card picker, with `check()`, which refuses a rank that has been given no suit. */
function wholeCard(read, picked) {
  const [ranks, suits] = cardChoices(read, ({ card }) => picked(card));
  return Object.assign([ranks, suits], { check: () => need("the card's suit", !suits.firstChild || suits.querySelector("[aria-pressed=true]")) });
}

export const canEdit = (call) => isLanding(call) || ["takeback", "slap", "win"].includes(call.event);

export function editCall(page, deal, call) {
  if (call.event === "win") return editResult(page, deal);
  const removal = { kind: "remove", call: call.id };
  if (!isLanding(call)) return editDialog(page, { title: "Remove this call", deal: deal.number, change: () => removal });

  const [names, chosen] = [namesOf(page.detail.match), {}];
  const rulings = h("div");
  /** A new card is ruled on afresh, so the old ruling is no longer shown as chosen. */
  function choose(part) {
    Object.assign(chosen, part);
    const standing = chosen.ruling ?? (chosen.card ? null : call.ruling);
    const options = ["legal", "illegal", "too-late"].map((ruling) => choice(RULINGS[ruling].word, ruling === standing, () => (chosen.ruling = ruling)));
    fill(rulings, (chosen.seat ?? call.seat ?? call.ruling) && group("Ruling", "", options));
  }
  choose({});
  const changed = (name, value) => choose({ [name]: value === call[name] ? undefined : value });
  const picker = wholeCard(call.card, (card) => changed("card", card));
  editDialog(page, {
    title: "Change this call",
    deal: deal.number,
    form: (review) => [
      h(".called", still(deal.match, call, names), h(".stack", h("p", worded(call, names)), h(".row", h("button", { type: "button", onclick: () => review(removal) }, "It did not happen")))),
      group("Whose card", "", [seatChoices(names, call.seat, (seat) => changed("seat", seat)), call.event === "flip" && choice("A flip", true, () => choose({ seat: undefined, ruling: undefined }))]),
      picker,
      rulings,
    ],
    change: () => (picker.check(), need("another card, player or ruling", Object.values(chosen).some(Boolean)), { kind: "call", call: call.id, ...chosen }),
  });
}

/** Each place between two calls, before the win, as { after: an index, t }. */
function gaps(calls) {
  const win = calls.findIndex(({ event }) => event === "win");
  const found = (win < 0 ? calls : calls.slice(0, win)).map((call, after) => ({ after, from: call.t, to: calls[after + 1]?.t ?? call.t + 2 * AFTER_THE_LAST_S }));
  return found.filter(({ from, to }) => to - from > SAME_MOMENT_S).map(({ after, from, to }) => ({ after, t: (from + to) / 2 }));
}

export const canAddCard = (deal) => gaps(deal.calls).length > 0;

/** `shown` is the index of the call that the play-by-play is at. */
export function addCard(page, deal, shown) {
  const [names, { calls }, places, chosen] = [namesOf(page.detail.match), deal, gaps(deal.calls), {}];
  const nearest = places.find(({ after }) => after >= shown) ?? places.at(-1);
  const option = (place) => h("option", { selected: place === nearest }, `${clock(calls[place.after].t - calls[0].t)} ${worded(calls[place.after], names).textContent}`);
  const moment = h("select", { onchange: offerPiles }, places.map(option));
  const piles = h("div");
  function offerPiles() {
    const stacks = pilesAfter(calls.slice(0, places[moment.selectedIndex].after + 1), page.detail.piles);
    fill(piles, group("On which pile", "", stacks.map((cards, pile) => choice(cards.length ? ["On ", chip(cards.at(-1).card)] : `Pile ${pile + 1}`, pile === chosen.pile, () => (chosen.pile = pile)))));
  }
  offerPiles();
  const picker = wholeCard(null, (card) => (chosen.card = card));
  editDialog(page, {
    title: "Add a missed card",
    deal: deal.number,
    form: () => [
      field("It came after", moment),
      group("Whose card", "", [seatChoices(names, null, (seat) => (chosen.seat = seat)), choice("A flip", false, () => (chosen.seat = null))]),
      piles,
      picker,
      h("p.muted", "If nobody remembers which card it was, choose none."),
    ],
    change: () => (need("whose card it was", "seat" in chosen), need("a pile", "pile" in chosen), picker.check(), { kind: "add", t: places[moment.selectedIndex].t, ...chosen }),
  });
}

export function editResult(page, deal) {
  const { match } = page.detail;
  const [names, counts] = [namesOf(match), match.kind === "entered" && !deal.winner ? {} : deal.calls.at(-1).cards_left];
  const optional = match.kind === "entered" && match.format.kind !== "to-points";
  const inputs = Object.keys(names).map((seat) => number(seat, counts[seat] || null, page.detail.rules.finish === "slap" ? 0 : 1, deal.dealt[seat], { required: !optional, inputmode: "numeric" }));
  const fields = inputs.map((input) => field(h("span.words", who(input.name, names), ": cards left"), input));
  let winner;
  function choose(seat) {
    winner = seat;
    inputs.forEach((input, n) => (fields[n].hidden = input.disabled = !winner || input.name === winner));
  }
  choose(deal.winner);
  editDialog(page, {
    title: `The result of deal ${deal.number}`,
    deal: deal.number,
    form: () => [group("Who won?", "", [seatChoices(names, winner, choose), choice("Nobody", !winner, () => choose(null))]), fields],
    change: (left) => ({ kind: "result", winner, left: Object.fromEntries(Object.entries(left).filter(([, count]) => count !== "").map(([seat, count]) => [seat, Number(count)])) }),
  });
}

export function editDate(page) {
  const input = dateInput(page.detail.match.started);
  editDialog(page, {
    title: "Change the date",
    form: () => [field("When it began", input), h("p.muted", "The history and the ratings go by when each match was played.")],
    change: () => (need("another date or time", input.value !== input.defaultValue), { kind: "date", started: new Date(input.value).toJSON() }),
  });
}

export const undoEdit = (page, edit) => editDialog(page, { title: "Undo this edit", change: () => ({ kind: "undo", edit: edit.id }) });
