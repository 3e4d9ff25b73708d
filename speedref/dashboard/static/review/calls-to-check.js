// The few calls that the referee was least sure of, each with its picture and a one-tap answer.
import { told } from "../lib/calls.js";
import { RULINGS } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";
import { still } from "./still.js";

/** A tap this soon after an answer is the rest of a double tap. Nobody judges another picture so quickly. */
const DOUBLE_TAP_MS = 600;
/** It outlasts the panel, which History makes afresh after each answer. */
let answeredAt = -Infinity;

const name = (seat, names) => h("bdi.clipped", names[seat] ?? "The other");

/** For each thing that can be asked: its heading, and its answers as [label, call, change]. Null withdraws the call. */
const QUESTIONS = {
  seat: {
    heading: "Whose card?",
    answers({ call, names }) {
      const others = Object.keys(names).filter((seat) => seat !== call.seat);
      const named = others.map((seat) => [[call.seat && "No, ", name(seat, names)], call, { seat }]);
      return call.seat ? [["That's right", call, { seat: call.seat }], ...named] : named;
    },
  },
  ruling: {
    heading: "Was it good?",
    answers: ({ call }) => [
      ...["legal", "illegal"].map((ruling) => [RULINGS[ruling].word, call, { ruling }]),
      ["No such card", call, null],
    ],
  },
  race: {
    heading: "Who was first?",
    answers: ({ call, rival, names }) => [
      [name(rival.seat, names), call, { ruling: "too-late" }],
      [name(call.seat, names), rival, { ruling: "too-late" }],
    ],
  },
};

/**
 * Returns the panel as `element`, which is hidden while all is clear, and `show(deal)`.
 * `answer(call, change)` sends an answer, and `open(call)` is for a tap on the call's words. `needs` is a role.
 */
export function callsToCheck({ needs, answer, open }) {
  const list = h("ol");
  const heading = h("h2");
  const attributes = { "aria-label": "Calls to check", "data-needs": needs, hidden: true, tabindex: -1 };
  const element = h("section.panel.stack.to-check", attributes, heading, list);
  let sending = false;
  let shown = "";

  /** One at a time, so that an impatient second tap cannot answer the next question. */
  async function send(call, change) {
    if (sending || performance.now() - answeredAt < DOUBLE_TAP_MS) return;
    sending = true;
    answeredAt = performance.now();
    await answer(call, change).finally(() => {
      sending = false;
    });
  }

  function item({ asks, ...asked }, match) {
    const { heading, answers } = QUESTIONS[asks];
    const button = ([label, call, change]) => h("button", { onclick: () => send(call, change) }, label);
    const words = h("button.quiet.said", { onclick: () => open(asked.call) }, told(asked.call, asked.names));
    return h(
      "li",
      h(".called", still(match, asked.call, asked.names), h("div", h("h3", heading), words)),
      h(".row.answers", { role: "group", "aria-label": heading }, answers(asked).map(button)),
    );
  }

  /** Leaves the buttons alone while the questions are the same, so that a tap is not lost. */
  function show({ match, calls, to_check, names }) {
    const key = JSON.stringify([match, to_check, names]);
    if (key === shown) return;
    shown = key;
    const byId = new Map(calls.map((call) => [call.id, call]));
    const asked = to_check.map(({ asks, call, rival }) => ({
      asks,
      call: byId.get(call),
      rival: byId.get(rival),
      names,
    }));
    const hadFocus = element.contains(document.activeElement);
    fill(heading, "Calls to check ", h("span.badge.unsure", asked.length));
    fill(list, ...asked.map((question) => item(question, match)));
    element.hidden = asked.length === 0;
    if (hadFocus) element.focus({ preventScroll: true });
  }

  return { element, show };
}
