import { api, attempt } from "../lib/api.js";
import { confirmed, fill, h, toast, when } from "../lib/dom.js";
import { phonesSwitch } from "../lib/phones.js";

export async function render(main) {
  const [invitation, list] = [h(".stack"), h(".stack")];
  let known, expiry;

  function offer() {
    clearTimeout(expiry);
    fill(invitation, h("p.muted", "Anybody at the table can follow the match on their phone. Other devices see nothing until they are paired."), h(".row", h("button", { onclick: invite }, "Pair a device")));
  }

  async function invite() {
    const { code, qr, addresses, lasts_s } = await api("/invitations", "POST").catch((error) => (toast(error.message), {}));
    if (!code) return;
    const where = addresses.length
      ? h("p", "Scan the square, or open ", addresses.map((address, place) => [place > 0 && " or ", h("code", address)]), " and type this code:")
      : h("p.notice", "Other devices cannot reach this machine until you press ", h("b", "Let phones in"), " on its own screen.");
    const steps = h(".stack", where, h("p.figure.code", `${code.slice(0, 3)} ${code.slice(3)}`), h("p.muted", `It pairs one device within ${lasts_s / 60} minutes.`));
    fill(invitation, h(".invitation", qr && h("img", { src: qr, alt: "A QR code that pairs a device" }), steps));
    expiry = setTimeout(offer, lasts_s * 1000);
  }

  async function revoke({ id, name }) {
    if (await confirmed(`Revoke ${name}?`, "It loses the picture, the matches and the controls at once, until it is paired again.", "Revoke")) {
      await attempt(`/devices/${id}`, "DELETE");
      refresh();
    }
  }

  async function refresh() {
    const { devices, you } = await api("/devices");
    if (devices.map(({ id }) => id).join() === known?.map(({ id }) => id).join()) return;
    if (known && devices.length > known.length) offer();
    known = devices;
    const row = (device) =>
      h(
        ".row.spread",
        h("p", h("span.who", device.name), device.id === you && " (this one)", h("br"), h("span.muted", `Paired ${when(device.paired)}`)),
        h("button", { onclick: () => revoke(device), "aria-label": `Revoke ${device.name}` }, "Revoke"),
      );
    fill(list, devices.length ? devices.map(row) : h("p.muted", "None yet. The machine that runs speedref needs no pairing."));
  }

  if (location.hash === "#pair") invite();
  else offer();
  await refresh();
  setInterval(() => refresh().catch(() => {}), 2000);
  fill(main, h(".stack.narrow", h("h1", "Devices"), h("section.panel.stack", phonesSwitch((on) => (on ? invite() : offer())), invitation), h("section.panel.stack", h("h2", "Paired"), list)));
}
