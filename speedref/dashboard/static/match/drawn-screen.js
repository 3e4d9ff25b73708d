// Shows a deal that has no film with drawn cards, call by call. It is a screen, as player.js describes one.
import { card, cardBack } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";

const CARDS_SHOWN = 5;
/** A lull is cut short, since drawn cards have nothing to show in it. */
const LONGEST_WAIT_S = 1.6;

/** The calls of the cards that lie on each pile after these calls, the bottom one first. */
export function pilesAfter(calls, count) {
  const piles = Array.from({ length: count }, () => []);
  for (const call of calls) {
    const pile = piles[call.pile];
    if (call.event === "reshuffle") {
      for (const cards of piles) cards.splice(0, cards.length - 1);
    } else if (pile && call.event === "takeback") {
      const height = pile.findLastIndex((lying) => lying.card === call.card);
      if (height >= 0) pile.splice(height, 1);
    } else {
      pile?.push(call);
    }
  }
  return piles;
}

/** Each card lies a little askew, and always by the same angle. */
function lying(call, justLanded) {
  const face = card(call.card);
  face.style.setProperty("--turn", `${((call.id * 37) % 25) - 12}deg`);
  face.dataset.ruling = call.ruling ?? "";
  if (justLanded) face.dataset.from = call.seat ?? "spare";
  return face;
}

/** Each seat's name and count, as `places`, and `show(call)`, which gives them the counts after that call. */
export function seatCounts(deal, names) {
  const seats = Object.keys(deal.dealt);
  const counts = seats.map(() => h("span.figure"));
  const place = (seat, n) => h(".place", { "data-seat": seat }, cardBack(), counts[n], h("span.who", names[seat]));
  const places = seats.map(place);

  function show({ cards_left }) {
    for (const [n, seat] of seats.entries()) {
      counts[n].textContent = cards_left[seat];
      places[n].classList.toggle("out", cards_left[seat] === 0);
    }
  }

  return { places, show };
}

export function drawnScreen(deal, names, pileCount, view) {
  const { calls } = deal;
  const last = calls.length - 1;
  const counts = seatCounts(deal, names);
  const piles = h(".piles");
  const oninput = () => cue(slider.valueAsNumber);
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": "Call", oninput });
  let at = 0;
  let speed = 1;
  let timer = null;

  function show(index) {
    const landed = index === at + 1 && calls[index];
    const drawn = (cards) => h(".pile", ...cards.slice(-CARDS_SHOWN).map((call) => lying(call, call === landed)));
    at = index;
    slider.value = at;
    fill(piles, pilesAfter(calls.slice(0, at + 1), pileCount).map(drawn));
    counts.show(calls[at]);
    view.mark(at);
    view.pointAt(calls[at].t);
  }

  function stop() {
    clearTimeout(timer);
    view.setPlaying(false);
  }

  function cue(index) {
    stop();
    show(index);
  }

  function playOn(index) {
    show(index);
    if (at === last) return stop();
    const wait = Math.min(calls[at + 1].t - calls[at].t, LONGEST_WAIT_S) / speed;
    timer = setTimeout(() => playOn(at + 1), wait * 1000);
  }

  return {
    picture: h(".cloth", { "data-piles": pileCount }, counts.places, piles),
    slider,
    speeds: [1, 2, 0.5],
    cue,
    watch: cue,
    stop,
    play() {
      view.setPlaying(true);
      playOn(at === last ? 0 : at);
    },
    setSpeed(to) {
      speed = to;
    },
  };
}
