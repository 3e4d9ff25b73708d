// Loads the page that the address names. A page exports render(main), `bare = true` to go without the header, and
// `needs` if a watcher has no use for it.
import { empty, h } from "./lib/dom.js";
import { showLogLoss } from "./shell/log-loss.js";
import { showLinksInUse } from "./shell/main-bar.js";
import { device, learnRole, may } from "./lib/role.js";

const RETRY_MS = 2000;
const ROLE_EVERY_MS = 3000;
const name = location.pathname.slice(1) || "live";
const main = document.querySelector("main");
document.body.dataset.page = name;
document.title = `${name[0].toUpperCase()}${name.slice(1)} · speedref`;
for (const link of document.querySelectorAll("nav [data-pages]")) {
  if (link.dataset.pages.split(" ").includes(name)) link.setAttribute("aria-current", link.pathname === location.pathname ? "page" : "true");
}
// A second row leads to the pages that the first has no room for.
for (const link of document.querySelectorAll(".within a")) {
  if (link.pathname !== location.pathname) continue;
  link.setAttribute("aria-current", "page");
  link.parentElement.hidden = false;
}

/** A scanned link may carry a code that gives more. */
function refuse(needs) {
  const pairing = `/pair?${new URLSearchParams({ then: location.pathname + location.search })}`;
  if (/^#[0-9a-f]{6,}$/.test(location.hash)) return location.replace(pairing + location.hash);
  const ways = [h("a.button.primary", { href: "/" }, "Go to the table"), h("a.button", { href: `${pairing}&again` }, "Type a code")];
  main.replaceChildren(empty(`This device is paired to ${document.body.dataset.role}`, `Ask whoever manages speedref to let it ${needs}, under Devices.`, ways));
}

const styled = new Promise((done) => {
  document.head.append(h("link", { rel: "stylesheet", href: `/styles/${name}.css`, onload: done, onerror: done }));
});
try {
  const [page] = await Promise.all([import(`./pages/${name}.js`), styled, learnRole()]);
  if (!page.bare) await showLinksInUse();
  document.querySelector(".top").hidden = Boolean(page.bare);
  if (!page.bare) showLogLoss(main, name);
  main.replaceChildren();
  const allowed = () => !page.needs || may(page.needs);
  const wasAllowed = allowed();
  if (device) setInterval(() => document.hidden || learnRole().then(() => allowed() !== wasAllowed && location.reload(), () => {}), ROLE_EVERY_MS);
  await (wasAllowed ? page.render(main) : refuse(page.needs));
} catch (error) {
  if (!("status" in error)) console.error(error);
  const again = h("button.primary", { onclick: () => location.reload() }, "Try again");
  main.replaceChildren(empty("This page could not be shown", error.message, again));
  if (error.status === 0) setInterval(() => fetch("/api/health").then(({ ok }) => ok && location.reload(), () => {}), RETRY_MS);
}
main.removeAttribute("aria-busy");
