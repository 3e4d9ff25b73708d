// Shows a deal's film in step with its calls. It is a screen, as player.js describes one.
import { api } from "../lib/api.js";
import { clock, h } from "../lib/dom.js";
import { seatCounts } from "./drawn-screen.js";

/** A call is shown from this long before it, which is enough to see the hand set off. */
const BEFORE_S = 1;
/** And until this long after it, when the hand has let go. */
const AFTER_S = 0.5;
/** A seek goes this far into its frame, since browsers round times and might show the frame before. */
const INTO_FRAME_S = 0.002;

/** Under /api. */
export const dealPath = (deal) => `/matches/${encodeURIComponent(deal.match)}/deals/${deal.number}`;

/** A deal that is still being played has no film yet. */
export const hasFilm = ({ film, winner }) => Boolean(film && (winner || !film.filming));

export function filmScreen(deal, names, view) {
  const { calls } = deal;
  const counts = seatCounts(deal, names);
  const video = h("video", { playsinline: true, preload: "auto", "aria-label": `The film of deal ${deal.number}` });
  const stamp = h("span.stamp", { "aria-hidden": true });
  const slider = h("input", { type: "range", min: 0, max: 0, "aria-label": "Frame" });
  /** It is replaced when the frames' times have been fetched. */
  let film = { ...deal.film, times: [0], gaps: [] };
  let marked = null;
  /** The call that was asked for. It stays marked on the way to it, though it has yet to happen. */
  let wanted = null;
  /** Whether to stop once that call has been seen. */
  let stopsAfter = false;
  let frameRequest = null;
  let failed = false;

  const timeOf = (index) => calls[index].t - film.starts_at;
  const frameAt = (time) =>
    Math.max(
      0,
      film.times.findLastIndex((start) => start <= time + INTO_FRAME_S / 2),
    );
  const lastCallAt = (time) =>
    Math.max(
      0,
      calls.findLastIndex((_, index) => timeOf(index) <= time),
    );

  function show() {
    if (failed) return;
    const time = video.currentTime;
    const index = wanted ?? lastCallAt(time);
    const since = Math.max(time - timeOf(0), 0);
    if (index !== marked) view.mark(index);
    marked = index;
    counts.show(calls[lastCallAt(time)]);
    view.pointAt(time + film.starts_at);
    slider.value = frameAt(time);
    stamp.textContent = `${clock(since)}.${String(Math.floor(since * 100) % 100).padStart(2, "0")}`;
    slider.setAttribute("aria-valuetext", stamp.textContent);
  }

  /** Runs for each painted frame while the film plays. */
  function follow() {
    cancelAnimationFrame(frameRequest);
    if (video.paused) return;
    const time = video.currentTime;
    const gap = film.gaps.find(([from, to]) => from <= time && time < to);
    if (gap) video.currentTime = gap[1] + INTO_FRAME_S;
    if (wanted !== null && stopsAfter && time >= timeOf(wanted) + AFTER_S) video.pause();
    if (wanted !== null && !stopsAfter && time >= timeOf(wanted)) wanted = null;
    show();
    frameRequest = requestAnimationFrame(follow);
  }

  function seek(time, index = null) {
    wanted = index;
    video.currentTime = Math.min(Math.max(time, 0), film.seconds);
    show();
  }

  function seekFrame(frame) {
    video.pause();
    seek(film.times[Math.min(Math.max(frame, 0), film.times.length - 1)] + INTO_FRAME_S);
  }

  /** A pause that overtakes the start rejects it, and a film that cannot be played has its own event. */
  const start = () => video.play().catch(() => {});

  function play() {
    if (video.ended) wanted = null;
    stopsAfter = false;
    start();
  }

  function fail(why) {
    if (failed) return;
    failed = true;
    video.pause();
    view.fail(why);
  }

  function showPlaying() {
    if (!failed) view.setPlaying(!video.paused);
    follow();
  }

  async function load() {
    film = await api(`${dealPath(deal)}/film`);
    slider.max = film.times.length - 1;
    video.src = `/api${dealPath(deal)}/film.mp4`;
  }

  video.muted = true;
  video.onplay = showPlaying;
  video.onpause = showPlaying;
  video.onseeked = show;
  video.onclick = () => (video.paused ? play() : video.pause());
  video.onerror = () => fail("This browser could not play the film, so the cards are drawn.");
  video.onloadedmetadata = () => wanted !== null && seek(timeOf(wanted) - BEFORE_S, wanted);
  slider.oninput = () => seekFrame(slider.valueAsNumber);
  load().catch(({ message }) => fail(`${message.replace(/\.$/, "")}. The cards are drawn instead.`));

  return {
    picture: h(".screen", { tabindex: -1 }, video, stamp, counts.places),
    slider,
    speeds: [1, 0.5, 0.25, 0.125],
    play,
    stop: () => video.pause(),
    stepFrame: (by) => seekFrame(frameAt(video.currentTime) + by),
    cue(index) {
      video.pause();
      seek(timeOf(index) - BEFORE_S, index);
    },
    /** A film that is playing goes on from there. One that is not plays just that call. */
    watch(index) {
      stopsAfter ||= video.paused;
      seek(timeOf(index) - BEFORE_S, index);
      start();
    },
    setSpeed(speed) {
      video.defaultPlaybackRate = speed;
      video.playbackRate = speed;
    },
  };
}
