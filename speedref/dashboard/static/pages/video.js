// Sends a recording to be refereed, and follows it to its match.
import { api } from "../lib/api.js";
import { field, fill, h } from "../lib/dom.js";
import { DECKS, houseRule, number, select } from "../lib/house-rules.js";
import { dropTarget, resumed, upload } from "../video/upload.js";

export const needs = "play";

/** Each choice of a match's length, by its part of the query. */
const LENGTHS = { "": "One deal, or best of 3 if there are more", "best_of=1": "Each deal is a match", "best_of=3": "Best of 3", "best_of=5": "Best of 5", "best_of=7": "Best of 7", points: "First to a number of points" };

export async function render(main) {
  const [{ scoreboard }, options, films] = await Promise.all([api("/table"), api("/table/options"), api("/films")]);
  const kept = films.keep ? ", and a silent film of the table is kept with the match" : "";
  const usual = (name) => scoreboard?.setup[name] ?? options.properties[name].default;
  const houseRules = options.house_rules.filter((name) => name !== "family").map((name) => houseRule(name, options, usual(name)));
  const players = select("players", { 2: "2", 3: "3", 4: "4" }, String(usual("players")));
  const [length, points] = [select("", LENGTHS, ""), number("points", usual("points") || 25, 1, 999, { required: true, disabled: true })];
  const pointsField = Object.assign(field("Points to win", points), { hidden: true });
  length.onchange = () => (pointsField.hidden = points.disabled = length.value !== "points");
  const rules = h("form.stack", field("The match", length), pointsField, h(".grid", { style: { "--least": "15rem" } }, field("Players", players), field("Cards each", number("cards_each", usual("cards_each"), 1, 33, { required: true })), field("Letters on the court cards", select("deck", DECKS, "auto")), field("Slow motion: frames a second", number("fps", null, 1, 1000, { placeholder: "as in the file" }))), h("div", houseRules.map(({ control }) => control)));
  const file = h("input", { type: "file", accept: "video/*,.mkv,.h264", hidden: true, onchange: () => file.files[0] && send(file.files[0]) });
  const zone = h("section.panel.zone");

  function send(video) {
    if (zone.querySelector("progress") || !rules.reportValidity()) return;
    const data = new FormData(rules);
    upload(zone, video, { ...Object.fromEntries(new URLSearchParams(length.value)), ...Object.fromEntries([...data].filter(([, value]) => value)), ...Object.fromEntries(houseRules.map(({ name, chosen }) => [name, chosen(data)])) }).then(offer);
    file.value = "";
  }

  function offer(ending) {
    fill(zone, ending, h("h2", "Drop a video here"), h("button.primary", { onclick: () => file.click() }, "Choose a video"), h("p.muted", `Filmed from above, from before the middle cards are turned. Up to 8 GB. It is deleted once it has been judged${kept}.`));
  }

  resumed(zone).then(offer);
  dropTarget(send);
  fill(main, h(".stack.narrow", h("h1", "Referee a video"), zone, file, h("section.panel.stack", h("h2", "How it was played"), rules)));
}
