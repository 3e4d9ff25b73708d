// Form controls for the options of a match.
import { capital, field, h } from "./dom.js";

export const DECKS = { auto: "Work it out", english: "English: J Q K", german: "German: B D K", french: "French: V D R", dutch: "Dutch: B V H" };

export const select = (name, options, chosen) => h("select", { name }, Object.entries(options).map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
export const tick = (name, label, checked) => h("label.tick", h("input", { type: "checkbox", name, checked }), label);
export const number = (name, value, min, max, more) => h("input", { type: "number", name, value, min, max, ...more });

/** The control for one option of the JSON Schema, and how to read it from the form's data. */
export function houseRule(name, { properties, $defs }, value) {
  const { title, type, $ref, default: off, minimum, maximum } = properties[name];
  const choices = type === "boolean" ? [false, true] : $defs[$ref?.split("/").at(-1)]?.enum;
  if (!choices) return { name, control: field(title, number(name, value, minimum, maximum, { required: true, step: "any" })), chosen: (data) => Number(data.get(name)) };
  if (choices.length > 2) return { name, control: field(title, select(name, Object.fromEntries(choices.map((one) => [one, capital(one)])), value)), chosen: (data) => data.get(name) };
  const on = choices.find((one) => one !== off);
  return { name, control: tick(name, title, value === on), chosen: (data) => (data.has(name) ? on : off) };
}
