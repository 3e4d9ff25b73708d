import { api } from "../lib/api.js";
import { capital, h } from "../lib/dom.js";

/** Tells of a damaged log above the page, until somebody has answered it on the Backups page. */
export async function showLogLoss(main, page) {
  const { loss } = page === "backups" ? {} : await api("/log-loss").catch(() => ({}));
  if (!loss) return;
  const words = page !== "live" && h("p", { style: { "overflow-wrap": "anywhere" } }, `${capital(loss)}.`); // The Live page has its own.
  const way = h("a.button.primary", { href: "/backups", "data-needs": "manage" }, "Restore a backup");
  const style = { margin: "0.6rem auto 0", width: "min(82rem, 100% - 1.2rem)" };
  main.before(h("aside.notice.row.spread", { "aria-label": "The match log", "data-needs": words ? null : "manage", style }, words, way));
}
