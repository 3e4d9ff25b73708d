// At a club, every table's score. At one of its tables, whether the matches are getting through.
import { api } from "../lib/api.js";
import { namesOf, who } from "../lib/calls.js";
import { empty, field, fill, h, showNotices, toast } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { follow } from "../lib/stream.js";

const LINK_STATES = {
  connecting: ["Connecting", ""],
  connected: ["Connected", "legal"],
  unpaired: ["Not paired", "too-late"],
  failing: ["Not getting through", "illegal"],
};

function news(score, names) {
  if (score.champion) return [who(score.champion, names), " wins the match"];
  if (score.phase === "won" && score.winner) return [who(score.winner, names), ` wins deal ${score.deal}`];
  return { waiting: "Waiting for the flip", playing: `Deal ${score.deal}`, abandoned: `Deal ${score.deal} was abandoned` }[score.phase] ?? `Deal ${score.deal} needs its winner`;
}

function scores(score) {
  const names = namesOf(score);
  const row = ({ seat, cards, score: own }) => h("tr", h("th", { scope: "row" }, who(seat, names)), h("td.figure", cards), h("td.figure.score", own));
  const headings = ["Player", "Cards", "Score"].map((text) => h("th", { scope: "col" }, text));
  return [h("table", h("thead", h("tr", headings)), h("tbody", score.seats.map(row))), h("p.words", news(score, names))];
}

function tableCard({ name, online, score }) {
  return h(
    "section.stack.club-table",
    { class: online ? "felt" : "panel" },
    h(".row.spread", h("h2.clipped", h("bdi", name)), !online && h("span.badge.too-late", "Gone quiet")),
    score ? scores(score) : h("p.muted", "It has no camera, and only sends its history."),
    !online && h("p.muted", score && "This is the last score that it sent. ", "Its matches follow when it is back."),
  );
}

/** The form outlives each change of state, so that a code can be typed while the table keeps trying. */
function linkPanel() {
  const [about, problem, refusal] = [h(".stack"), h("div", { role: "status" }), h("p.notice", { role: "alert", hidden: true })];
  const code = h("input", { required: true, maxlength: 20, inputmode: "numeric", autocomplete: "one-time-code" });
  const go = h("button.primary", "Pair");

  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = refusal.hidden = true;
    try {
      await api("/club/code", "POST", { code: code.value });
      form.reset();
      toast("This table is paired with its club.");
    } catch (error) {
      fill(refusal, error.message).hidden = false;
    }
    go.disabled = false;
  }

  const how = h("p.muted", "At the club, open Set-up and then Devices, choose Another table and press Pair a device.");
  const form = h("form.stack", { "data-needs": "manage", onsubmit }, how, h(".row.typing", field("The club's code", code), go), refusal);
  const element = h("section.panel.stack.link", { hidden: true }, about, problem, form);

  function show({ url, state, problem: cause, unsent, differing }) {
    const [word, tint] = LINK_STATES[state];
    const waiting = unsent ? `${counted(unsent, "match or replay is", "matches and replays are")} waiting to be sent.` : differing ? `Everything has been sent. ${counted(differing, "match is", "matches are")} not the same at the club, which keeps its own changes and other tables' matches.` : "The club has everything.";
    fill(about, h(".row.spread", h("h2", "This table's club"), h("span.badge", { class: tint }, word)), h("p", h("code", url)), h("p", unsent === null ? "Every match is kept here, and is sent once the club takes it." : waiting));
    showNotices(problem, [cause]);
    [element.hidden, problem.hidden, form.hidden] = [false, !cause, state !== "unpaired"];
  }

  return { element, show };
}

export async function render(main) {
  const first = await api("/club");
  const [link, tables] = [linkPanel(), h(".tables")];
  const lost = h("p.notice", { hidden: true }, "The referee cannot be reached, so this page is out of date. Trying again…");
  const none = empty("No tables", ["A club keeps one history for several tables. Start each with ", h("code", "speedref run --club URL"), ", giving this speedref's address, and its score shows here."]);

  function showTables(now) {
    fill(tables, now.tables.map(tableCard));
    none.hidden = now.tables.length > 0 || !link.element.hidden;
  }

  if (first.link) link.show(first.link);
  showTables(first);
  fill(main, h(".stack", h("h1", "Club"), lost, link.element, tables, none));
  follow({
    online(online) {
      // A club that has just restarted says nothing of its tables until one is back.
      if (online && !lost.hidden) showTables({ tables: [] });
      main.classList.toggle("offline", !(lost.hidden = online));
    },
    tables: showTables,
    club: link.show,
  });
}
