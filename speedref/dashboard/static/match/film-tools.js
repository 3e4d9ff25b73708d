// What can be done with a deal's film: save it with the calls drawn on, and star it so that it is kept.
import { api } from "../lib/api.js";
import { h, toast } from "../lib/dom.js";
import { download, fileDate } from "../lib/download.js";
import { dealPath } from "./film-screen.js";

const SAVE = "Save this deal";

/** `started` is the match's date, for the file's name. */
export function filmTools(deal, started) {
  const save = h("button", { onclick: saveDeal, "aria-live": "polite" }, SAVE);
  const title = "A starred film is never deleted to make room";
  const star = h("button.star", { "data-needs": "play", "aria-label": "Star this film", title, onclick: toggleStar });

  /** The button keeps the focus while the film is drawn, which a disabled one would not. */
  async function saveDeal() {
    if (save.hasAttribute("aria-disabled")) return;
    save.setAttribute("aria-disabled", true);
    save.textContent = "Saving…";
    toast("The names and the calls are being drawn on the film. That can take a minute.");
    await download(`${dealPath(deal)}/saved.mp4`, `speedref-${fileDate(new Date(started))}-deal-${deal.number}.mp4`);
    save.removeAttribute("aria-disabled");
    save.textContent = SAVE;
  }

  function showStar() {
    star.setAttribute("aria-pressed", deal.film.starred);
    star.textContent = deal.film.starred ? "★" : "☆";
  }

  async function toggleStar() {
    try {
      const { starred } = await api(`${dealPath(deal)}/film`, "PATCH", { starred: !deal.film.starred });
      deal.film.starred = starred;
      showStar();
      toast(starred ? "This film will not be deleted to make room" : "This film will go in its turn");
    } catch (error) {
      toast(error.message);
    }
  }

  showStar();
  return h(".row.film-tools", save, star);
}
