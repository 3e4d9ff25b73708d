import { api, attempt } from "../lib/api.js";
import { dialog, empty, field, fill, h, query, toast, when } from "../lib/dom.js";
import { allPlayers, counted, isDated, matchCard, nextPage } from "../lib/matches.js";

/** The start of a day by this device's clock, for the API. */
function midnight(day, later = 0) {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + later);
  return start.toJSON();
}

function dayName(iso) {
  const [day, today] = [new Date(iso), new Date()];
  if (day.toDateString() === today.toDateString()) return "Today";
  const year = day.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return day.toLocaleDateString([], { weekday: "long", day: "numeric", month: "long", year });
}

const given = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

/** Clocks that are this close agree. The log would not date a match again for less. */
const NEAR_ENOUGH_MS = 120_000;

/** A Pi has no clock of its own, so with no network it cannot know the date. */
async function clockNotice(redraw) {
  const { now, sure } = await api("/clock");
  const tell = async () => {
    if (!(await attempt("/clock", "PUT", { now: new Date() }))) return;
    notice.remove();
    toast("speedref has the time. The matches since it started have their true dates.");
    redraw();
  };
  const words = h("p", `speedref has not been given the time, and thinks that it is ${when(now)}. Matches are kept in order, but their dates may be wrong.`);
  const notice = h(".notice.stack", words, h(".row", { "data-needs": "manage" }, h("button.primary", { onclick: tell }, "Use this device's time")));
  return !sure && Math.abs(Date.parse(now) - Date.now()) > NEAR_ENOUGH_MS && notice;
}

export async function render(main) {
  const player = h("select", { name: "player" });
  const day = (name) => h("input", { type: "date", name, max: "9998-12-31", value: query.get(name) });
  const filters = h("form.filters", { role: "search", onchange: () => show().catch(complain) }, field("Player", player), field("From", day("from")), field("To", day("to")));
  const list = h(".stack");
  const more = h("button", { hidden: true, onclick: () => showMore().catch(complain) }, "Earlier matches");
  const file = h("input", { type: "file", accept: ".json,application/json", hidden: true, onchange: importFile });
  let [search, next, turn] = [null, null, 0];

  const complain = (error) => toast(error.message);

  async function offerPlayers(chosen) {
    const players = await allPlayers();
    fill(player, h("option", { value: "" }, "Everybody"), players.map(({ id, name }) => h("option", { value: id, selected: String(id) === chosen }, name)));
  }

  function add(page) {
    for (const match of page.matches) {
      const name = isDated(match) ? dayName(match.started) : "No date";
      if (list.lastChild?.firstChild.textContent !== name) list.append(h("section.day", h("h2", name), h(".matches")));
      list.lastChild.lastChild.append(matchCard(match));
    }
    more.hidden = !(next = page.next);
  }

  async function show() {
    const chosen = Object.fromEntries(new FormData(filters));
    search = given({ player: chosen.player, since: chosen.from && midnight(chosen.from), before: chosen.to && midnight(chosen.to, 1) });
    history.replaceState(null, "", `/history?${given(chosen)}`.replace(/\?$/, ""));
    const mine = ++turn;
    const page = await api(`/matches?limit=24&${search}`);
    if (mine !== turn) return;
    fill(list);
    add(page);
    filters.hidden = !page.matches.length && !String(search);
    if (page.matches.length) return;
    const clear = h("a.button", { href: "/history" }, "Show every match");
    const start = [h("a.button.primary", { href: "/" }, "Go to the table"), h("a.button", { href: "/play", "data-needs": "play" }, "Play on screen")];
    fill(list, filters.hidden ? empty("No matches yet", "Turn the middle cards. Every match is kept here from its first flip.", start) : empty("No match fits", "Try another player, or other days.", clear));
  }

  async function showMore() {
    const [mine, shown] = [++turn, list.querySelectorAll(".match").length];
    const page = await nextPage(next);
    if (mine !== turn) return;
    add(page);
    list.querySelectorAll(".match")[shown]?.focus({ preventScroll: true });
  }

  async function importFile() {
    const [chosen] = file.files;
    if (!chosen) return;
    const outcome = h("p", { role: "status" }, `Reading ${chosen.name}…`);
    dialog("Import", outcome);
    try {
      const { added, extended, known, notes = [] } = await api("/import", "POST", chosen);
      await offerPlayers(player.value);
      await show();
      const others = [extended > 0 && ` ${extended} brought up to date.`, known > 0 && ` ${known} already here.`];
      fill(outcome, `${counted(added, "match", "matches")} added.`, others, notes.map((note) => h("span.note", note)));
    } catch (error) {
      const advice = [400, 413].includes(error.status) ? "Nothing was imported." : "Import it again to add the rest. No match is added twice.";
      fill(outcome, `${error.message.replace(/\.$/, "")}. ${advice}`).classList.add("notice");
    }
    file.value = "";
  }

  function offerExport() {
    const zone = new URLSearchParams({ zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
    const link = (suffix, text, more = "") => [h("a.button", { href: `/api/export.${suffix}?${search}${more}`, download: "" }, `Export ${suffix.toUpperCase()}`), h("p.muted", text)];
    dialog(
      String(search) ? "Export the matches found" : "Export every match",
      h(".exports", link("json", "Every card and call, to import into another speedref. No films."), link("csv", "Each player's figures in each deal, for a spreadsheet.", `&${zone}`)),
    );
  }

  const [clock] = await Promise.all([clockNotice(() => show().catch(complain)), offerPlayers(query.get("player"))]);
  await show();
  const actions = h(
    ".row.actions",
    h("a.button", { href: "/result", "data-needs": "play" }, "Enter a result"),
    h("a.button", { href: "/video", "data-needs": "play" }, "Referee a video"),
    h("button", { "data-needs": "manage", onclick: () => file.click() }, "Import"),
    h("button", { onclick: offerExport }, "Export"),
    h("a.button", { href: "/backups", "data-needs": "manage" }, "Backups"),
    file,
  );
  main.append(h(".stack", h(".row.spread", h("h1", "History"), actions), clock, filters, list, h(".row.more", more)));
}
