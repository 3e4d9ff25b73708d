// Shows the scene that the table holds. With ?corners, it is the page for setting the projection's corners by hand.
import { api, attempt } from "../lib/api.js";
import { keepAwake } from "../lib/awake.js";
import { spoken } from "../lib/cards.js";
import { LEVELS, coachingPanel } from "../lessons/coaching.js";
import { capital, fill, h, query, svg } from "../lib/dom.js";
import { onGameKey, padHandlers } from "../lib/presses.js";
import { playSignal } from "../lib/signals.js";
import { follow } from "../lib/stream.js";
import { setCorners } from "../projector/corners.js";
import { HEIGHT, WIDTH, draw } from "../projector/drawing.js";

const TOOLS_MS = 2500;
const SHOWN_MS = 500;

export const bare = !query.has("corners");
export const needs = "play";

export async function render(main) {
  return bare ? project(main) : setCorners(main);
}

function project(main) {
  const layers = Object.fromEntries(["light", "lines", "cards", "labels", "markers"].map((name) => [name, svg("g", { class: name })]));
  const stage = svg("svg.stage", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" }, Object.values(layers));
  const said = h("p.unseen", { "aria-live": "polite" });
  const notice = h("p.trouble", { hidden: true, role: "status" });
  const coach = h(".coach", { hidden: true });
  const press = (pad) => (event) => attempt("/table/presses", "POST", { pad, t: serverTime(event.timeStamp) });
  const pad = (name, label) => h("button", { class: name, ...padHandlers(press(name)) }, label);
  const pads = h(".pads", { hidden: true }, pad("stall", "Ready, or stuck"), pad("slap", "Slap"));
  // An iPhone has no full screen for a page.
  const fullScreen = document.fullscreenEnabled && (() => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()));
  const recalibrate = () => attempt("/projector/calibration", "DELETE");
  const pause = () => attempt("/table/controls", "PATCH", { paused: !board?.paused });
  const tool = (label, key, onclick) => h("button", { onclick: (event) => (event.detail && event.currentTarget.blur(), onclick()) }, label, h("kbd", key));
  const byHand = h("a.button", { href: "/projector?corners", target: "_blank" }, "Set corners");
  const onLevel = (level) => attempt("/projector/level", "PUT", { level });
  const levels = h(
    "select",
    { "aria-label": "Start a new match at another level", onchange: () => (onLevel(levels.value), (levels.value = ""), levels.blur()) },
    h("option", { value: "", hidden: true }, "New match"),
    Object.keys(LEVELS).map((level) => h("option", { value: level }, capital(level))),
  );
  const tools = h(".tools.row", fullScreen && tool("Full screen", "F", fullScreen), tool("Pause", "P", pause), levels, tool("Recalibrate", "C", recalibrate), byHand);
  fill(main, h("h1.unseen", "Projector"), h(".projection", stage, notice, coach, tools, pads), said);

  let scene, board, coached, hideTools;
  const troubles = { online: "", table: "", camera: "" };
  function warn(kind, text) {
    troubles[kind] = text;
    notice.textContent = Object.values(troubles).find(Boolean) ?? "";
    notice.hidden = !notice.textContent;
  }

  async function coachAfterDeal() {
    const resting = ["won", "clearing", "ready"].includes(scene?.phase);
    const deal = resting && board?.winner ? `${board.match}/${board.deal}` : null;
    if (deal === coached) return;
    coached = deal;
    coach.hidden = true;
    if (!deal) return;
    const panel = await coachingPanel(board.match, { deal: board.deal, onLevel });
    if (coached !== deal) return;
    fill(coach, panel).hidden = false;
    // It is laid out at one width, and then made to fill its place in the projection.
    panel.style.scale = Math.min(coach.clientWidth / panel.offsetWidth, coach.clientHeight / panel.offsetHeight);
  }

  const serverTime = follow({
    scene(next) {
      scene = next;
      draw(layers, scene);
      main.dataset.phase = scene.phase;
      pads.hidden = scene.on_table;
      byHand.hidden = !scene.on_table;
      const piles = scene.piles.map(({ card }, pile) => card && `${pile ? "Right" : "Left"} pile: ${spoken(card)}.`);
      stage.setAttribute("aria-label", (said.textContent = [scene.prompt, ...piles].filter(Boolean).join(" ") || "The table"));
      coachAfterDeal();
    },
    scoreboard(next) {
      board = next;
      warn("table", board.practice ? "" : "This table is not practising. Start it with: speedref run --practice");
      coachAfterDeal();
    },
    status: ({ table }) => table || warn("table", "There is no camera here. Start one with: speedref run --practice"),
    sight: ({ state, advice }) => warn("camera", state === "watching" ? "" : (advice[0] ?? "Waiting for the camera")),
    online: (up) => warn("online", up ? "" : "The referee cannot be reached. Trying again."),
    signal: playSignal,
  });

  // The table stops the computer when this falls silent, so say nothing while the scene may be stale or out of sight.
  (async function keepSayingShown() {
    if (scene && !troubles.online && !document.hidden) await api("/projector/shown", "POST").catch(() => {});
    setTimeout(keepSayingShown, SHOWN_MS);
  })();

  const keys = { " ": press("stall"), enter: press("slap"), f: fullScreen, p: pause, c: recalibrate };
  onGameKey(({ key }) => keys[key.toLowerCase()]);

  function showTools() {
    main.classList.add("pointing");
    clearTimeout(hideTools);
    hideTools = setTimeout(() => main.classList.remove("pointing"), TOOLS_MS);
  }
  // Not as a finger lands or slides: the rest of its tap would go to whatever had appeared under it.
  main.addEventListener("click", ({ target }) => pads.contains(target) || showTools());
  addEventListener("pointermove", ({ pointerType }) => pointerType === "mouse" && showTools());
  keepAwake();
}
