// Names that may be cut short to fit, without two of them becoming the same text.
import { h } from "../lib/dom.js";

/** Even the narrowest column has room for this many letters. */
const ALWAYS_SHOWN = 2;
/** The column of names in the ranking has room for this many, on the narrowest phone. */
export const SHOWN_IN_RANKING = 5;
/** A difference this near to the start of its word is shown from that start. */
const WORD_START = /[\p{L}\p{M}\p{N}]{1,2}$/u;

const lettersOf = (text) =>
  Intl.Segmenter ? Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment) : [...text];

/** How many letters two names begin with alike. */
function alikeFor(one, other) {
  const differs = one.findIndex((letter, n) => letter !== other[n]);
  return differs < 0 ? one.length : differs;
}

/**
 * An element that holds `name`. If another of `players` begins in the same way, the shared beginning is cut first, so
 * that the part in which they differ stays in view. `shown` letters are sure to fit, so an earlier
 * difference needs no help.
 */
export function toldApart(tag, name, players, attributes = {}, shown = ALWAYS_SHOWN) {
  const letters = lettersOf(name);
  const others = players.filter((player) => player.name !== name);
  const shared = Math.max(0, ...others.map((other) => alikeFor(letters, lettersOf(other.name))));
  if (shared < shown) return h(tag, { ...attributes, title: name }, name);

  const beginning = letters.slice(0, shared).join("");
  const beforeWord = beginning.replace(WORD_START, "");
  const head = /[\s-]$/.test(beforeWord) ? beforeWord : beginning;
  const parts = h("span.alike", { dir: "auto" }, h("span", head), h("span", name.slice(head.length)));
  const label = attributes.href ? { "aria-label": name } : {};
  return h(tag, { ...attributes, ...label, title: name }, parts);
}
