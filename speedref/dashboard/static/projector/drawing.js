// Draws a scene, as speedref/simulator/scene_painter.py does for the synthetic table.
import { printed } from "../lib/cards.js";
import { fill, svg } from "../lib/dom.js";

export const [WIDTH, HEIGHT] = [1600, 900];

export function draw(layers, { light, lines, cards, labels, markers }) {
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
  const [rank, suit] = printed(face);
  return [
    svg("text", { y: -26, "font-size": 44, fill: ink, textLength: rank.length > 1 ? 58 : null, lengthAdjust: "spacingAndGlyphs" }, rank),
    svg("text", { y: 25, "font-size": 48, fill: ink }, suit),
  ];
}

const back = () => [
  svg("rect", { x: -29.5, y: -44.5, width: 59, height: 89, rx: 4, fill: "#2f6fe0" }),
  svg("path", { d: "M8-30-16 5H-2L-8 30 16-5H2z", fill: "#fff" }),
];
