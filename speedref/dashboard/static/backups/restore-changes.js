// Lists what restoring a backup would change.
import { h, when } from "../lib/dom.js";
import { counted } from "../lib/matches.js";

function line({ started, before, after }) {
  const [verb, words] = !after
    ? ["Goes", before]
    : !before
      ? ["Comes back", after]
      : ["Changes", `from ${before} to ${after}`];
  return h("li", h("b", `${verb}: `), h("bdi", words), h("br"), h("span.muted", when(started)));
}

/** Takes the answer of /api/backups/NAME/changes. */
export function restoreChanges({ lost, changed, added, matches }) {
  if (!matches.length) return h("p", "No match will change.");
  const totals = [
    lost > 0 && `${counted(lost, "match", "matches")} will go.`,
    changed > 0 && `${counted(changed, "match", "matches")} will change.`,
    added > 0 && `${counted(added, "match", "matches")} will come back.`,
  ];
  const unlisted = lost + changed + added - matches.length;
  return [
    h("p", h("b", totals.filter(Boolean).join(" "))),
    h(
      "ul.changes",
      { tabindex: 0, "aria-label": "The matches" },
      matches.map(line),
      unlisted > 0 && h("li", `And ${unlisted} more.`),
    ),
  ];
}
