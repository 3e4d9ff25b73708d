// The page's side of a deal. A card is shown as played at once, and goes back if the server's referee says so.
import { RANKS } from "../lib/cards.js";
import { capital } from "../lib/dom.js";
import { choices } from "../lib/memory.js";
import { sound } from "./sounds.js";
import { HAND_SIZE } from "./table.js";

/** As long as the server holds the hand up after a foul, and a little more. */
const TAKE_BACK_MS = 550;
const BEATS = 3;

const rank = (name) => RANKS.indexOf(name.slice(0, -1));
export const fits = (name, on) => Boolean(on) && [1, RANKS.length - 1].includes(Math.abs(rank(name) - rank(on)));

export class Game {
  state = null;
  #table;
  #send;
  #online = false;
  /** The plays that the server has yet to answer. */
  #pending = [];
  #sent = 0;
  #slots = [];
  #aim = 0;
  #run = 0;
  #busyUntil = 0;
  #beats = [];

  constructor(table, send) {
    this.#table = table;
    this.#send = send;
  }

  get running() {
    return this.#online && Boolean(this.state) && !this.state.paused && !this.state.result;
  }

  /** Plays are counted afresh on each connection. */
  connected(online) {
    [this.#online, this.#pending, this.#sent] = [online, [], 0];
    if (!online) this.#countDown(null);
  }

  aim(pile) {
    this.#aim = pile;
    if (this.state) this.#show();
  }

  /** Tells whether the card was sent. With no pile, it goes to one that it fits. */
  play(slot, pile = undefined) {
    const card = this.#slots[slot];
    const waiting = this.#pending.some((play) => play.card === card);
    if (!this.running || !card || waiting) return false;
    if (this.state.flips_at !== null || performance.now() < this.#busyUntil) {
      this.#send({ type: "try", card }); // The card stays in the hand, but the coach must not call it missed.
      return false;
    }
    const piles = this.#piles();
    const fitting = (depth) => [this.#aim, 1 - this.#aim].find((n) => fits(card, piles[n].at(-depth)));
    // A card that fitted a moment ago goes to that pile, so that the referee can tell a lost race from a foul.
    pile ??= fitting(1) ?? fitting(2) ?? this.#aim;
    if (!this.#send({ type: "play", card, pile })) return false;
    const good = fits(card, piles[pile].at(-1));
    this.#pending.push({ card, pile, good, number: ++this.#sent });
    if (good) {
      sound("play", this.#run++);
      this.aim(pile);
    } else {
      this.#busyUntil = performance.now() + TAKE_BACK_MS;
      this.#table.refuse(card, pile);
    }
    return true;
  }

  hears(state) {
    const before = this.state?.match === state.match ? this.state : null;
    this.state = state;
    if (!before) {
      [this.#slots, this.#run] = [Array(HAND_SIZE).fill(null), 0];
      this.#table.clear();
      this.#table.say("");
      if (!state.paused && !state.result) sound("deal");
    }
    const refused = this.#pending.filter((play) => play.good && play.number <= state.answered && state.hand.includes(play.card));
    this.#pending = this.#pending.filter((play) => play.number > state.answered);
    // A drawn card takes the place of the one that went, so the others stay under the player's fingers.
    const drawn = state.hand.filter((card) => !this.#slots.includes(card));
    this.#slots = this.#slots.map((card) => (state.hand.includes(card) ? card : (drawn.shift() ?? null)));

    const happened = (event) => state.heard.some((call) => call.event === event);
    this.#show({ flipped: happened("flip"), reshuffled: happened("reshuffle") });
    for (const { card, pile } of refused) this.#table.refuse(card, pile);
    state.heard.forEach((call) => this.#announce(call));
    if (before && state.dead_ends > before.dead_ends) this.#table.say("A dead end: new hands", "", 3);
    if (state.flips_at !== before?.flips_at || state.paused !== before.paused) {
      this.#countDown(state.paused || state.flips_at === null ? null : state.flips_at - state.now);
    }
  }

  #piles() {
    const ahead = this.#pending.filter((play) => play.good);
    return this.state.piles.map((cards, n) => [...cards, ...ahead.filter((play) => play.pile === n).map((play) => play.card)]);
  }

  #show(news = {}) {
    const { spares, left, flight, now, name, level } = this.state;
    const gone = this.#pending.filter((play) => play.good).map((play) => play.card);
    const piles = this.#piles();
    const tops = piles.map((pile) => pile.at(-1));
    const fitting = (name) => tops.some((top) => fits(name, top));
    this.#table.hint(level === "easy" && choices.get("hints") ? { tops: tops.filter(Boolean).map(rank), ranks: RANKS.map((one) => fitting(`${one}S`)), slots: this.#slots.map((card) => Boolean(card) && !gone.includes(card) && fitting(card)) } : null);
    this.#table.show({
      hand: this.#slots.map((card) => (gone.includes(card) ? null : card)),
      piles,
      spares,
      left: { ...left, you: left.you - gone.length },
      names: { you: name || "You", computer: capital(level) },
      flight: flight && { ...flight, seconds: Math.max(flight.lands - now, 0) },
      aim: this.#aim,
      ...news,
    });
  }

  #announce({ event, by, pile, ruling }) {
    const say = this.#table.say.bind(this.#table);
    if (event === "stall") say("Nobody can play", "", 1.8);
    else if (event === "reshuffle") say("Nobody can play: shuffling new spare cards", "", 1.8);
    else if (event === "flip" && pile === 0) {
      this.#run = 0;
      sound("flip");
    } else if (event === "play" && by === "computer") {
      if (ruling !== "legal") return say("You got there first!", "legal");
      this.#run = 0;
      sound("rival");
    } else if (ruling === "legal" && this.#run >= 3) say(`Run of ${this.#run}!`, "legal");
    else if (ruling && ruling !== "legal") {
      this.#run = 0;
      this.#busyUntil = ruling === "illegal" ? performance.now() + TAKE_BACK_MS : 0;
      say({ illegal: "Foul: one higher or one lower", "too-late": "Too late!" }[ruling], ruling);
      sound(ruling === "illegal" ? "foul" : "late");
    }
  }

  #countDown(seconds) {
    this.#beats.forEach(clearTimeout);
    this.#table.count(null);
    const beat = (n) => setTimeout(() => (this.#table.count(BEATS - n), sound("tick")), (1000 * seconds * n) / BEATS);
    this.#beats = seconds === null ? [] : [...Array(BEATS).keys()].map(beat);
  }
}
