// Who is best tonight and of all time. With ?tv it has no controls, and shows the two in turn.
import { api } from "../lib/api.js";
import { keepAwake } from "../lib/awake.js";
import { ratingLine } from "../lib/charts.js";
import { empty, fill, h, query, showNotices } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { queueStrip } from "../lib/queue.js";
import { follow } from "../lib/stream.js";
import { SHOWN_IN_RANKING, toldApart } from "../standings/told-apart.js";

export const bare = query.has("tv");

const PERIODS = { tonight: "Tonight", all: "All time" };
/** The hour at which last night ends. */
const DAWN = 6;
/** Edits, entered results and other tables' matches are not on the stream. */
const REFRESH_MS = 15_000;
/** A win reaches a page a moment before it reaches the log. */
const LOG_WAIT_MS = 1000;

/** `now` is by the referee's clock, which dates the matches. */
function lastDawn(now) {
  const dawn = new Date(now);
  if (dawn.getHours() < DAWN) dawn.setDate(dawn.getDate() - 1);
  dawn.setHours(DAWN, 0, 0, 0);
  return dawn.toJSON();
}

/** Resolves to the period and its standings. A night on which nobody has won gives way to all time, unless it was chosen. */
async function load(period, chosen, signal) {
  const get = (path) => api(path, "GET", undefined, signal);
  if (period === "tonight") {
    const tonight = await get(`/standings?since=${lastDawn((await get("/clock")).now)}`);
    if (chosen || tonight.players.length) return { period, ...tonight };
  }
  return { period: "all", ...(await get("/standings")) };
}

const column = (...heading) => h("th", { scope: "col" }, ...heading);
const record = (won, lost) => `${won}–${lost}`;

function ranking(players, tonight) {
  const row = ({ id, name, won, lost, rating, provisional, change, chart, chart_from }, place) => {
    const ratings = [chart_from, ...chart.map((point) => point.rating)];
    const moved = change ? h("small.change", { class: change > 0 ? "gain" : "loss" }, `${change > 0 ? "+" : "−"}${Math.abs(change)}`) : null;
    return h(
      "tr",
      h("td.place", h("span", place + 1)),
      h("th.name", { scope: "row" }, toldApart("a.who", name, players, { href: `/player?id=${id}` }, SHOWN_IN_RANKING)),
      h("td.record", record(won, lost)),
      h("td.rating", h("b", rating ?? "–", rating !== null && provisional && h("span.muted", "?")), " ", moved),
      h("td", ratings.length > 1 && ratingLine(`${name}'s rating`, ratings)),
    );
  };
  const headings = [column(h("span.unseen", "Place")), column("Player"), column("Won–lost"), column("Rating"), column("Trend")];
  return h("section.panel.ranking", { class: tonight ? "tonight" : "" }, h("table", h("caption.unseen", "Ranking"), h("thead", h("tr", headings)), h("tbody", players.map(row))));
}

function headToHead(players) {
  const cell = (player, rival) => {
    const [won, lost] = [player.beat[rival.id] ?? 0, rival.beat[player.id] ?? 0];
    return h("td", { class: player === rival ? "self" : won > lost ? "gain" : "" }, won + lost > 0 && record(won, lost));
  };
  const name = (player) => toldApart("bdi.clipped", player.name, players);
  const rows = players.map((player) => h("tr", h("th", { scope: "row" }, name(player)), players.map((rival) => cell(player, rival))));
  return h("table", h("thead", h("tr", column("v"), players.map((rival) => column(name(rival))))), h("tbody", rows));
}

export async function render(main) {
  const [title, notices, board, queue] = [h("h1"), h("div", { role: "status" }), h(".board"), queueStrip()];
  const ranks = h("div");
  const rivals = h("section.panel.rivals", { tabindex: 0, "aria-label": "Head to head" });
  const [nobody, key] = [h("div"), h("p.key.muted")];
  const buttons = Object.entries(PERIODS).map(([period, label]) => h("button", { value: period, onclick: () => choose(period) }, label));
  let chosen = Object.keys(PERIODS).find((period) => period === query.get("show"));
  let shown, timer, result, asked = 0;

  function choose(period) {
    history.replaceState(null, "", `/standings?show=${(chosen = period)}`);
    refresh();
  }

  function show(standings) {
    if (JSON.stringify(standings) === JSON.stringify(shown)) return;
    const { period, players, more } = (shown = standings);
    const tonight = period === "tonight";
    fill(title, h("span.unseen", "Standings: "), PERIODS[period]);
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === period);
    board.hidden = key.hidden = !players.length;
    fill(nobody, empty(tonight ? "Nobody has won tonight" : "No standings yet", "Give the seats names, and finish a match.")).hidden = !board.hidden;
    fill(ranks, ranking(players, tonight));
    fill(rivals, headToHead(players));
    main.style.setProperty("--rows", players.length);
    main.style.setProperty("--digits", Math.max(3, ...[...rivals.querySelectorAll("td")].map((cell) => cell.textContent.length)));
    const unsure = players.some(({ rating, provisional }) => provisional && rating !== null);
    fill(key, tonight ? "By tonight's wins." : "By rating.", unsure && " A rating with ? rests on only a few matches.", more > 0 && ` ${counted(more, "more player is", "more players are")} not shown.`);
  }

  async function refresh(turn = false) {
    const mine = ++asked;
    later(REFRESH_MS, bare);
    if (document.hidden && shown) return;
    try {
      const standings = await load(chosen ?? (turn && shown?.period === "tonight" ? "all" : "tonight"), chosen, AbortSignal.timeout(REFRESH_MS));
      if (mine !== asked) return;
      show(standings);
      showNotices(notices, []);
    } catch (error) {
      if (mine === asked) showNotices(notices, [`These standings may be out of date. ${error.message}`]);
    }
  }

  function later(ms, turn) {
    clearTimeout(timer);
    timer = setTimeout(refresh, ms, turn);
  }

  show(await load(chosen ?? "tonight", chosen));
  later(REFRESH_MS, bare);
  const controls = !bare && h(".row.periods", buttons, h("a.button.television", { href: "/standings?tv" }, "Television"));
  fill(board, ranks, h("h2", "Head to head"), rivals);
  fill(main, h(".row.spread.heading", title, queue.element, controls), notices, nobody, board, key).classList.toggle("tv", bare);
  if (bare) keepAwake();
  document.addEventListener("visibilitychange", () => refresh());
  follow({
    queue: queue.show,
    online: (online) => online || (queue.element.hidden = true),
    scoreboard({ match, champion }) {
      if (result !== (result = champion ? `${match} ${champion}` : undefined)) later(LOG_WAIT_MS);
    },
  });
}
