import { dealFigures } from "../lessons/bests.js";
import { api } from "../lib/api.js";
import { splitBar } from "../lib/charts.js";
import { empty, fill, h } from "../lib/dom.js";
import { allPlayers, avatar, counted, crown, pace, reaction } from "../lib/matches.js";

const RECORDS = [
  { title: "Fastest hands", by: (own) => own.cards_a_minute, shown: (own) => [pace(own), " cards a minute"] },
  { title: "Quickest eye", by: (own) => own.reaction_s && 1 / own.reaction_s, shown: (own) => [reaction(own), " to react"] },
  { title: "Longest run", by: (own) => own.longest_run, shown: (own) => [String(own.longest_run), " in a row"] },
  { title: "Most races", by: (own) => own.races_won, shown: (own) => [String(own.races_won), " won"] },
];

function record({ title, by, shown }, players) {
  const [holder] = players.filter(({ figures }) => by(figures)).sort((one, other) => by(other.figures) - by(one.figures));
  if (!holder) return null;
  const [figure, unit] = shown(holder.figures);
  return h("a.record", { href: `/player?id=${holder.id}` }, h("span.muted", title), h("span", h("span.figure", figure), h("small", unit)), h("span.who", holder.name));
}

function playerCard(player, mostWins) {
  const stat = (value, label) => h("div", h("strong", value), h("small.muted", label));
  const stats = h(".stats");
  const showBests = ({ overall }) => fill(stats, dealFigures(overall).map(([figure, label]) => stat(figure, label)));
  if (player.matches) fill(stats, stat(pace(player.figures), "cards a minute"), stat(reaction(player.figures), "reaction"), stat(String(player.figures.longest_run), "longest run"));
  else api(`/players/${player.id}/practice`).then(showBests, () => {}); // Their own page says what went wrong.
  const tally = player.matches ? `${counted(player.won, "win")} · ${counted(player.lost, "loss", "losses")}` : "Only practice so far";
  return h(
    "a.player.panel",
    { href: `/player?id=${player.id}` },
    h(".head", avatar(player), h("div", h("h2", h("span.who", player.name), " ", player.won > 0 && player.won === mostWins && crown()), h("span.muted", tally)), player.rating !== null && h("p.rating", h("strong", player.rating), h("small.muted", "rating"))),
    player.matches > 0 && splitBar(player.won, player.lost),
    stats,
  );
}

export async function render(main) {
  const players = (await allPlayers()).sort((one, other) => other.won - one.won || other.matches - one.matches);
  if (!players.length) {
    const ways = [h("a.button.primary", { href: "/new", "data-needs": "play" }, "Set up a match"), h("a.button", { href: "/history", "data-needs": "play" }, "Name a past match")];
    return main.append(empty("No players yet", "Give the seats names, and each player's wins, speed and rivals are kept here.", ways));
  }
  const records = RECORDS.map((kind) => record(kind, players)).filter(Boolean);
  main.append(
    h(
      ".stack",
      h("h1", "Players"),
      records.length > 0 && h("section.felt.records", { "aria-label": "House records" }, records),
      h(".matches", players.map((player) => playerCard(player, players[0].won))),
    ),
  );
}
