// Letting phones in, and the QR code that makes one the camera.
import { api } from "./api.js";
import { dialog, fill, h, toast } from "./dom.js";

const RENEW_MS = 5000;

/** It keeps its code fresh for as long as it is on the page. */
export function cameraInvitation() {
  const element = h(".invitation");
  let shown, address = 0, timer;

  async function renew() {
    const { link, qr, addresses, message } = await api(`/camera/link?address=${address}`, "POST").catch((error) => error);
    if (!element.isConnected) return;
    clearTimeout(timer);
    timer = setTimeout(() => element.isConnected && renew(), RENEW_MS);
    if (shown === (shown = link ?? message)) return;
    if (!link) return fill(element, h("p.notice", message));
    const other = addresses > 1 && h("button", { onclick: () => (address++, renew()) }, "Try another address");
    const steps = h(
      "ol",
      h("li", "Join the phone to this machine's Wi-Fi, and scan the square."),
      h("li", "The phone warns that the connection is not private, because this machine made its own certificate. Choose ", h("b", "Show details"), " or ", h("b", "Advanced"), ", and go on to the site."),
      h("li", "Allow the camera, and prop the phone over the table."),
    );
    fill(element, h("img", { src: qr, alt: "A QR code that makes a phone the camera", "data-link": link }), h(".stack", steps, h(".row", h("code", new URL(link).host), other), h("p.muted", "Or use ", h("a", { href: "/camera", target: "_blank" }, "this device's own camera"), ".")));
  }

  renew();
  return element;
}

export const offerPhone = () => dialog("Use a phone as the camera", cameraInvitation());

/** The switch, on the machine's own screen. Elsewhere it is empty. `changed(on)` hears of each press. */
export function phonesSwitch(changed) {
  const element = h(".row");

  function show({ let_in, can_change }) {
    const press = () => api("/phones", "PUT", { let_in: !let_in }).then((now) => (show(now), changed(now.let_in)), (error) => toast(error.message));
    const note = let_in ? "Paired phones on this network can open the pages." : "Only this machine can open the pages. A phone can still be the camera.";
    fill(element, can_change && [h(let_in ? "button" : "button.primary", { onclick: press }, let_in ? "Keep phones out" : "Let phones in"), h("span.muted", note)]);
  }

  api("/phones").then(show, () => {});
  return element;
}
