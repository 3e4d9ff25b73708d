// The owner's switch for keeping films, and how much of their room on the disk is used.
import { api } from "../lib/api.js";
import { confirmed, fill, h, toast } from "../lib/dom.js";
import { tick } from "../lib/house-rules.js";
import { counted } from "../lib/matches.js";
import { may } from "../lib/role.js";

const MEGABYTE = 1e6;
const GIGABYTE = 1e9;

function size(bytes) {
  if (bytes < GIGABYTE) return `${Math.ceil(bytes / MEGABYTE)} MB`;
  return `${Number((bytes / GIGABYTE).toFixed(1))} GB`;
}

function about({ keep, can_keep }) {
  if (!can_keep) return "The settings give films no room, so none is kept.";
  if (!keep) return "No new film is written to the disk. Those that were kept stay until you delete them.";
  return "Every paired device can watch them. When the room is used up, the oldest go unless they are starred.";
}

export async function filmKeeping() {
  const keep = tick("keep", "Keep the film of each deal", false);
  const box = keep.querySelector("input");
  const words = h(".stack.room", { role: "status" });
  const remove = h("button", { "data-needs": "manage", onclick: deleteAll }, "Delete every film");
  let state;

  function show(now) {
    state = now;
    const { films, starred, used_bytes, budget_bytes, can_keep } = state;
    const used = `${counted(films, "film")}, ${starred} starred: ${size(used_bytes)} of ${size(budget_bytes)}`;
    const bar = h("progress.wide", { max: budget_bytes, value: used_bytes, "aria-label": "Room used" });
    box.checked = state.keep;
    box.disabled = !can_keep || !may("manage");
    remove.hidden = used_bytes === 0;
    fill(words, h("p.muted", about(state), " The calls always stay."), can_keep && [bar, h("p", used)]);
  }

  async function send(method, body) {
    try {
      show(await api("/films", method, body));
    } catch (error) {
      toast(error.message);
      show(state);
    }
  }

  async function deleteAll() {
    const detail = "Every film and replay goes for good, starred or not. The matches and their calls stay.";
    if (await confirmed("Delete every film?", detail, "Delete")) await send("DELETE");
  }

  box.onchange = () => send("PATCH", { keep: box.checked });
  show(await api("/films"));
  return [keep, words, h(".row", remove)];
}
