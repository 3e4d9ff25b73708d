import { practiceSection } from "../lessons/bests.js";
import { api, attempt } from "../lib/api.js";
import { barChart, ratingChart, splitBar, trendChart } from "../lib/charts.js";
import { ask, confirmed, empty, field, fill, h, query, toast, when } from "../lib/dom.js";
import { allPlayers, avatar, counted, matchCard, pace, reaction } from "../lib/matches.js";

const CHANGES = { better: ["Better", "legal"], worse: ["Worse", "too-late"] };

const point = (started, value) => ({ value, when: new Date(started).toLocaleDateString([], { day: "numeric", month: "short" }), title: `${when(started)}: ${value}` });
const measure = (key, heading, headline, note, ...rest) =>
  h("section.panel.measure", { "data-measure": key }, h(".row.spread", heading), h("p", h("span.figure", headline), " ", h("span.muted", note)), rest);

function rating(player) {
  const points = player.trend.filter(({ rating }) => rating !== null).map(({ started, rating }) => point(started, rating));
  if (points.length) points.unshift({ ...points[0], value: player.trend_from, title: `Before: ${player.trend_from}` });
  const note = player.rating === null ? "until a match against another named player is finished, with no handicap" : "from 1000 at the start";
  return measure("rating", [h("h2", "Rating"), h("a", { href: "/standings?show=all" }, "Standings")], player.rating ?? "–", note, points.length > 0 && ratingChart({ label: "Rating at the start and after each match", points }));
}

function coaching({ figures }, { matches, comments }) {
  const title = h("h2", "Coaching");
  if (!matches.length) return [title, h("p.notice", "Coaching starts with the first deal against another person that a camera sees to its end.")];
  const panel = (label, key, headline, note, draw) => {
    const { change, text, tip } = comments[key];
    const [word, tint] = CHANGES[change] ?? [];
    return measure(
      key,
      [h("h3", label), word && h("span.badge", { class: tint }, word)],
      headline,
      note,
      draw({ label: `${label} in each match`, points: matches.map(({ started, figures: own }) => point(started, own[key])) }),
      h("p", { class: change ? "" : "muted" }, text),
      tip && h("p.notice", h("b", "To work on: "), tip),
    );
  };
  const panels = [
    panel("Cards a minute", "cards_a_minute", pace(figures), `over ${counted(figures.cards, "card")}`, trendChart),
    panel("Reaction time", "reaction_s", reaction(figures), "on average", trendChart),
    panel("Longest run", "longest_run", String(figures.longest_run), "in a row", barChart),
    panel("Races won", "races_won", String(figures.races_won), `of ${figures.races_won + figures.races_lost}`, barChart),
    panel("Fouls", "fouls", String(figures.fouls), `with ${counted(figures.cards, "card")} played`, barChart),
  ];
  const note = `The large figures are for all time, and the rest for the last ${counted(matches.length, "match", "matches")} that a camera saw. Practice is not counted. Nobody's hand is seen, so a reaction time includes any wait for a card that fits.`;
  return [title, h("p.muted", note), h(".grid.measures", panels)];
}

function rivals(player) {
  const line = (rival) =>
    h("li", h(".row.spread", h("a.who", { href: `/player?id=${rival.id}` }, rival.name), h("strong", `${rival.won} – ${rival.lost}`)), splitBar(rival.won, rival.lost));
  const lines = player.rivals.length ? h("ul.rivals", player.rivals.map(line)) : h("p.muted", "Name the other seat in a match to start a rivalry.");
  return h("section.panel.stack", h("h2", "Head to head"), lines);
}

function form({ trend }) {
  const token = ({ match, started, won }) =>
    h("a", { href: `/match?id=${match}`, class: won ? "won" : "lost", "aria-label": `${won ? "Won" : "Lost"}, ${when(started)}` }, won ? "W" : "L");
  return h(".form", trend.filter(({ won, lost }) => won || lost).slice(-8).map(token));
}

/** Somebody who has only practised has the totals of that. */
function totals(player, { overall, drills }) {
  const total = (figure, label) => h("div", h(".figure", String(figure)), h("small.muted", label));
  if (!player.matches) {
    return overall.deals > 0 && h(".totals", total(overall.deals, overall.deals === 1 ? "practice deal" : "practice deals"), total(overall.won, "won"), drills && total(drills.drills, drills.drills === 1 ? "drill" : "drills"));
  }
  const decided = player.won + player.lost;
  return h(".totals", total(player.won, "won"), total(player.lost, "lost"), total(decided ? `${Math.round((100 * player.won) / decided)}%` : "–", "of matches"), total(player.figures.deals_won, "deals won"));
}

function actions(player, redraw) {
  const path = `/players/${player.id}`;
  const rename = () =>
    ask({
      title: "Rename this player",
      fields: field("Name", h("input", { name: "name", value: player.name, maxlength: 40, required: true, autocomplete: "off" })),
      verb: "Rename",
      act: (values) => api(path, "PATCH", values).then(redraw),
    });
  const merge = async () => {
    const others = (await allPlayers()).filter(({ id }) => id !== player.id);
    if (!others.length) return toast("There is no other player to merge with.");
    ask({
      title: `Merge ${player.name} into another player?`,
      fields: [
        field("The name to keep", h("select", { name: "into", required: true }, h("option", { value: "" }, "Choose a player"), others.map(({ id, name }) => h("option", { value: id }, name)))),
        h("p.muted", "For one person under two names. All of their matches go under the name that you keep. This cannot be undone."),
      ],
      verb: "Merge",
      grave: true,
      act: ({ into }) => api(`${path}/merge`, "POST", { into: Number(into) }).then(() => location.replace(`/player?id=${into}`)),
    });
  };
  const remove = async () => {
    const sure = await confirmed(`Delete ${player.name}?`, "Their name and statistics go. Their matches stay, with that seat unnamed.", "Delete");
    if (sure && (await attempt(path, "DELETE"))) location.replace("/players");
  };
  const button = (label, act) => h("button", { onclick: () => Promise.resolve(act()).catch((error) => toast(error.message)) }, label);
  return h(".row", { "data-needs": "manage" }, button("Rename", rename), button("Merge", merge), button("Delete", remove));
}

export async function render(main) {
  const id = Number(query.get("id"));
  const player = await api(`/players/${id}`).catch((error) => ([404, 422].includes(error.status) ? null : Promise.reject(error)));
  if (!player) return fill(main, empty("No such player", "They may have been merged or deleted.", h("a.button.primary", { href: "/players" }, "All players")));
  const [{ matches, next }, coached, practice] = await Promise.all([api(`/matches?player=${id}&limit=8`), api(`/players/${id}/coaching`), api(`/players/${id}/practice`)]);
  document.title = `${player.name} · speedref`;
  const hero = h(
    "section.felt.hero",
    h(".name", avatar(player), h("div", h("h1.who", player.name), form(player))),
    totals(player, practice),
    actions(player, () => render(main)),
  );
  fill(
    main,
    h(
      ".stack",
      hero,
      player.trend.length > 0 && [h(".grid.measures", rating(player), rivals(player)), coaching(player, coached)],
      practice.overall.deals > 0 && practiceSection(player.name, practice),
      !player.trend.length && h("p.muted", practice.overall.deals ? "A rating starts with the first match against another person." : "Personal bests start with the first finished deal against the computer, and a rating with the first match against another person."),
      h(".row.spread", h("h2", "Latest matches"), next && h("a", { href: `/history?player=${id}` }, "See them all")),
      h(".matches", matches.map((match) => matchCard(match, { dateStyle: "medium" }))),
    ),
  );
}
