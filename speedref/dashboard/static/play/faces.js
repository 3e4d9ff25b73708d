// The on-screen game's deck, drawn on a card 100 wide and 140 tall. The indices are large, to be read at speed.
import { spoken } from "../lib/cards.js";
import { h, svg } from "../lib/dom.js";

const PIPS = {
  H: "M0 9.5C-3 5-9.5 1-9.5-4.3c0-6 7.8-7 9.5-1.2 1.7-5.8 9.5-4.8 9.5 1.2C9.5 1 3 5 0 9.5z",
  D: "M0-10.5Q3.3-4.6 8 0 3.3 4.6 0 10.5-3.3 4.6-8 0-3.3-4.6 0-10.5z",
  S: "M0-10.5C3-6 9-2.5 9 2.2c0 4.8-6 5.7-8.2 2Q1.2 8 3.6 10h-7.2Q-1.2 8-.8 4.2C-3 7.9-9 7-9 2.2-9-2.5-3-6 0-10.5z",
  C: "M-2.4-1.7a4.5 4.5 0 1 1 4.8 0A4.5 4.5 0 1 1 .8 3.6Q1.2 8 3.6 10h-7.2Q-1.2 8-.8 3.6a4.5 4.5 0 1 1-1.6-5.3z",
};

const pair = (...rows) => rows.flatMap((y) => [[-13.5, y], [13.5, y]]);
const single = (...rows) => rows.map((y) => [0, y]);
const LAYOUTS = {
  2: single(-38, 38),
  3: single(-38, 0, 38),
  4: pair(-38, 38),
  5: [...pair(-38, 38), ...single(0)],
  6: pair(-38, 0, 38),
  7: [...pair(-40, 0, 40), ...single(-20)],
  8: [...pair(-40, 0, 40), ...single(-20, 20)],
  9: [...pair(-45, -15, 15, 45), ...single(0)],
  10: [...pair(-45, -15, 15, 45), ...single(-30, 30)],
};

// Each is the upper half of a figure, with the card's middle at the origin.
const COURTS = {
  K: {
    hair: "M-11-33h22l2 16q-13 6-26 0z",
    beard: "M-7.5-25q7.5 5 15 0Q7-14 0-11-7-14-7.5-25z",
    hat: "M-10-33l-3-14 7 6 6-9 6 9 7-6-3 14z",
  },
  Q: { hair: "M-9-35h18q6 10 6 22q-15 4-30 0 0-12 6-22z", hat: "M-9-33l-2-9 5 3 2-6 4 4 4-4 2 6 5-3-2 9q-9-3-18 0z" },
  J: { hair: "M-10-34h20q3 8 1 13h-22q-2-5 1-13z", cap: "M-12-32q-3-11 11-11t13 9q-12-2-24 2z", hat: "M3-40q4-11 15-10-3 9-15 10z" },
};

const pip = (suit, x, y, size, turned = false) =>
  svg("path", { d: PIPS[suit], transform: `translate(${x} ${y}) scale(${turned ? -size : size})` });
const bothWays = (half) => [svg("g", half()), svg("g", { transform: "rotate(180)" }, half())];

function court(rank, suit) {
  const part = (name, kind) => COURTS[rank][name] && svg(`path.${kind}`, { d: COURTS[rank][name] });
  const half = () => [
    part("hair", "hair"),
    svg("path.robe", { d: "M-22 .3q0-15 15-18h14q15 3 15 18z" }),
    svg("path.gold", { d: "M-11-16.5 0-3l11-13.5-4-1.5L0-9l-7-9z" }),
    svg("ellipse.skin", { cx: 0, cy: -26, rx: 7.5, ry: 9.5 }),
    part("beard", "hair"),
    svg("path.features", { d: "M-4.2-27.5h2M2.2-27.5h2M-2-21.5q2 1.4 4 0" }),
    part("cap", "robe"),
    part("hat", "gold"),
  ];
  const frame = svg("rect.frame", { x: -22, y: -54, width: 44, height: 108, rx: 5 });
  return [frame, bothWays(half), svg("circle.medal", { r: 7.5 }), pip(suit, 0, 0, 0.5)];
}

function middle(rank, suit) {
  if (rank in COURTS) return court(rank, suit);
  if (rank === "A") return [svg("circle.ring", { r: 29 }), pip(suit, 0, 0, 2.1)];
  return LAYOUTS[rank].map(([x, y]) => pip(suit, x, y, rank > 8 ? 0.78 : rank > 3 ? 0.92 : 1.15, y > 0));
}

export function face(name) {
  const [rank, suit] = [name.slice(0, -1), name.at(-1)];
  const squeezed = rank === "10" ? { textLength: 24, lengthAdjust: "spacingAndGlyphs" } : {};
  const corner = () => [svg("text", { x: -35.5, y: -43, ...squeezed }, rank), pip(suit, -35.5, -29, 0.68)];
  const picture = svg("svg", { viewBox: "-50 -70 100 140", "aria-hidden": true }, middle(rank, suit), bothWays(corner));
  return h("span.piece.face", { role: "img", "aria-label": spoken(name), "data-card": name, "data-suit": suit }, picture);
}

export function back() {
  const emblem = svg("svg", { viewBox: "-50 -70 100 140" }, svg("circle", { r: 23 }), svg("path", { d: "M4-16-9 3h8l-3 14L10-4H2z" }));
  return h("span.piece.down", { "aria-hidden": true }, emblem);
}

export const suitMark = (suit) => svg("svg", { viewBox: "-11 -11 22 22", "aria-hidden": true }, pip(suit, 0, 0, 1));
