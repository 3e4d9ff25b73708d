import { tone } from "../lib/signals.js";
import { choices } from "../lib/memory.js";

const tune = (notes, beat, options) => notes.forEach((hz, n) => tone(hz, beat * 0.9, { after: n * beat, ...options }));
const RUN_HZ = [523, 587, 659, 784, 880, 1047, 1175, 1319];

const SOUNDS = {
  /** Each card of a run is a step higher. */
  play: (run) => tone(RUN_HZ[Math.min(run, RUN_HZ.length - 1)], 0.05, { volume: 0.12 }),
  rival: () => tone(262, 0.04, { volume: 0.12 }),
  deal: () => tune([330, 349, 370, 392, 415], 0.07, { volume: 0.05 }),
  tick: () => tone(440, 0.05, { shape: "sine" }),
  flip: () => tone(880, 0.12, { shape: "sine" }),
  foul: () => tone(130, 0.2, { shape: "sawtooth", volume: 0.08 }),
  late: () => tune([392, 311], 0.08, { volume: 0.1 }),
  win: () => (tune([523, 659, 784, 1047], 0.11), [784, 1047, 1319].forEach((hz) => tone(hz, 0.6, { after: 0.48, volume: 0.08 }))),
  loss: () => tune([392, 349, 294], 0.18, { shape: "sine" }),
};

export const muted = () => choices.get("muted") === "yes";
export const mute = (on) => choices.set("muted", on ? "yes" : "");
export const sound = (name, detail) => muted() || SOUNDS[name](detail);
