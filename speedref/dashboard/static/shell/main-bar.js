// The pages that the main bar shows only once they are in use. Set-up always leads to them.
import { api } from "../lib/api.js";
import { may } from "../lib/role.js";

/** A page's own link stays while it is open. */
function showLink(page, inUse) {
  const link = document.querySelector(`.top a[href="/${page}"]`);
  link.hidden = !inUse && !link.hasAttribute("aria-current");
}

export const showQueueLink = ({ on, waiting }) => showLink("queue", on || waiting.length > 0);

/** Trouble is left for the page to tell of. */
export function showLinksInUse() {
  const queue = api("/queue").then(showQueueLink);
  const devices = may("manage") && api("/devices").then(({ devices }) => showLink("devices", devices.length > 0));
  return Promise.allSettled([queue, devices]);
}
