import { api } from "../lib/api.js";
import { namesOf, seatName, who, worded } from "../lib/calls.js";
import { coachingPanel } from "../lessons/coaching.js";
import { clock, empty, fill, h, query, when } from "../lib/dom.js";
import { MEASURES, crown, formatName, tags, versus } from "../lib/matches.js";
import { actions, deleteButton } from "../match/actions.js";
import { correctionsPanel } from "../match/corrections.js";
import { agrees, cardsLeft, editList } from "../match/edit-list.js";
import { addCard, canAddCard, canEdit, editCall, editResult } from "../match/editors.js";
import { hasFilm } from "../match/film-screen.js";
import { filmTools } from "../match/film-tools.js";
import { player } from "../match/player.js";
import { editAtOnce } from "../match/saving.js";
import { callsToCheck } from "../review/calls-to-check.js";

const managing = (label, onclick, more) => h("button", { "data-needs": "manage", onclick, ...more }, label);

function ratingStep({ before, after }) {
  return h("small.rating", { title: `From ${before} to ${after}` }, h("span.muted", "Rating "), `${after} `, h("b", { class: after < before ? "down" : "up" }, `${after < before ? "−" : "+"}${Math.abs(after - before)}`));
}

function scoreboard({ match, rules, house_rules, ratings, edits }) {
  const side = (seat) =>
    h(
      ".contender",
      { "data-seat": seat.seat, class: seat.seat === match.winner ? "winner" : "" },
      h(".figure", String(seat.score)),
      h(".name", seat.player ? h("a.who", { href: `/player?id=${seat.player}` }, seat.name) : h("span.who", seatName(seat)), " ", seat.seat === match.winner && crown()),
      ratings[seat.seat] && ratingStep(ratings[seat.seat]),
    );
  const house = [
    `${rules.cards_each} cards each`,
    ...house_rules,
    Object.keys(rules.fewer_cards).length > 0 && "handicap",
  ];
  const edited = edits.some((edit) => !edit.undone && !edit.change.by_clock && !agrees(edit)) && h("span.badge", "Edited");
  return [
    h(".heading", h("h1", match.title ?? versus(match)), h("p.muted", [when(match.started), formatName(match.format), ...house].filter(Boolean).join(" · ")), h(".row", tags(match), edited)),
    h(".contenders", match.seats.map(side)),
  ];
}

function dealButton(deal, names, onclick) {
  const win = deal.calls.find(({ event }) => event === "win");
  const seconds = (win ?? deal.calls.at(-1)).t - deal.calls[0].t;
  const margin = win && Object.values(win.cards_left).reduce((sum, left) => sum + left, 0);
  return h(
    "button",
    { "data-seat": deal.winner, style: { "flex-grow": Math.max(seconds, 1) }, onclick },
    h("small.muted", `Deal ${deal.number} · ${clock(seconds)}`),
    deal.winner ? h("span", h("span.who", names[deal.winner]), margin > 0 && h("small", ` by ${margin}`)) : h("span.muted", "No winner"),
    deal.to_check.length > 0 && h("small.doubted", { "data-needs": "manage" }, `${deal.to_check.length} to check`),
  );
}

function figures(match) {
  const head = h("tr", h("td"), match.seats.map((seat) => h("th.who", { scope: "col", "data-seat": seat.seat }, seatName(seat))));
  const rows = MEASURES.map(([label, of]) => h("tr", h("th", { scope: "row" }, label), match.seats.map((seat) => h("td", String(of(seat.figures))))));
  return h("section.panel.stack", h("h2", "The match in figures"), h("table.compared", h("thead", head), h("tbody", rows)));
}

/** For a match of which no card is known. */
function resultsOnly(page) {
  const names = namesOf(page.detail.match);
  const line = (deal) => {
    const result = deal.winner ? [who(deal.winner, names), " won", h(".muted", cardsLeft(deal.calls.at(-1).cards_left, names))] : h("span.muted", "No winner");
    const change = managing("Change", () => editResult(page, deal), { "aria-label": `Change deal ${deal.number}` });
    return h("li", h("b.whole", `Deal ${deal.number}`), h(".words", result), change);
  };
  const { deals } = page.detail;
  return deals.length ? h("section.panel.stack", h("h2", "The deals"), h("ol.corrections.edits.results", { tabindex: -1 }, deals.map(line))) : h("p.notice", "No card of this match stands.");
}

/** Deal by deal and card by card. `from` is the index of the call to start at. */
function playByPlay(page, stage, from) {
  const { match, deals, piles, edits } = page.detail;
  const names = namesOf(match);
  const [coaching, after] = [h("div", { hidden: true }), h(".grid.after")];
  const editable = match.kind !== "screen"; // Its every card is known.
  const doubts = h("div.doubts");
  const buttons = deals.map((deal) => dealButton(deal, names, () => open(deal)));
  const stopped = (act) => () => (stage.firstChild.stop(), act());

  function open(deal, from) {
    const own = edits.filter((edit) => edit.deal === deal.number && !edit.undone && !agrees(edit));
    const isEdited = (call) => own.some(({ id, change }) => call.id === id || call.id === change.call || (call.event === "win" && change.kind === "result"));
    const beside = (call, cue) => [
      isEdited(call) && h("small.muted", "edited"),
      editable && canEdit(call) && managing("✎\uFE0E", () => (cue(), editCall(page, deal, call)), { class: "quiet pencil", "aria-label": `Edit ${worded(call, names).textContent}` }),
    ];
    const add = canAddCard(deal) && managing("Add a card", stopped(() => addCard(page, deal, stage.firstChild.shown())));
    const below = editable && h(".row.mending", { "data-needs": "manage" }, add, managing("Set the result", stopped(() => editResult(page, deal))));
    buttons.forEach((button, n) => button.setAttribute("aria-current", deals[n] === deal));
    stage.firstChild?.stop();
    fill(stage, player(deal, names, piles, { from, above: hasFilm(deal) && filmTools(deal, match.started), beside, below }));
    fill(after, figures(match), correctionsPanel(deal, names));
    fill(doubts, deal.to_check.length > 0 && toCheck(deal));
    query.delete("call");
    query.set("deal", deal.number);
    history.replaceState(null, "", `/match?${query}`);
    coaching.hidden = true;
    if (match.practice && deal.winner) coach(deal);
  }
  function toCheck(deal) {
    const panel = callsToCheck({
      needs: "manage",
      answer: ({ id }, change) => editAtOnce(page, deal.number, { kind: change ? "call" : "remove", call: id, ...change }),
      open: (call) => stage.firstChild.watch(deal.calls.indexOf(call)),
    });
    panel.show({ ...deal, names });
    return panel.element;
  }
  async function coach(deal) {
    const panel = await coachingPanel(deal.match, { deal: deal.calls[0].deal });
    if (query.get("deal") === String(deal.number)) fill(coaching, panel).hidden = false;
  }
  const holdsCall = (deal) => deal.match === query.get("id") && deal.calls.some(({ id }) => String(id) === query.get("call"));
  open(deals.find(holdsCall) ?? deals[query.get("deal") - 1] ?? deals[0], from);
  return [deals.length > 1 && h(".timeline", { role: "group", "aria-label": "Deals" }, buttons), doubts, stage, coaching, editList(page), after];
}

/** The log answers 409 for a match that is damaged. */
function unreadable(error, id) {
  const all = h("a.button.primary", { href: "/history" }, "All matches");
  if (error.status === 404) return empty("No such match", "It may have been deleted.", all);
  if (error.status !== 409) throw error;
  return empty("A damaged match", `${error.message}. The other matches are not affected.`, all, h("a.button", { href: "/backups", "data-needs": "manage" }, "Backups"), deleteButton({ id }));
}

export async function render(main) {
  const id = query.get("id") || "-";
  const stored = await api(`/matches/${encodeURIComponent(id)}`).catch((error) => void fill(main, unreadable(error, id)));
  if (!stored) return;
  const stage = h("div");

  function show(detail) {
    const page = { detail, show: showAgain };
    const hasCards = detail.deals.some(({ calls }) => calls.some(({ pile }) => pile !== null));
    document.title = `${detail.match.title ?? versus(detail.match)} · speedref`;
    stage.firstChild?.stop();
    const deals = hasCards ? playByPlay(page, stage, stage.firstChild?.shown()) : [resultsOnly(page), editList(page)];
    fill(main, h(".stack", h("section.felt.result", scoreboard(detail), actions(page)), deals));
  }

  /** The page stays where it was, and the keys carry on from the calls. */
  function showAgain(detail) {
    const [scrolled, wasChecking] = [scrollY, document.activeElement.closest(".to-check")];
    show(detail);
    scrollTo(0, scrolled);
    ((wasChecking && main.querySelector(".to-check")) || main.querySelector(".calls, .results"))?.focus({ preventScroll: true });
  }
  const cameToWatch = query.has("call");
  show(stored);
  if (cameToWatch) stage.querySelector(".stage")?.scrollIntoView({ block: "nearest" });
}
