import { h } from "./dom.js";

export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
// The variation selector keeps phones from drawing the suits as emoji.
export const SUITS = { S: "♠\uFE0E", H: "♥\uFE0E", D: "♦\uFE0E", C: "♣\uFE0E" };
const SPOKEN = { A: "ace", J: "jack", Q: "queen", K: "king", S: "spades", H: "hearts", D: "diamonds", C: "clubs" };

export const RULINGS = {
  legal: { word: "Good", mark: "✓" },
  illegal: { word: "Foul", mark: "✕" },
  "too-late": { word: "Too late", mark: "◷" },
  unsure: { word: "Unsure", mark: "?" },
};

export const JOKER = "joker";

export function spoken(name) {
  if (!name) return "an unread card";
  return name === JOKER ? "a joker" : `${SPOKEN[name.slice(0, -1)] ?? name.slice(0, -1)} of ${SPOKEN[name.at(-1)]}`;
}

/** The rank and the sign that a face shows. */
export const printed = (name) => (name === JOKER ? ["Jo", "★"] : [name.slice(0, -1), SUITS[name.at(-1)]]);

const look = (name) => ({ role: "img", "aria-label": spoken(name), class: "HD".includes(name?.at(-1) ?? "-") ? "red" : "" });

/** A face such as "10H", or null for an unread one. Its width is the CSS variable --card. */
export function card(name) {
  if (!name) return h("span.card", look(name), h("span.pip", "?"));
  const [rank, suit] = printed(name);
  return h("span.card", look(name), h("span.index", rank, h("small", suit)), h("span.pip", suit));
}

export const cardBack = () => h("span.card.back", { role: "img", "aria-label": "a face-down card" });

/** A card's name, to stand in a line of text. */
export const chip = (name) => h("span.chip", look(name), name === JOKER ? "Joker" : name ? name.slice(0, -1) + SUITS[name.at(-1)] : "?");

export const badge = (ruling) => h("span.badge", { class: ruling }, `${RULINGS[ruling].mark} ${RULINGS[ruling].word}`);
