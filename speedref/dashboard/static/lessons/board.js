// Draws a position: two piles, a hand, and the cards that have been played from it.
import { card, chip, spoken } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";
import { face } from "../play/faces.js";
import { arrive, rebound, spot } from "../play/motion.js";
import { HAND_SIZE } from "../play/table.js";

export const SIDES = ["left", "right"];
/** Slower than in a game, so that the eye can follow the card. */
const GLIDE_MS = 320;

/** The top card of each pile, once those moves have been made. */
export const topsAfter = ({ tops }, moves) =>
  tops.map((top, pile) => moves.findLast((move) => move.pile === pile)?.card ?? top);

/** A position, small and still. */
export const thumbnail = ({ hand, tops }) =>
  h("span.thumbnail", { "aria-hidden": true }, h("span", tops.map(card)), h("span", hand.map(card)));

export class Board {
  slots = Array.from({ length: HAND_SIZE }, (_, n) =>
    h("button.position-slot", { "data-key": n + 1, "aria-keyshortcuts": n + 1 }),
  );
  piles = SIDES.map(() => h("button.position-pile"));
  #run = h("ol.position-run", { "aria-label": "The run so far" });
  #faces = new Map();
  #position;

  element = h(
    ".position",
    h(".position-piles", this.piles),
    this.#run,
    h(".position-hand", { role: "group", "aria-label": "Your hand" }, this.slots),
  );

  /** Lays out a position. The length of its `line` is the run to aim for. */
  lay(position) {
    this.#position = position;
    this.#faces = new Map([...position.hand, ...position.tops].map((name) => [name, face(name)]));
    for (const [n, slot] of this.slots.entries()) {
      fill(slot, this.#faces.get(position.hand[n])).hidden = n >= position.hand.length;
    }
    for (const [n, pile] of this.piles.entries()) fill(pile, this.#faces.get(position.tops[n]));
    this.show([]);
  }

  /** Shows the position after those moves. `raised` is a card that waits to be told which pile. */
  show(moves, raised = null) {
    const { hand, line } = this.#position;
    for (const [n, name] of hand.entries()) {
      const order = moves.findIndex((move) => move.card === name);
      const pile = moves[order]?.pile;
      const height = moves.slice(0, order + 1).filter((move) => move.pile === pile).length;
      this.#put(name, this.piles[pile] ?? this.slots[n], height);
      this.slots[n].setAttribute("aria-label", order < 0 ? spoken(name) : "empty");
      this.slots[n].classList.toggle("raised", name === raised);
    }
    for (const [n, top] of topsAfter(this.#position, moves).entries()) {
      this.piles[n].setAttribute("aria-label", `The ${SIDES[n]} pile: ${spoken(top)}`);
      this.piles[n].classList.toggle("offered", raised !== null);
    }
    const step = (_, n) => (moves[n] ? h("li", chip(moves[n].card)) : h("li.to-come", String(n + 1)));
    fill(this.#run, line.map(step));
  }

  /** Shows a card going to a pile and coming back. */
  refuse(name, pile) {
    rebound(this.#faces.get(name), this.piles[pile]);
  }

  #put(name, place, height) {
    const piece = this.#faces.get(name);
    const from = spot(piece);
    piece.style.setProperty("--height", height);
    if (piece.parentElement === place) return;
    place.append(piece);
    arrive(piece, from, { duration: GLIDE_MS });
  }
}
