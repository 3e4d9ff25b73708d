// What can be done with a whole match. `page` is as `editDialog` takes it.
import { api, attempt } from "../lib/api.js";
import { ask, capital, confirmed, dialog, field, h, query, toast, when } from "../lib/dom.js";
import { knownNames, versus } from "../lib/matches.js";
import { may } from "../lib/role.js";
import { editDate } from "./editors.js";
import { dealPath, hasFilm } from "./film-screen.js";
import { offeringReload } from "./saving.js";

const people = (match) => match.seats.filter(({ computer }) => !computer);
const button = (tag, label, needs, act) => h(tag, { "data-needs": needs, onclick: () => Promise.resolve(act()).catch((error) => toast(error.message)) }, label);

/** A title needs a manager, so a device that only plays sends none. */
async function rename(page) {
  const { match, version } = page.detail;
  const text = (name, value, maxlength, list) => h("input", { name, value, maxlength, list, autocomplete: "off" });
  ask({
    title: "Name this match",
    fields: [
      people(match).map(({ seat, name }) => field(`${capital(seat)} seat`, text(seat, name, 40, "known"))),
      may("manage") ? field("Title, if you like", text("title", match.title, 80)) : h("p.muted", "Once the next match has begun, only a device that manages can replace a name."),
      await knownNames(),
    ],
    verb: "Save",
    act: async ({ title, ...names }) => {
      await offeringReload(api(`/matches/${match.id}`, "PATCH", { title, names, version }));
      page.show(await api(`/matches/${match.id}`));
    },
  });
}

async function merge(match) {
  const day = (days) => new Date(Date.parse(match.started) + days * 86_400_000).toJSON();
  const lists = await Promise.all([api(`/matches?limit=200&since=${day(-7)}&before=${day(7)}`), api("/matches")]);
  const near = (other) => Math.abs(Date.parse(other.started) - Date.parse(match.started));
  const layout = ({ level, seats }) => [level, seats.map(({ seat }) => seat).sort()].join();
  const alike = (other) => other.id !== match.id && !other.damaged && layout(other) === layout(match);
  const others = [...new Map(lists.flatMap(({ matches }) => matches).map((other) => [other.id, other])).values()].filter(alike).sort((one, other) => near(one) - near(other));
  if (!others.length) return toast("There is no match like this one to merge with.");
  const option = (other) => h("option", { value: other.id }, `${when(other.started)}: ${versus(other)}, ${other.seats.map(({ score }) => score).join("–")}`);
  ask({
    title: "Merge with another match?",
    fields: [field("The other part", h("select", { name: "match", required: true }, h("option", { value: "" }, "Choose a match"), others.map(option))), h("p.muted", "For a match that was logged in two parts. Their deals become one match with one score. This cannot be undone.")],
    verb: "Merge",
    grave: true,
    act: (values) => api(`/matches/${match.id}/merge`, "POST", values).then(({ id }) => location.replace(`/match?id=${id}`)),
  });
}

async function remove({ id, winner }) {
  const inPlay = winner ? "" : " If it is being played, the deal on the table starts a new match.";
  const sure = await confirmed("Delete this match?", `Its calls and films go for good, and it leaves the players' statistics.${inPlay}`, "Delete");
  if (sure && (await attempt(`/matches/${encodeURIComponent(id)}`, "DELETE"))) location.replace("/history");
}

async function removeFilm(page, deal) {
  if (!(await confirmed(`Delete the film of deal ${deal.number}?`, "It goes for good, with its pictures and replays. The calls stay.", "Delete"))) return;
  await api(`${dealPath(deal)}/film`, "DELETE");
  page.show(await api(`/matches/${deal.match}`));
}

export const deleteButton = (match) => button("button", "Delete", "manage", () => remove(match));

export function actions(page) {
  const { match } = page.detail;
  const named = people(match).some(({ name }) => name);
  function menu() {
    const item = (label, needs, act) => button("button", label, needs, () => (box.close(), act()));
    const exported = h("a.button", { href: `/api/export.json?match=${match.id}`, download: "", onclick: () => box.close() }, "Export");
    const deal = page.detail.deals[query.get("deal") - 1];
    const film = deal && hasFilm(deal) && item(`Delete the film of deal ${deal.number}`, "manage", () => removeFilm(page, deal));
    const items = [item("Rename", "play", () => rename(page)), item("Date", "manage", () => editDate(page)), item("Merge", "manage", () => merge(match)), exported, film, item("Delete the match", "manage", () => remove(match))];
    const box = dialog("This match", h(".menu", items));
  }
  return h(".row.actions", !named && button("button.primary", "Name the players", "play", () => rename(page)), h("button", { onclick: menu, "aria-haspopup": "dialog" }, "More"));
}
