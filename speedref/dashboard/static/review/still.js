// The picture of a card arriving, for wherever a call can be corrected. Its style is /static/review/review.css.
import { card } from "../lib/cards.js";
import { h } from "../lib/dom.js";

/**
 * The call's picture, which a tap enlarges. Each player's name is at their own edge, to say whose an arm is.
 * `match` is the id under which its deal was played. Where nothing was filmed, the card is drawn instead.
 */
export function still(match, call, names) {
  if (call.filmed === false) return card(call.card);
  const image = h("img", {
    src: `/api/matches/${encodeURIComponent(match)}/calls/${call.id}/still.jpg?or_empty=true`,
    alt: "The card arriving",
    width: 480,
    height: 480,
    onerror: () => button.replaceWith(card(call.card)),
  });
  const enlarge = () => button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
  const tag = ([seat, name]) => h("bdi.tag.clipped", { "data-seat": seat, "aria-hidden": true }, name);
  const tags = Object.entries(names).map(tag);
  const button = h("button.arrival", { type: "button", "aria-expanded": false, onclick: enlarge }, image, tags);
  return button;
}
