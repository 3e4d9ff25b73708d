import { api } from "../lib/api.js";
import { field, fill, h, query } from "../lib/dom.js";

export const bare = true;

const DEVICES = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];

/** To the page that was asked for, but never to another site. */
function goOn() {
  const path = query.get("then") ?? "";
  location.replace(location.origin + (path.startsWith("/") ? path : "/"));
}

export async function render(main) {
  // A QR code's link carries the code after the #, which is never sent to a server or kept in its logs.
  const scanned = location.hash.slice(1);
  history.replaceState(null, "", `/pair${location.search}`);
  // A watcher or a player can gain rights by another code.
  const { paired, role } = await api("/pair");
  if (role === "manage" || (paired && !scanned && !query.has("again"))) return goOn();

  const code = h("input.figure", { inputmode: "numeric", autocomplete: "one-time-code", maxlength: 20, value: scanned });
  const name = h("input", { maxlength: 40, value: DEVICES.find((kind) => navigator.userAgent.includes(kind)) ?? "A device" });
  const problem = h("p.notice", { role: "alert", hidden: true });
  let pairing = false;

  async function pair(event) {
    event?.preventDefault();
    if (pairing) return;
    pairing = true;
    try {
      await api("/pair", "POST", { code: code.value, name: name.value });
      goOn();
    } catch (error) {
      if (paired && scanned) return goOn();
      if (error.status === 403) code.value = "";
      Object.assign(problem, { hidden: false, textContent: error.message });
      pairing = false;
    }
  }

  fill(
    main,
    h(
      "form.panel.stack",
      { onsubmit: pair },
      h("img", { src: "/static/icon.svg", alt: "", width: 64, height: 64 }),
      h("h1", "Pair this device"),
      h("p", "This referee has a camera, so it only shows itself to devices that have been let in at the table."),
      field("Code", code),
      field("Call this device", name),
      problem,
      h("button.primary", "Pair"),
      h("p.muted", "Get a code under Set-up, Devices on a screen that manages speedref, or from ", h("code", "speedref pair"), ". Or hold any pad down for 5 seconds, and this page lets itself in to play."),
    ),
  );
  if (scanned) pair();
  setInterval(async () => !document.hidden && (await api("/pair").catch(() => ({}))).open && pair(), 1500);
}
