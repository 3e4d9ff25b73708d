// Taps, drags and keys on the table.
import { isFromKeys, onGameKey } from "../lib/presses.js";
import { arrive, spot } from "./motion.js";

/** In card widths. A finger that slides less than this has tapped. */
const TAP = 0.35;
/** A drag must take the card this share of the way up to the piles. */
const FAR_ENOUGH = 0.35;

/** Calls game.play(slot, pile or undefined) and game.aim(pile). */
export function takeControls(table, game) {
  takePointers(table, game);
  onGameKey((event) => keyAction(game, event));
}

/** The function that a key stands for, if any. */
export function keyAction(game, { code, key }) {
  // By its place on the keyboard, since some layouts need Shift for a digit.
  const digit = /^(?:Digit|Numpad)([1-5])$/.exec(code);
  const pile = ["ArrowLeft", "ArrowRight"].indexOf(key);
  if (game.running && digit) return () => game.play(digit[1] - 1);
  if (game.running && pile >= 0) return () => game.aim(pile);
}

/** The taps and drags alone. */
export function takePointers(table, game) {
  table.piles.forEach((pile, n) => pile.addEventListener("click", () => game.aim(n)));
  table.slots.forEach((slot, n) => {
    slot.addEventListener("click", (event) => isFromKeys(event) && game.play(n));
    slot.addEventListener("pointerdown", (event) => event.button === 0 && slot.firstChild && drag(event, n));
  });

  function drag(down, n) {
    const slot = table.slots[n];
    const card = slot.firstChild;
    const held = new AbortController();
    const inHand = () => card.parentElement === slot;
    const slid = (event) => [event.clientX - down.clientX, event.clientY - down.clientY];
    const on = (type, act) => slot.addEventListener(type, (event) => event.pointerId === down.pointerId && act(event), { signal: held.signal });

    function target(event) {
      const [home, piles, [dx, dy]] = [spot(slot), table.piles.map(spot), slid(event)];
      if (dy / (piles[0].y - home.y) < FAR_ENOUGH) return undefined;
      return Number(home.x + dx > (piles[0].x + piles[1].x) / 2);
    }

    function letGo(played) {
      held.abort();
      card.classList.remove("held");
      table.piles.forEach((pile) => pile.classList.remove("target"));
      if (!inHand()) return;
      if (!played()) arrive(card, spot(card));
    }

    slot.setPointerCapture(down.pointerId);
    card.classList.add("held");
    on("pointermove", (event) => {
      if (!inHand()) return;
      card.style.translate = slid(event).map((px) => `${px}px`).join(" ");
      table.piles.forEach((pile, number) => pile.classList.toggle("target", number === target(event)));
    });
    on("pointercancel", () => letGo(() => false));
    on("pointerup", (event) => {
      const tapped = Math.hypot(...slid(event)) < TAP * slot.offsetWidth;
      const pile = tapped ? undefined : target(event);
      letGo(() => (tapped || pile !== undefined) && game.play(n, pile));
    });
  }
}
