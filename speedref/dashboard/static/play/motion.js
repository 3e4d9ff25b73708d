// A card is put where it belongs at once, and only seems to travel there. So nothing ever waits for an animation.
import { h } from "../lib/dom.js";
import { face, suitMark } from "./faces.js";

const still = matchMedia("(prefers-reduced-motion: reduce)");
const GLIDE = "cubic-bezier(.2,.8,.3,1)";
const HOME = { translate: "0 0", scale: 1 };

/** Where an element appears to be: its middle, and its width. */
export function spot(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2, width: element.offsetWidth };
}

function seemingAt(card, there) {
  for (const animation of card.getAnimations()) animation.cancel();
  card.style.translate = "";
  const here = spot(card);
  return { translate: `${there.x - here.x}px ${there.y - here.y}px`, scale: there.width / here.width || 1 };
}

function move(element, frames, timing) {
  const aloft = frames.map((frame) => ({ ...frame, zIndex: 5 }));
  return element.animate(aloft, { easing: GLIDE, fill: "backwards", ...timing, ...(still.matches && { duration: 0, delay: 0 }) });
}

export function arrive(card, from, { duration = 200, delay = 0, turning = false } = {}) {
  const start = seemingAt(card, from);
  if (turning) start.transform = "rotateY(85deg)";
  move(card, [start, HOME], { duration, delay });
}

/** Out to a pile that will not have it, and back. */
export function rebound(card, pile) {
  const [start, turn] = [spot(card), spot(pile)];
  const frames = [{ ...seemingAt(card, start), easing: GLIDE }, { ...seemingAt(card, turn), offset: 0.3 }];
  move(card, [...frames, { ...frames[1], rotate: "9deg", offset: 0.5, easing: GLIDE }, HOME], { duration: 500, easing: "linear" });
}

/** The computer's card. It covers the pile only at the last moment, so that the player can still read it. */
export function approach(card, from, seconds) {
  move(card, [seemingAt(card, from), HOME], { duration: seconds * 1000, easing: "cubic-bezier(.5,0,.9,.6)" });
}

/** Sends a card off, and then removes it. */
export function depart(card, to, delay = 0) {
  const gone = () => card.remove();
  move(card, [seemingAt(card, spot(card)), seemingAt(card, to)], { duration: 260, delay }).finished.then(gone, gone);
}

export function pop(element) {
  if (!still.matches) element.animate([{ scale: 1.35 }, { scale: 1 }], { duration: 260, easing: GLIDE });
}

/** Throws the deck and a shower of suits in the air. */
export function celebrate(stage, names) {
  if (still.matches) return;
  const { width, height } = stage.getBoundingClientRect();
  const between = (low, high) => low + Math.random() * (high - low);
  const suits = [..."SHDC".repeat(12)].map((suit) => h("span.confetti", { "data-suit": suit }, suitMark(suit)));
  const thrown = [...names.map(face), ...suits].map((piece) => {
    const arc = h("span.arc", piece);
    const side = between(-0.45, 0.45);
    const timing = { duration: between(1700, 2600), delay: between(0, 700), fill: "both" };
    const rise = [
      { translate: "0 0", easing: "cubic-bezier(.33,.67,.67,1)" },
      { translate: `0 ${-height * between(0.65, 1.2)}px`, easing: "cubic-bezier(.33,0,.67,.33)" },
      { translate: "0 0" },
    ];
    arc.animate({ transform: [0.5, 1.5].map((far) => `translateX(${width * side * far}px)`) }, timing);
    piece.animate({ rotate: ["0deg", `${between(-700, 700)}deg`] }, timing);
    return { arc, fallen: arc.animate(rise, timing).finished };
  });
  const shower = h(".shower", { "aria-hidden": true }, thrown.map(({ arc }) => arc));
  stage.append(shower);
  Promise.allSettled(thrown.map(({ fallen }) => fallen)).then(() => shower.remove());
}
