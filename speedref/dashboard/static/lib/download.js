import { api } from "./api.js";
import { h, toast } from "./dom.js";

/** Long enough for a phone to ask where to put the file. */
const HELD_MS = 60_000;

/** Saves the answer of a route under /api as a file. Unlike a link, it can be waited for, and it shows a refusal. */
export async function download(path, name) {
  try {
    const file = URL.createObjectURL(await api(path));
    h("a", { href: file, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(file), HELD_MS);
  } catch (error) {
    toast(error.message);
  }
}

/** For a file's name: "2026-03-01-2015", by this device's clock. */
export function fileDate(date = new Date()) {
  const local = new Date(date - date.getTimezoneOffset() * 60_000).toJSON();
  return `${local.slice(0, 10)}-${local.slice(11, 16).replace(":", "")}`;
}
