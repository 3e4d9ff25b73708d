// The edits that a match has had, each beside what was first called.
import { api } from "../lib/api.js";
import { namesOf, who, worded } from "../lib/calls.js";
import { badge, chip } from "../lib/cards.js";
import { clock, dialog, h, toast, when } from "../lib/dom.js";
import { undoEdit } from "./editors.js";

const spaced = (...parts) => parts.filter(Boolean).map((part) => [part, " "]);

export const cardsLeft = (left, names) => Object.entries(left).filter(([, count]) => count).map(([seat, count], n) => [n > 0 && ", ", who(seat, names), ` had ${count} left`]);

/** Whether an edit only says that the call was right, as an answer to a call to check does. */
export const agrees = ({ change, was }) => change.kind === "call" && Boolean(was) && ["card", "seat", "ruling"].every((part) => [null, was[part]].includes(change[part]));

const WORDS = {
  call: ({ seat, card, ruling }, names) => spaced("Changed to", seat && who(seat, names), card && chip(card), ruling && badge(ruling)),
  add: ({ seat, card, ruling }, names) => spaced("Added:", seat ? who(seat, names) : "flip", chip(card), ruling && badge(ruling)),
  remove: () => "Removed",
  result: ({ winner, left }, names) => (winner ? [who(winner, names), " wins the deal", h("div", cardsLeft(left, names))] : "Nobody wins the deal"),
  date: ({ started, by_clock }) => [`Played on ${when(started)}`, by_clock && h(".muted", "speedref did not have the time when the match began.")],
};

async function showFirstCalls(match, deal) {
  const [calls, names] = [await api(`/matches/${match.id}/first-calls?deal=${deal}`), namesOf(match)];
  dialog(`Deal ${deal} as first called`, h("ol.corrections", calls.map((call) => h("li", h("time.muted", clock(call.t - calls[0].t)), h("div", worded(call, names))))));
}

export function editList(page) {
  const { match, edits, first_dated } = page.detail;
  const names = namesOf(match);
  const line = (edit) => {
    const was = edit.change.kind === "date" ? when(first_dated) : edit.was && worded(edit.was, names);
    const about = h("small.muted", [edit.deal && `Deal ${edit.deal}`, `edited ${when(edit.made)}`].filter(Boolean).join(", "));
    const words = h("div", { class: edit.undone ? "muted" : "" }, was && h(edit.undone || agrees(edit) ? "div" : "del", was), h(edit.undone ? "del.words" : ".words", agrees(edit) ? "Checked, and right" : WORDS[edit.change.kind](edit.change, names)), about);
    return h("li", words, edit.undone ? h("span.badge", "Undone") : h("button", { "data-needs": "manage", onclick: () => undoEdit(page, edit) }, "Undo"));
  };
  const edited = [...new Set(edits.filter(({ deal, undone }) => deal && !undone).map(({ deal }) => deal))].sort((one, other) => one - other);
  const firstCalls = (deal) => h("button", { onclick: () => showFirstCalls(match, deal).catch((error) => toast(error.message)) }, `Deal ${deal} as first called`);
  return edits.length > 0 && h("section.panel.stack", h("h2", "Edits"), h("ul.corrections.edits", edits.map(line).reverse()), edited.length > 0 && h(".row", edited.map(firstCalls)));
}
