// What is set once and seldom wanted in a game: the camera, other devices, keeping films, and deal reports.
import { attempt } from "../lib/api.js";
import { capital, confirmed, field, fill, h, toast } from "../lib/dom.js";
import { download, fileDate } from "../lib/download.js";
import { DECKS, select } from "../lib/house-rules.js";
import { offerPhone } from "../lib/phones.js";
import { follow } from "../lib/stream.js";
import { filmKeeping } from "../review/film-keeping.js";

const panel = (title, attributes, ...content) =>
  h("section.panel.stack", { "aria-label": title, ...attributes }, h("h2", title), content);

const way = (href, label, about, needs) =>
  h(".way", { "data-needs": needs }, h("a.button", { href }, label), h("p.muted", about));

/** Returns the panel as `element`, and the stream's handlers that keep it up to date. */
function camera() {
  const check = h("a.button", { href: "/check" }, "Check my table");
  const phone = h("button", { onclick: offerPhone, hidden: true }, "Use a phone as the camera");
  const decks = select("deck", DECKS);
  const frames = h("p.muted");
  decks.onchange = () => attempt("/table/controls", "PATCH", { deck: decks.value });
  const letters = field("Letters on the court cards", decks);
  return {
    element: panel("Camera", { "data-needs": "play", hidden: true }, h(".row", check, phone), letters, frames),
    phone,
    scoreboard({ deck, practice }) {
      check.hidden = practice;
      if (document.activeElement !== decks) decks.value = deck;
    },
    sight(sight) {
      const dropped = `${sight.dropped} of ${sight.frames} dropped`;
      frames.textContent = `${capital(sight.camera)}: ${Math.round(sight.fps)} frames a second, ${dropped}.`;
    },
  };
}

function reports() {
  const save = (previous) => download(`/table/report?previous=${previous}`, `speedref-deal-${fileDate()}.zip`);
  const button = (label, previous) => h("button", { onclick: () => save(previous) }, label);
  return panel(
    "Report a wrong call",
    { hidden: true },
    h("p.muted", "Saves the camera's video and the calls as one file, for a bug report. Nothing is sent for you."),
    h(".row", button("Report the latest deal", false), button("Report the deal before", true)),
  );
}

async function shutDown() {
  if (!(await confirmed("Shut the referee down?", "The match is saved, and can be carried on.", "Shut down"))) return;
  if (await attempt("/table/shutdown", "POST")) toast("Shutting down. Unplug it once its green light has stopped.");
}

export async function render(main) {
  document.title = "Set-up · speedref";
  const [lens, report] = [camera(), reports()];
  const power = h("button", { "data-needs": "manage", hidden: true, onclick: shutDown }, "Shut down");
  const others = panel(
    "Other people and screens",
    {},
    way("/devices", "Devices", "Let phones in, and choose what each may do.", "manage"),
    way("/queue", "Queue", "Winner stays on, for more players than seats."),
    way("/scoreboard", "Scoreboard", "The names and the score, to lay over a video stream."),
  );
  const films = panel("Films", {}, await filmKeeping());
  const heading = h(".row.spread", h("h1", "Set-up"), power);
  follow({
    scoreboard: lens.scoreboard,
    sight: lens.sight,
    status({ table, takes_phone, can_shut_down }) {
      lens.element.hidden = !table;
      lens.phone.hidden = !takes_phone;
      report.hidden = !table;
      power.hidden = !can_shut_down;
    },
  });
  fill(main, h(".stack.narrow", heading, lens.element, others, films, report));
}
