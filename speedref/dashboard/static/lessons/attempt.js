// Somebody playing a position, or watching a line played in it. It takes the same controls as a game.
import { chip } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";
import { takePointers } from "../play/controls.js";
import { fits } from "../play/game.js";
import { sound } from "../play/sounds.js";
import { Board, SIDES, topsAfter } from "./board.js";

/** Time to see one card land, and to read why, before the next one goes. */
const CARD_EVERY_MS = 1000;
/** The first card waits only for the others to get back to the hand. */
const FIRST_CARD_MS = 600;

export class Attempt {
  board = new Board();
  /** Says what has just happened. */
  caption = h("p.position-caption", { role: "status" });
  /** Whether the player may play a card. */
  running = false;
  moves = [];
  #position;
  #raised = null;
  #timer;
  #on;

  /** `on.end(found)` is called when the run is whole or can go no further, and `on.misfit()` for a wrong card. */
  constructor(on) {
    this.#on = on;
    takePointers(this.board, this);
  }

  begin(position, words) {
    this.#position = position;
    this.board.lay(position);
    this.again(words);
  }

  /** Takes every card back, for another try. */
  again(words) {
    this.stop();
    this.#show([]);
    this.running = true;
    this.say(words);
  }

  say(words, mood = "") {
    fill(this.caption, h("span", words)).dataset.mood = mood;
  }

  /** Tells whether the card has left its place. With no pile, it goes to the one that it fits. */
  play(slot, pile = undefined) {
    const card = this.#position.hand[slot];
    if (!this.running || !this.#inHand().includes(card)) return false;
    const tops = topsAfter(this.#position, this.moves);
    const fitting = [...tops.keys()].filter((n) => fits(card, tops[n]));
    const ranksDiffer = new Set(tops.map((top) => top.slice(0, -1))).size > 1;
    if (pile === undefined && fitting.length > 1 && ranksDiffer) {
      this.#show(this.moves, card);
      this.say([chip(card), " fits both piles. Which one?"]);
      return false;
    }
    const to = pile ?? fitting[0] ?? 0;
    if (fitting.includes(to)) this.#lay({ card, pile: to });
    else this.#refuse(card, to, pile === undefined ? "fits neither pile" : "does not fit there");
    return true;
  }

  /** Answers "Which one?" */
  aim(pile) {
    if (this.#raised) this.play(this.#position.hand.indexOf(this.#raised), pile);
  }

  /** Shows the first `count` cards of a line, and says where the last of them went. */
  showLine(line, count) {
    this.stop();
    this.#show(line.slice(0, count));
    if (count) this.#tellLast();
  }

  /** Plays a line from its start, a card at a time, and calls `shown(count)` after each. */
  playLine(line, shown) {
    const step = (count) => {
      this.showLine(line, count);
      if (count) sound("play", count - 1);
      if (count < line.length) this.#timer = setTimeout(step, count ? CARD_EVERY_MS : FIRST_CARD_MS, count + 1);
      shown(count);
    };
    step(0);
  }

  stop() {
    clearTimeout(this.#timer);
    this.running = false;
  }

  #inHand() {
    return this.#position.hand.filter((card) => !this.moves.some((move) => move.card === card));
  }

  #show(moves, raised = null) {
    this.moves = moves;
    this.#raised = raised;
    this.board.show(moves, raised);
  }

  #lay(move) {
    sound("play", this.moves.length);
    this.#show([...this.moves, move]);
    this.#tellLast();
    const tops = topsAfter(this.#position, this.moves);
    const found = this.moves.length >= this.#position.line.length;
    const goesOn = this.#inHand().some((card) => tops.some((top) => fits(card, top)));
    if (!found && goesOn) return;
    this.stop();
    this.#on.end(found);
  }

  #refuse(card, pile, why) {
    this.#show(this.moves);
    this.board.refuse(card, pile);
    sound("foul");
    this.say([chip(card), ` ${why}.`], "bad");
    this.#on.misfit?.();
  }

  #tellLast() {
    const { card, pile } = this.moves.at(-1);
    const on = topsAfter(this.#position, this.moves.slice(0, -1))[pile];
    this.say([chip(card), " goes on ", chip(on), `, on the ${SIDES[pile]}.`]);
  }
}
