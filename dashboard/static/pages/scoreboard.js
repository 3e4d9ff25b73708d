// For streamers: add it as a browser source. Its ground is transparent.
import { badge, chip } from "../lib/cards.js";
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/stream.js";
import { nameOf, tally } from "../live/seats.js";

export const bare = true;

export function render(main) {
  follow({
    scoreboard(board) {
      const play = board.lines.findLast(({ call }) => call.event === "play")?.call;
      const side = ({ seat, cards, score }) => h(".side", { "data-seat": seat }, h("div", h(".who", nameOf(board, seat)), h(".score", tally(board.setup, score))), h(".figure", cards));
      const news = board.winner ? h("b", `${nameOf(board, board.winner)} wins the ${board.champion ? "match" : "deal"}`) : play && [nameOf(board, play.seat), chip(play.card), badge(play.ruling)];
      fill(main, h(".felt.bug", h(".sides", board.seats.map(side)), h(".row.news", h("span.muted", `Deal ${board.deal}`), news)));
    },
  });
}
