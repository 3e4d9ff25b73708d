import { api, attempt } from "../lib/api.js";
import { ask, capital, confirmed, fill, h, toast, when } from "../lib/dom.js";
import { restoreChanges } from "../backups/restore-changes.js";

export const needs = "manage";

const KINDS = {
  automatic: "Automatic",
  "by-hand": "Made by hand",
  "before-restore": "The log that a restore replaced",
  "before-upgrade": "From before an upgrade",
  elsewhere: "Kept elsewhere",
  uploaded: "Uploaded",
};
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
const held = ({ matches, films, replays }) => new Intl.ListFormat("en-GB").format([counted(matches, "match", "matches"), films && counted(films, "film", "films"), replays && counted(replays, "replay", "replays")].filter(Boolean));

export async function render(main) {
  const [news, list] = [h(".stack", { role: "status" }), h(".stack")];
  const maker = h("button", { onclick: make }, "Back up now");
  const file = h("input", { type: "file", hidden: true, onchange: upload });
  const uploader = h("button", { onclick: () => file.click() }, "Restore from a file");

  async function make() {
    maker.disabled = true;
    const made = await api("/backups", "POST").catch((error) => toast(error.message));
    maker.disabled = false;
    if (made) await refresh(`Backed up ${held(made)}.`);
  }

  async function upload() {
    const [chosen] = file.files;
    if (!chosen) return;
    uploader.disabled = true;
    const made = await api("/backup-files", "POST", chosen).catch((error) => toast(error.message));
    [uploader.disabled, file.value] = [false, ""];
    if (!made) return;
    await refresh();
    restore(made);
  }

  function restore(backup) {
    const tick = h("input", { type: "checkbox", name: "keep", checked: true, onchange: preview });
    const changes = h(".stack", { role: "status" });
    let latest = null;

    /** Restore waits for the list, so that nothing goes unannounced. */
    async function preview() {
      const go = tick.form.querySelector("button.primary");
      go.disabled = true;
      fill(changes, h("p.muted", "Finding what would change…"));
      const asked = (latest = api(`/backups/${backup.name}/changes?keep_newer=${tick.checked}`));
      const found = await asked.catch((error) => error);
      if (asked !== latest) return;
      go.disabled = found instanceof Error;
      fill(changes, go.disabled ? h("p.notice", found.message) : restoreChanges(found));
    }

    ask({
      title: "Restore this backup?",
      fields: [h("p", `It has ${held(backup)}. The history as it is now is kept as another backup, and a match that is being played goes on.`), h("label.tick", tick, "Keep what was played and changed since"), changes],
      verb: "Restore",
      async act({ keep }) {
        const done = await api(`/backups/${backup.name}/restore`, "POST", { keep_newer: Boolean(keep) });
        await refresh([`Restored. The history now has ${held(done)}. `, h("a", { href: "/history" }, "See it")]);
      },
    });
    preview();
  }

  async function remove(backup) {
    const [question, detail, verb] = backup.kind === "elsewhere" ? ["Take this backup off the list?", "Its folder stays where it is.", "Take off"] : ["Delete this backup?", `It is of ${when(backup.made)}, and cannot be brought back.`, "Delete"];
    if ((await confirmed(question, detail, verb)) && (await attempt(`/backups/${backup.name}`, "DELETE"))) await refresh();
  }

  function row(backup, isLatest) {
    const [date, sound] = [when(backup.made), backup.matches !== null];
    const named = (verb) => ({ "aria-label": `${verb} the backup ${backup.name}, of ${date}` });
    return h(
      ".row.spread.backup",
      h("p", h("b", date), " ", isLatest && h("span.badge", "Latest"), h("br"), h("span.muted", KINDS[backup.kind], " · ", sound ? held(backup) : "damaged"), backup.kind === "elsewhere" && [h("br"), h("code", backup.file)]),
      h(
        ".row",
        sound && h("button", { ...named("Restore"), onclick: () => restore(backup) }, "Restore"),
        sound && h("a.button", { ...named("Download"), href: `/api/backups/${backup.name}`, download: "" }, "Download"),
        h("button", { ...named("Delete"), onclick: () => remove(backup) }, "Delete"),
      ),
    );
  }

  function offer(loss, latest) {
    const goOn = async () => (await attempt("/log-loss", "DELETE")) && refresh();
    const found = latest ? `The latest backup is of ${when(latest.made)}, with ${held(latest)}.` : "No backup of it is known here.";
    const yes = latest && h("button.primary", { onclick: () => restore(latest) }, "Restore the latest backup");
    return h(".notice.stack", h("p", `${capital(loss)}.`), h("p", found), h(".row", yes, h("button", { onclick: goOn }, "Go on without it")));
  }

  async function refresh(said) {
    const [{ backups, latest, automatic }, { loss }] = await Promise.all([api("/backups"), api("/log-loss")]);
    fill(news, loss && offer(loss, backups.find(({ name }) => name === latest)), said && h("p.notice", said));
    const about = automatic ? "speedref backs the history up by itself as it changes, and keeps a few days of that." : "This history is in PostgreSQL, so it is backed up only when you ask.";
    fill(
      list,
      h("section.panel.stack", h("p.muted", about, " These backups are on the referee's own disk, so download one now and then."), h(".row", maker, uploader, file)),
      h("section.panel.stack", h("h2", "Kept"), backups.length ? backups.map((backup) => row(backup, backup.name === latest)) : h("p.muted", "None yet.")),
    );
    if (said) news.scrollIntoView({ block: "nearest" });
  }

  await refresh();
  fill(main, h(".stack.narrow", h("h1", "Backups"), news, list));
}
