// Loads the page that the address names. A page exports render(main), and `bare = true` to go without the header.
import { empty, h } from "./lib/dom.js";

const RETRY_MS = 2000;
const name = location.pathname.slice(1) || "live";
const main = document.querySelector("main");
document.body.dataset.page = name;
document.title = `${name[0].toUpperCase()}${name.slice(1)} · speedref`;
for (const link of document.querySelectorAll("nav a")) {
  if (link.dataset.pages.split(" ").includes(name)) link.setAttribute("aria-current", "page");
}

const styled = new Promise((done) => {
  document.head.append(h("link", { rel: "stylesheet", href: `/styles/${name}.css`, onload: done, onerror: done }));
});
try {
  const [page] = await Promise.all([import(`./pages/${name}.js`), styled]);
  document.querySelector(".top").hidden = Boolean(page.bare);
  main.replaceChildren();
  await page.render(main);
} catch (error) {
  if (!("status" in error)) console.error(error);
  const again = h("button.primary", { onclick: () => location.reload() }, "Try again");
  main.replaceChildren(empty("This page could not be shown", error.message, again));
  if (error.status === 0) setInterval(() => fetch("/api/health").then(({ ok }) => ok && location.reload(), () => {}), RETRY_MS);
}
