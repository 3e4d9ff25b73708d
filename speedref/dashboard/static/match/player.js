// Plays a logged deal again beside its play by play: from its film, or with drawn cards where there is none.
import { worded } from "../lib/calls.js";
import { clock, fill, h, svg } from "../lib/dom.js";
import { cardsLeftPanel } from "./cards-left.js";
import { drawnScreen } from "./drawn-screen.js";
import { filmScreen, hasFilm } from "./film-screen.js";

const REPLAYS = { race: "Photo finish", foul: "Replay", doubt: "Replay", finish: "Replay" };
const SPEED_NAMES = { 0.5: "½", 0.25: "¼", 0.125: "⅛" };
const ICONS = {
  previous: "M5 5h3v14H5zM20 5v14L9 12z",
  next: "M16 5h3v14h-3zM4 5v14l11-7z",
  back: "M15 4l2 2-6 6 6 6-2 2-8-8z",
  on: "M9 4L7 6l6 6-6 6 2 2 8-8z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
};
const icon = (name) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

const control = (label, name, key, onclick) =>
  h("button", { "aria-label": label, title: `${label} (${key})`, onclick }, icon(name));

/** The film shows all that a replay does, but for the margin of a race. */
function replayLink(deal, call) {
  const href = `/replay?match=${deal.match}&call=${call.id}`;
  const adds = hasFilm(deal) ? call.replay === "race" : call.replay;
  return adds && h("a.film", { href }, `${REPLAYS[call.replay]} ›`);
}

/** The index of the last call before the first card is played. */
function opening(calls) {
  const firstPlay = calls.findIndex(({ event }) => !["deal", "flip"].includes(event));
  return Math.max(firstPlay - 1, 0);
}

/**
 * Returns the element, which has `stop()`, `shown()`, the index of the call that it is at, and `watch(index)`.
 * It starts at `from`, if that is given. `above` and `below` go round the calls' rows, and in each goes
 * `beside(call, cue)`, where `cue()` stops the player at that call.
 *
 * A screen has `picture`, `slider` and `speeds`, and `cue(index)`, `watch(index)`, `play()`, `stop()` and
 * `setSpeed(speed)`. A film also has `stepFrame(by)`. It tells `view` what it is showing.
 */
export function player(deal, names, pileCount, { from, above, beside, below }) {
  const { calls } = deal;
  const began = calls[0].t;
  const timed = (call) => [h("time.muted", clock(call.t - began)), worded(call, names)];
  let at = Math.min(from ?? opening(calls), calls.length - 1);
  let playing = false;
  let screen;

  const watch = (index) => screen.watch(Math.min(Math.max(index, 0), calls.length - 1));
  const playOrPause = () => (playing ? screen.stop() : screen.play());
  const stage = h("section.felt.stage", { "aria-label": `Deal ${deal.number}, play by play` });
  const caption = h(".caption", { "aria-live": "polite" });
  const toggle = h("button.primary", { title: "Play or pause (Space)", onclick: playOrPause });
  const speed = h("button.speed", { title: "Speed (S)", onclick: nextSpeed });
  const cardsLeft = cardsLeftPanel(deal, names, watch);
  const rows = calls.map((call, index) => {
    const line = h("button.quiet", { tabindex: -1, onclick: () => watchFromList(index) }, timed(call));
    return h(
      "li",
      line,
      replayLink(deal, call),
      beside(call, () => screen.cue(index)),
    );
  });
  const list = h("ol.calls", { tabindex: 0, "aria-label": "The calls" }, rows);

  const view = {
    mark(index) {
      rows[at].removeAttribute("aria-current");
      at = index;
      rows[at].setAttribute("aria-current", "step");
      keepInSight();
      fill(caption, timed(calls[at]), replayLink(deal, calls[at]));
    },
    pointAt: (t) => cardsLeft.pointAt(Math.max(t - began, 0)),
    setPlaying(now) {
      playing = now;
      fill(toggle, icon(now ? "pause" : "play")).setAttribute("aria-label", now ? "Pause" : "Play");
    },
    fail: (why) => mount(drawnScreen(deal, names, pileCount, view), h("p.muted.no-film", { role: "status" }, why)),
  };

  /** A row that is in sight stays where it is, so that the list never moves under a finger that tapped it. */
  function keepInSight() {
    const top = rows[at].offsetTop - list.scrollTop;
    const inSight = top >= 0 && top + rows[at].offsetHeight <= list.clientHeight;
    if (!inSight) list.scrollTop = rows[at].offsetTop - list.clientHeight / 3;
  }

  function watchFromList(index) {
    watch(index);
    list.focus({ preventScroll: true });
    screen.picture.scrollIntoView({ block: "nearest" });
  }

  function setSpeed(to) {
    screen.setSpeed(to);
    speed.value = to;
    speed.textContent = `${SPEED_NAMES[to] ?? to}×`;
    speed.setAttribute("aria-label", `Speed ${speed.textContent}`);
  }

  function nextSpeed() {
    const next = screen.speeds.indexOf(Number(speed.value)) + 1;
    setSpeed(screen.speeds[next % screen.speeds.length]);
  }

  function mount(next, footnote) {
    screen = next;
    const controls = h(
      ".controls",
      control("Previous call", "previous", "←", () => watch(at - 1)),
      screen.stepFrame && control("Back one frame", "back", ",", () => screen.stepFrame(-1)),
      toggle,
      screen.stepFrame && control("On one frame", "on", ".", () => screen.stepFrame(1)),
      control("Next call", "next", "→", () => watch(at + 1)),
      speed,
    );
    fill(stage, screen.picture, caption, screen.slider, controls, footnote);
    view.setPlaying(false);
    setSpeed(1);
    screen.cue(at);
  }

  function actionFor({ key, target }) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ...(target === list && { ArrowUp: -1, ArrowDown: 1 }) }[key];
    if (step) return target !== screen.slider && (() => watch(at + step));
    if (key === " ") return !target.closest("button, a") && playOrPause;
    if (key === "," || key === ".") return () => screen.stepFrame?.(key === "," ? -1 : 1);
    return key.toLowerCase() === "s" && nextSpeed;
  }

  function onkeydown(event) {
    const action = !(event.altKey || event.ctrlKey || event.metaKey) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  mount(hasFilm(deal) ? filmScreen(deal, names, view) : drawnScreen(deal, names, pileCount, view));
  requestAnimationFrame(keepInSight); // It is not on the page yet.
  const heading = h(".row.spread", h("h2", "Play by play"), above);
  const commentary = h("section.panel.commentary", heading, list, below);
  const element = h(".playback", { onkeydown }, stage, commentary, cardsLeft.element);
  return Object.assign(element, { stop: () => screen.stop(), shown: () => at, watch: watchFromList });
}
