// Takes an edit from its form, through what it will change, to the log.
import { api } from "../lib/api.js";
import { dialog, fill, h, showProblem, toast } from "../lib/dom.js";
import { differences } from "./differences.js";

/** For a request that carries the match's `version`. If the page is out of date, the error offers to load it again. */
export function offeringReload(request) {
  return request.catch((error) => {
    if (error.status === 404 || error.message.endsWith("load it again")) error.action = ["Reload", () => location.reload()];
    throw error;
  });
}

const send = ({ match, version }, deal, change, preview = false) => offeringReload(api(`/matches/${match.id}/edits?preview=${preview}`, "POST", { version, deal, change, device_time: new Date() }));

function showSaved(page, after) {
  page.show(after);
  const made = after.edits.find(({ id }) => !page.detail.edits.some((known) => known.id === id));
  const undo = () => send(after, null, { kind: "undo", edit: made.id }).then(page.show, (error) => toast(error.message, error.action));
  toast(made ? "Saved" : "Undone", made && ["Undo", undo]);
}

const result = ({ match, deals }) => JSON.stringify([match.seats.map(({ score }) => score), deals.map(({ winner }) => winner)]);

/** Saves an edit with no dialog, unless it would change a winner or the score. `page` is as `editDialog` takes it. */
export async function editAtOnce(page, deal, change) {
  try {
    const wouldBe = await send(page.detail, deal, change, true);
    if (result(wouldBe) === result(page.detail)) showSaved(page, await send(page.detail, deal, change));
    else editDialog(page, { title: "That changes the result", deal, change: () => change });
  } catch (error) {
    toast(error.message, error.action);
  }
}

/**
 * `page` is { detail, show(detail) }. `form(review)` gives the fields, and `change(values)` the edit that they ask for.
 * A button among the fields may call `review(change)` itself. With no form, the dialog opens at what will change.
 */
export function editDialog(page, { title, deal, form, change }) {
  const { detail } = page;
  const problem = h(".notice", { role: "alert", hidden: true });
  const button = (label, onclick) => h("button", { type: "button", onclick }, label);
  const cancel = () => button("Cancel", () => box.close());
  let busy = false;

  async function tried(act) {
    if (busy) return;
    [busy, problem.hidden] = [true, true];
    await act().catch((error) => showProblem(problem, error));
    busy = false;
  }

  function turnTo(step) {
    for (const one of [asking, reviewing]) one.hidden = one !== step;
    problem.hidden = true;
    step.focus();
    box.scrollTop = 0;
  }

  async function preview(wanted) {
    const after = await send(detail, deal, wanted, true);
    const save = h("button.primary", { onclick: () => tried(() => saved(wanted)) }, "Save");
    fill(reviewing, h("h3", "What will change"), differences(detail, after), h(".row.end.verbs", form ? button("Back", () => turnTo(asking)) : cancel(), save));
    turnTo(reviewing);
  }

  async function saved(wanted) {
    const after = await send(detail, deal, wanted);
    box.close();
    showSaved(page, after);
  }

  const onsubmit = (event) => (event.preventDefault(), tried(async () => preview(change(Object.fromEntries(new FormData(asking))))));
  const asking = h("form.stack.step", { onsubmit, tabindex: -1, hidden: !form }, form?.((wanted) => tried(() => preview(wanted))), h(".row.end.verbs", cancel(), h("button.primary", "Next")));
  const reviewing = h(".stack.step", { tabindex: -1, hidden: true });
  const box = dialog(title, problem, asking, reviewing);
  if (!form) tried(() => preview(change()));
}
