// Draws the cards. It is given a picture of how the table should look, and moves whatever has changed.
import { RANKS, spoken } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";
import { back, face } from "./faces.js";
import { approach, arrive, depart, pop, rebound, spot } from "./motion.js";

export const HAND_SIZE = 5;
const PLACES = [...Array(HAND_SIZE).keys()];
const DEALING_MS = 70;

/** The same card always lies at the same angle. */
const tilt = (name) => ([...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 7) % 15) - 7;

function stack(kind, label) {
  const count = h("b");
  const element = h(`.stack-of.${kind}`, { role: "img" }, back(), count);
  element.show = (cards) => {
    count.textContent = cards;
    element.classList.toggle("bare", !cards);
    element.style.setProperty("--cards", Math.min(cards, 15));
    element.setAttribute("aria-label", `${label}: ${cards}`);
  };
  return element;
}

function plate() {
  const [name, left, bar] = [h("span.name"), h("b.left"), h("span.progress")];
  const element = h(".plate", left, h("span.about", name, bar));
  element.show = (who, cards) => {
    name.textContent = who;
    if (left.textContent !== String(cards)) pop(fill(left, String(cards)));
    left.title = `${cards} cards left`;
    bar.style.setProperty("--left", cards);
  };
  return element;
}

export class Table {
  slots = PLACES.map((n) => h("button.place.slot", { "data-key": n + 1, "aria-keyshortcuts": n + 1 }));
  piles = [0, 1].map(() => h("button.place.pile"));
  #rivalSlots = PLACES.map(() => h(".place"));
  #spares = [0, 1].map(() => stack("spare", "Spare cards"));
  #stocks = { you: stack("stock", "Your stock"), computer: stack("stock", "The computer's stock") };
  #plates = { you: plate(), computer: plate() };
  #count = h(".count", { hidden: true, "aria-hidden": true });
  #banner = h("p.banner", { role: "status" });
  /** The ace is at both ends, since it is next to the king too. */
  #ladder = h("ol.ladder", { hidden: true, "aria-label": "The order of the ranks" }, [...RANKS, RANKS[0]].map((rank) => h("li", rank)));
  #faces = new Map();
  #flight = null;
  #bannerEnds;

  element = h(
    ".board",
    h(".side.computer", this.#plates.computer, h(".hand", this.#rivalSlots), this.#stocks.computer),
    h(".middle", this.#spares[0], this.piles, this.#spares[1], this.#count, this.#banner),
    this.#ladder,
    h(".side.you", this.#plates.you, h(".hand", { role: "group", "aria-label": "Your hand" }, this.slots), this.#stocks.you),
  );

  clear() {
    for (const place of [...this.slots, ...this.#rivalSlots, ...this.piles]) fill(place);
    this.#faces.clear();
    this.#flight = null;
  }

  /** `hand` has a card or null for each slot. `flipped` says that new top cards came from the spare piles. */
  show({ hand, piles, spares, left, names, flight, aim, flipped, reshuffled }) {
    const landed = this.#showPiles(piles, flipped);
    this.#showHand(hand);
    const shown = new Set([...hand, ...piles.flat()]);
    for (const [name, card] of this.#faces) {
      if (shown.has(name)) continue;
      this.#faces.delete(name);
      const pile = this.piles.indexOf(card.parentElement);
      if (pile >= 0 && reshuffled) depart(card, spot(this.#spares[pile]), Math.random() * 250);
      else card.remove();
    }
    this.#showRival(left.computer, flight, landed);
    // Until the first flip, the server counts the middle cards with the spare ones.
    this.#spares.forEach((spare, n) => spare.show(spares[n] - !piles[n].length));
    this.piles.forEach((pile, n) => pile.setAttribute("aria-pressed", n === aim));
    for (const side of ["you", "computer"]) {
      this.#plates[side].show(names[side], left[side]);
      this.#stocks[side].show(Math.max(left[side] - (side === "you" ? hand.filter(Boolean).length : HAND_SIZE), 0));
    }
  }

  /** For a learner: the ranks that lie on the piles, and whether each rank and each slot fits one. Null shows nothing. */
  hint(hints) {
    this.#ladder.hidden = !hints;
    this.slots.forEach((slot, n) => slot.classList.toggle("fits", Boolean(hints?.slots[n])));
    [...this.#ladder.children].forEach((rung, n) => {
      rung.classList.toggle("on-pile", Boolean(hints?.tops.includes(n % RANKS.length)));
      rung.classList.toggle("fits", Boolean(hints?.ranks[n % RANKS.length]));
    });
  }

  /** Shows a card of the hand going to a pile and coming back. */
  refuse(name, pile) {
    rebound(this.#faces.get(name), this.piles[pile]);
  }

  count(number) {
    this.#count.hidden = !number;
    if (number) pop(fill(this.#count, String(number)));
  }

  say(text, kind = "", seconds = 1.4) {
    clearTimeout(this.#bannerEnds);
    fill(this.#banner, text && h("span", { class: kind }, text));
    this.#bannerEnds = setTimeout(() => fill(this.#banner), seconds * 1000);
  }

  #face(name) {
    if (!this.#faces.has(name)) this.#faces.set(name, face(name));
    return this.#faces.get(name);
  }

  /** Tells whether a card has appeared that the player did not put there. */
  #showPiles(piles, flipped) {
    let landed = false;
    piles.forEach((names, n) => {
      const pile = this.piles[n];
      const faceDown = pile.querySelector(".unturned");
      if (names.length) faceDown?.remove();
      else if (!faceDown) fill(pile, back()).firstChild.classList.add("unturned");
      pile.setAttribute("aria-label", `${n ? "Right" : "Left"} pile: ${names.length ? spoken(names.at(-1)) : "face down"}`);
      names.forEach((name, height) => {
        const card = this.#face(name);
        card.style.order = height;
        if (card.parentElement === pile) return;
        const from = card.isConnected && spot(card);
        card.style.setProperty("--tilt", `${tilt(name)}deg`);
        pile.append(card);
        if (from) arrive(card, from, { duration: 150 });
        else if (height === names.length - 1) {
          arrive(card, spot(flipped && !faceDown ? this.#spares[n] : pile), { duration: flipped ? 200 : 110, turning: true });
          landed = true;
        }
      });
    });
    return landed;
  }

  #showHand(hand) {
    let drawn = 0;
    hand.forEach((name, n) => {
      const slot = this.slots[n];
      slot.setAttribute("aria-label", name ? spoken(name) : "empty");
      if (!name || this.#face(name).parentElement === slot) return;
      const card = this.#face(name);
      const from = card.isConnected && spot(card);
      slot.append(card);
      arrive(card, from || spot(this.#stocks.you), { duration: 220, delay: drawn++ * DEALING_MS, turning: !from });
    });
  }

  #showRival(left, flight, landed) {
    if (this.#flight && this.#flight.set_off !== flight?.set_off) {
      const { card, slot } = this.#flight;
      const from = spot(card);
      this.#flight = null;
      if (landed) card.remove();
      else arrive(fill(slot, card).firstChild, from, { duration: 280 });
    }
    const held = () => this.#rivalSlots.filter((slot) => slot.firstChild);
    const wanted = Math.min(left, HAND_SIZE) - Boolean(this.#flight);
    for (const slot of held().slice(wanted)) fill(slot);
    const gaps = this.#rivalSlots.filter((slot) => !slot.firstChild && slot !== this.#flight?.slot);
    gaps.slice(0, wanted - held().length).forEach((slot, n) => {
      arrive(fill(slot, back()).firstChild, spot(this.#stocks.computer), { duration: 260, delay: n * DEALING_MS });
    });
    if (flight && !this.#flight) {
      const slot = held()[Math.floor(Math.random() * held().length)];
      const card = slot.firstChild;
      this.piles[flight.pile].append(card);
      approach(card, spot(slot), flight.seconds);
      this.#flight = { card, slot, set_off: flight.set_off };
    }
  }
}
