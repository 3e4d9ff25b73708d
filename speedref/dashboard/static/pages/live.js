import { attempt } from "../lib/api.js";
import { keepAwake } from "../lib/awake.js";
import { namesOf } from "../lib/calls.js";
import { JOKER } from "../lib/cards.js";
import { empty, fill, h, showNotices } from "../lib/dom.js";
import { showQueueLink } from "../shell/main-bar.js";
import { choices } from "../lib/memory.js";
import { offerPhone } from "../lib/phones.js";
import { queueStrip } from "../lib/queue.js";
import { may } from "../lib/role.js";
import { playSignal } from "../lib/signals.js";
import { follow } from "../lib/stream.js";
import { showCalls } from "../live/calls.js";
import { controls } from "../live/controls.js";
import { winners } from "../live/corrections.js";
import { noCamera } from "../live/no-camera.js";
import { picture } from "../live/picture.js";
import { question } from "../live/question.js";
import { changeInWords, showOffer } from "../live/score-notices.js";
import { seats } from "../live/seats.js";
import { saySignal, sayWin } from "../live/speech.js";
import { toCheck } from "../live/to-check.js";
import { rematch, review, victory } from "../live/victory.js";

export function render(main) {
  const state = { board: null, sight: null, status: null, online: true };
  const camera = picture();
  const players = seats((ms) => serverTime(ms));
  const buttons = controls(state);
  const asked = question();
  const doubts = toCheck();
  const [heading, banner, notices, offer] = [h("h1"), h(".banner", { role: "status" }), h(".stack.notices", { role: "status" }), h(".offer", { "data-needs": "play" })];
  const [list, latest, count] = [h("ol.calls"), h("ol.latest.panel", { "aria-label": "The latest call" }), h(".countdown", { "aria-hidden": true })];
  const [queue, upNext] = [queueStrip(), queueStrip({ most: 2 })];
  const [hint, won, frame] = [h("p.muted"), victory(upNext.element, doubts.element), h(".frame", camera.element)];
  const [invitation, welcome] = [h("section.panel.stack.wanted", { hidden: true }), h(".notice.row.spread", { hidden: true, "data-needs": "play" })];
  const jokers = h(".notice.row.spread", { hidden: true }, h("p", "A joker is on the table, and this match has none, so plays with it are not judged."), h("a.button", { href: "/new?jokers=wild", "data-needs": "play" }, "Play with wild jokers"));
  const changed = h("p.notice.changed", { role: "status", hidden: true });
  camera.element.append(h("i.stall-lamp", { "data-lamp": "stall" }), count, banner);
  const table = h(
    ".table",
    h(".row.spread.bar", heading, buttons.element),
    h(".stack.news", changed, offer, jokers, welcome, notices, queue.element, doubts.element),
    h(".view", latest, players.element, invitation, frame, h("section.panel.commentary", h(".row.spread", h("h2", "Play by play"), hint), list)),
    asked.element,
    won.element,
  );
  let checking = false;
  let shown = "", ticks = [];

  function showTrouble() {
    showNotices(notices, state.online ? [state.status?.warning, ...(invitation.hidden ? (state.sight?.advice ?? []) : [])] : ["The referee cannot be reached. Trying again…"]);
  }

  /** With no camera, the QR code takes the picture's place. The check is offered until this screen has had one. */
  function showSetUp() {
    const { board, sight, status } = state;
    const wanted = Boolean(may("play") && status?.takes_phone && sight && !sight.frames && sight.state === "lost");
    if (wanted === invitation.hidden) fill(invitation, wanted && noCamera(sight));
    [invitation.hidden, frame.hidden] = [!wanted, wanted];
    const offered = Boolean(board?.deal === 1 && !board.lines.some(({ call }) => call.ruling) && !board.practice && sight?.state === "watching" && !choices.get("checked"));
    if (offered && welcome.hidden) {
      const later = h("button", { onclick: () => (choices.set("checked", "declined"), showSetUp()) }, "Not now");
      const phone = status?.takes_phone && sight.camera !== "the phone" && h("button", { onclick: offerPhone }, "Use a phone as the camera");
      fill(welcome, h("p", "New here? Half a minute shows whether the camera sees well."), h(".row", h("a.button.primary", { href: "/check" }, "Check my table"), phone, later));
    }
    welcome.hidden = !offered;
  }

  function showBanner() {
    const { board, sight } = state;
    const key = JSON.stringify([board.match, board.phase, board.winner, board.champion, board.paused, sight?.state, checking, board.seats.map(({ name }) => name)]);
    if (shown !== (shown = key)) fill(banner, checking ? checkingBanner() : bannerFor(board, sight));
  }

  function countdown({ signal, pulses }) {
    if (signal !== "countdown") return;
    ticks.forEach(clearTimeout);
    const beats = pulses.filter(({ part }) => part === "stall").map(({ start_s }) => start_s);
    const show = (word, after) => setTimeout(() => fill(count, word && h("b", word)), after * 1000);
    ticks = [...beats.map((start, beat) => show(["3", "2", "1", "Flip!"][beat], start)), show("", beats.length && beats.at(-1) + 1)];
  }

  keepAwake();
  const serverTime = follow({
    online(online) {
      state.online = online;
      main.classList.toggle("offline", !online);
      showTrouble();
    },
    status(status) {
      state.status = status;
      if (!status.table) fill(main, noTable());
      else if (!table.isConnected) fill(main, empty("Setting the table", "The camera is being opened."));
      showTrouble();
    },
    scoreboard(board) {
      if (board.match !== state.board?.match || board.deal !== state.board.deal) {
        document.querySelector("dialog .this-deal")?.closest("dialog").close();
        showOffer(offer, () => state.board);
      }
      state.board = board;
      if (!table.isConnected) fill(main, table);
      const { points, best_of } = board.setup;
      fill(heading, `Deal ${board.deal} `, h("small.muted", points ? `first to ${points} points` : best_of > 1 ? `best of ${best_of}` : "a single deal"));
      const edited = ["This deal has been edited. ", h("a", { href: `/match?id=${board.match}` }, "See its calls")];
      fill(hint, board.edited ? edited : board.lines.length && may("play") ? "Tap a call to correct it." : "Calls appear here as the cards land.");
      const change = h("p", board.change && changeInWords(board));
      if (change.textContent !== changed.textContent) fill(changed, [...change.childNodes]).hidden = !board.change;
      jokers.hidden = board.setup.jokers === "wild" || !board.lines.some(({ call }) => call.card === JOKER);
      [players, buttons, asked, doubts].forEach((part) => part.show(board));
      camera.showCalls(board.lines.map(({ call }) => call));
      camera.start();
      showCalls(list, board);
      showCalls(latest, board, 1);
      if (won.show(board)) sayWin(board);
      showSetUp();
      showBanner();
    },
    sight(sight) {
      state.sight = sight;
      camera.showPiles(sight.piles);
      showSetUp();
      showTrouble();
      if (state.board) showBanner();
    },
    check({ step }) {
      checking = step !== "done";
      if (state.board) showBanner();
    },
    signal(signal) {
      playSignal(signal);
      countdown(signal);
      if (state.board) saySignal(state.board, signal);
    },
    queue(now) {
      [queue, upNext].forEach((strip) => strip.show(now));
      showQueueLink(now);
    },
    call: ({ call }) => call.buzz && players.flood(call),
  });
}

const checkingBanner = () => h("div", h("strong", "Checking the table"), h("p", "Nothing is scored until the check ends."), h("a.button", { href: "/check", "data-needs": "play" }, "See the check"));

function bannerFor(board, sight) {
  const say = (title, ...more) => h("div", h("strong", title), more);
  const name = (seat) => h("bdi.clipped", namesOf(board)[seat]);
  if (board.paused) return say("Paused", h("button.primary", { "data-needs": "play", onclick: () => attempt("/table/controls", "PATCH", { paused: false }) }, "Play on"));
  if (board.phase === "asking") return say("Who won?", winners(board, null));
  if (board.champion) return say([name(board.champion), " wins the match"], h(".row", rematch(board), review(board)));
  if (board.winner) return say([name(board.winner), " wins the deal"], h(".row", h("p", "Deal again when you are ready."), review(board)));
  if (sight && sight.state !== "watching") return say({ opening: "Opening the camera…", lost: "I cannot see", ended: "The video has ended" }[sight.state]);
  if (board.phase === "abandoned") return say("Gather up the cards", h("p", board.match ? "Then deal again." : "The new match starts with the next deal."));
  if (board.phase !== "waiting") return null;
  return board.practice ? say("Practice", h("a.button.primary", { href: "/projector", "data-needs": "play" }, "Open the projector page")) : say("Ready", h("p", "Deal, then turn the middle cards."));
}

const noTable = () =>
  empty(
    "No camera is watching",
    ["Start ", h("code", "speedref run"), " to referee a real game, or ", h("code", "speedref demo"), " to watch a simulated one."],
    h("a.button.primary", { href: "/play", "data-needs": "play" }, "Play on screen"),
    h("a.button", { href: "/video", "data-needs": "play" }, "Referee a video"),
    h("a.button", { href: "/history" }, "Past matches"),
  );
