// A win, over the whole screen, until the next deal or a tap.
import { attempt } from "../lib/api.js";
import { namesOf } from "../lib/calls.js";
import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/matches.js";
import { may } from "../lib/role.js";
import { changeInWords } from "./score-notices.js";
import { scoreName } from "./seats.js";

export const rematch = (board) => h("button.primary.rematch", { "data-needs": "play", onclick: () => attempt("/table/match?keep_deal=false", "POST", board.setup) }, "Rematch");
export const review = (board) => h("a.button", { href: `/match?id=${board.match}&call=${board.lines[0]?.call.id}` }, "Watch again");

/** `toCheck` is the panel that lies under it. */
export function victory(upNext, toCheck) {
  const element = h(".victory", { hidden: true, onclick: (event) => event.target.closest(".primary, a") || (element.hidden = true) });
  let announced;
  addEventListener("keydown", (event) => event.key === "Escape" && (element.hidden = true));

  /** Tells whether this win is news. One from before the page was opened is not. */
  function show(board) {
    const win = board.winner ? [board.match, board.deal, board.winner, board.champion].join() : "";
    const isNews = Boolean(win) && announced !== undefined && announced !== win;
    announced = win;
    if (isNews || !win) element.hidden = !win;
    if (element.hidden) return false;
    const [names, winner] = [namesOf(board), board.champion ?? board.winner];
    const side = ({ seat, score }) => h("div", h("b", score), h("bdi.clipped", names[seat]));
    const doubts = may("play") ? board.to_check.length : 0;
    const calls = h("button", { onclick: () => doubts && toCheck.focus() }, doubts ? `${counted(doubts, "call")} to check` : "See the calls");
    element.dataset.seat = winner;
    fill(
      element,
      h("p.winner", h("bdi.clipped", { style: { "--letters": Math.min(Math.max([...names[winner]].length, 6), 16) } }, names[winner]), h("span", board.champion ? "wins the match" : `wins deal ${board.deal}`)),
      h("p.caption", scoreName(board.setup)),
      h(".totals", board.seats.map(side)),
      board.change && h("p", changeInWords(board)),
      board.champion && upNext,
      h(".row", board.champion ? rematch(board) : h("p", "Deal again when you are ready."), h(".row", review(board), calls)),
    );
    return isNews;
  }

  return { element, show };
}
