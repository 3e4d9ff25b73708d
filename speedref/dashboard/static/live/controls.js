// What is wanted in a game: Pause, Mute, Undo, New match, and under More the things that are wanted less often.
import { attempt } from "../lib/api.js";
import { confirmed, dialog, h, toast } from "../lib/dom.js";
import { tick } from "../lib/house-rules.js";
import { undo, winners } from "./corrections.js";
import { hasVoice, setSpeaking, speaking } from "./speech.js";

const PLAY = { "data-needs": "play" };

/** The counts and the score stay with the seats. */
function swapNames({ match, setup, seats: [one, other] }) {
  const names = { [one.seat]: other.name ?? "", [other.seat]: one.name ?? "" };
  return match
    ? attempt(`/matches/${match}`, "PATCH", { names })
    : attempt("/table/match", "POST", { ...setup, names });
}

async function abandon() {
  const detail = h("span.this-deal", "Nobody wins it. Gather up the cards and deal again.");
  if (!(await confirmed("Abandon this deal?", detail, "Abandon"))) return;
  if (await attempt("/table/abandon", "POST")) toast("The deal is abandoned");
}

function more(board) {
  function item(label, act) {
    const onclick = () => {
      box.close();
      act(board);
    };
    return h("button", { ...PLAY, onclick }, label);
  }

  const canSwap = !board.practice && board.seats.length === 2 && board.seats.some(({ name }) => name);
  const voice = tick("voice", "Speak the calls on this screen", speaking());
  voice.onchange = (event) => setSpeaking(board, event.target.checked);
  const box = dialog(
    "This game",
    board.match && !board.edited && [h("h3", PLAY, "Who won this deal?"), winners(board, board.winner)],
    h(
      ".menu",
      canSwap && item("Swap the names", swapNames),
      board.phase !== "waiting" && item("Abandon the deal", abandon),
      board.match && h("a.button", { href: `/match?id=${board.match}` }, "This match so far"),
      h("a.button", { href: "/setup" }, "Set-up"),
    ),
    hasVoice() && voice,
  );
}

export function controls(state) {
  const control = (change) => attempt("/table/controls", "PATCH", change);
  const pause = h("button", { ...PLAY, onclick: () => control({ paused: !state.board.paused }) }, "Pause");
  const mute = h("button", { ...PLAY, onclick: () => control({ muted: !state.board.muted }) }, "Mute");
  const back = h("button", { ...PLAY, onclick: undo }, "Undo");
  const newMatch = h("a.button", { ...PLAY, href: "/new" }, "New match");

  return {
    element: h(".row.controls", pause, mute, back, newMatch, h("button", { onclick: () => more(state.board) }, "More")),
    show(board) {
      pause.ariaPressed = board.paused;
      mute.ariaPressed = board.muted;
      back.hidden = !board.can_undo;
    },
  };
}
