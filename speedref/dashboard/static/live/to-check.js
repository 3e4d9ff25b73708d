// Calls to check, once the deal is over.
import { namesOf } from "../lib/calls.js";
import { callsToCheck } from "../review/calls-to-check.js";
import { amend, correctionDialog } from "./corrections.js";

export function toCheck() {
  let latest;
  const panel = callsToCheck({
    needs: "play",
    answer: ({ input }, change) => amend("/table/corrections", { input, ...(change ?? { withdraw: true }) }, "Settled"),
    open: (call) => correctionDialog(latest, call),
  });

  function show(board) {
    latest = board;
    const calls = board.lines.map(({ call }) => call);
    panel.show({ match: board.match, calls, to_check: board.to_check, names: namesOf(board) });
  }

  return { element: panel.element, show };
}
