// Draws the scene that the table holds. With ?corners, it is the page for setting the projection's corners by hand.
import { api, attempt } from "../lib/api.js";
import { SUITS, spoken } from "../lib/cards.js";
import { coachingPanel } from "../lib/coaching.js";
import { empty, fill, h, query, svg, toast } from "../lib/dom.js";
import { playSignal } from "../lib/signals.js";
import { follow } from "../lib/stream.js";

const [WIDTH, HEIGHT] = [1600, 900];
const TOOLS_MS = 2500;
const PICTURE_MS = 300;

export const bare = !query.has("corners");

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
  const pad = (name, label) => h("button", { class: name, onpointerdown: press(name), onclick: (event) => event.detail || press(name)(event) }, label);
  const pads = h(".pads", { hidden: true }, pad("stall", "Ready, or stuck"), pad("slap", "Slap"));
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.());
  const recalibrate = () => attempt("/projector/calibration", "DELETE");
  const pause = () => attempt("/table/controls", "PATCH", { paused: !board?.paused });
  const tool = (label, key, onclick) => h("button", { onclick: (event) => (event.detail && event.currentTarget.blur(), onclick()) }, label, h("kbd", key));
  const byHand = h("a.button", { href: "/projector?corners", target: "_blank" }, "Set corners");
  const tools = h(".tools.row", tool("Full screen", "F", fullScreen), tool("Pause", "P", pause), tool("Recalibrate", "C", recalibrate), byHand);
  fill(main, h(".projection", stage, notice, coach, tools, pads), said);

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
    const onLevel = (level) => attempt("/projector/level", "PUT", { level });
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

  const keys = { " ": press("stall"), enter: press("slap"), f: fullScreen, p: pause, c: recalibrate };
  addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    const onControl = event.target.closest("button, a") && [" ", "Enter"].includes(event.key);
    if (!action || onControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action(event);
  });
  for (const gesture of ["pointermove", "pointerdown"]) {
    addEventListener(gesture, () => {
      main.classList.add("pointing");
      clearTimeout(hideTools);
      hideTools = setTimeout(() => main.classList.remove("pointing"), TOOLS_MS);
    });
  }
}

function draw(layers, { light, lines, cards, labels, markers }) {
  fill(layers.light, light && svg("rect", { y: light.top, width: WIDTH, height: HEIGHT - light.top, fill: "#fff", opacity: light.level }));
  fill(layers.lines, lines.map(({ points, width, colour }) =>
    svg("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" "), stroke: colour, "stroke-width": width })));
  fill(layers.labels, labels.map(({ x, y, text, size, colour }) =>
    svg("text", { x, y, "font-size": size, fill: colour }, text.replace(/[♠♥♦♣]/g, "$&\uFE0E"))));
  for (const label of layers.labels.children) {
    // Whatever the font, no word may stray off the picture or over a marker.
    const room = label.getAttribute("y") < 150 ? 310 : WIDTH - 40;
    if (label.getComputedTextLength() > room) label.setAttribute("font-size", (label.getAttribute("font-size") * room) / label.getComputedTextLength());
  }
  fill(layers.markers, markers.map(marker));
  const before = new Map([...layers.cards.children].map((element) => [Number(element.dataset.key), element]));
  fill(layers.cards, cards.map((card) => placed(before.get(card.key), card)));
}

function marker({ x, y, size, cells }) {
  const white = cells.flatMap((row, down) => [...row].map((cell, across) => (cell === "1" ? `M${across} ${down}h1v1h-1z` : "")));
  const transform = `translate(${x - size / 2} ${y - size / 2}) scale(${size / cells.length})`;
  return svg("g", { transform }, svg("rect", { width: cells.length, height: cells.length }), svg("path", { d: white.join(""), fill: "#fff" }));
}

/** A card is drawn 100 long, and glides from wherever it is now. */
function placed(element, { key, x, y, length, face, glide_s }) {
  const to = `translate(${x}px, ${y}px) scale(${length / 100})`;
  const from = element && element.dataset.to !== to && getComputedStyle(element).transform;
  element ??= svg("g", { "data-key": key });
  if (element.dataset.face !== (face ?? "")) fill(element, svg("rect", { x: -35, y: -50, width: 70, height: 100, rx: 7, fill: "#fff", stroke: "#000" }), face ? front(face) : back());
  Object.assign(element.dataset, { to, face: face ?? "" });
  element.style.transform = to;
  if (from) {
    element.getAnimations().forEach((glide) => glide.cancel());
    element.animate({ transform: [from, to] }, { duration: glide_s * 1000, easing: "cubic-bezier(0.33, 0.67, 0.67, 1)" });
  }
  return element;
}

function front(face) {
  const ink = "HD".includes(face.at(-1)) ? "#e00018" : "#000";
  const rank = face.slice(0, -1);
  return [
    svg("text", { y: -26, "font-size": 44, fill: ink, textLength: rank.length > 1 ? 58 : null, lengthAdjust: "spacingAndGlyphs" }, rank),
    svg("text", { y: 25, "font-size": 48, fill: ink }, SUITS[face.at(-1)]),
  ];
}

const back = () => [
  svg("rect", { x: -29.5, y: -44.5, width: 59, height: 89, rx: 4, fill: "#2f6fe0" }),
  svg("path", { d: "M8-30-16 5H-2L-8 30 16-5H2z", fill: "#fff" }),
];

async function setCorners(main) {
  const { scene } = await api("/projector");
  if (!scene?.on_table) return fill(main, empty("There is no projector to set", "Start the table with speedref run --practice, and a projector as its display."));

  // The picture has a border as wide as this share of it, for corners that the camera cannot see.
  const BORDER = 0.1;
  const corners = [[0.15, 0.1], [0.85, 0.1], [0.85, 0.9], [0.15, 0.9]];
  const outline = svg("polygon");
  const picture = h("img", { alt: "What the camera sees", draggable: "false" });
  const refresh = () => setTimeout(() => (picture.src = `/api/table/picture.jpg?at=${Date.now()}`), PICTURE_MS);
  picture.onload = picture.onerror = refresh;
  refresh();

  const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const handles = ["Far left, green", "Far right", "Near right", "Near left"].map((name, corner) =>
    h("button.corner", {
      "aria-label": `${name} corner. Arrow keys move it.`,
      onpointerdown: (event) => event.target.setPointerCapture(event.pointerId),
      onpointermove(event) {
        const { left, top, width, height } = picture.getBoundingClientRect();
        if (event.target.hasPointerCapture(event.pointerId)) move(corner, [(event.clientX - left) / width, (event.clientY - top) / height]);
      },
      onkeydown(event) {
        if (!STEPS[event.key]) return;
        event.preventDefault();
        move(corner, corners[corner].map((share, axis) => share + STEPS[event.key][axis] * (event.shiftKey ? 0.02 : 0.002)));
      },
    }));

  function move(corner, place) {
    corners[corner] = place.map((share) => Math.min(Math.max(share, -BORDER), 1 + BORDER));
    handles[corner].style.left = `${100 * corners[corner][0]}%`;
    handles[corner].style.top = `${100 * corners[corner][1]}%`;
    outline.setAttribute("points", corners.join(" "));
  }
  corners.forEach((place, corner) => move(corner, place));

  const save = async () => (await attempt("/projector/calibration", "PUT", { corners })) && toast("Saved. Now follow the projection.");
  const automatic = async () => (await attempt("/projector/calibration", "DELETE")) && toast("Looking for the markers.");
  fill(main, h(".stack.corners",
    h("h1", "The projector's corners"),
    h("p.muted", "For when the camera cannot make out the markers. Drag each ring onto a corner of the projected picture, the green ring onto the green corner. If no corners are projected, first press Find them automatically."),
    h(".surround", h(".picture", picture, svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true }, outline), handles)),
    h(".row.end", h("button", { onclick: automatic }, "Find them automatically"), h("button.primary", { onclick: save }, "Use these corners"))));
}
