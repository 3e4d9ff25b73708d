// The connection to the server, which comes back to the same game after a reload or a break.
import { api } from "../lib/api.js";
import { thisTab } from "./memory.js";

const PING_MS = 1000;
const SILENT_PINGS = 5;
const RETRY_MS = 1000;

/** Calls `state(message)`, `problem(message)` and `online(bool)`. Returns send(message), which tells whether it went. */
export function connect(handlers) {
  let socket, unanswered;

  function open() {
    const sitting = thisTab.get("sitting");
    unanswered = 0;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/play${sitting && `?${new URLSearchParams({ sitting })}`}`);
    socket.onopen = () => handlers.online(true);
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      unanswered = 0;
      if (message.code !== "invalid") thisTab.set("sitting", message.sitting ?? "");
      handlers[message.type](message);
    };
  }

  function lost() {
    socket.onclose = socket.onmessage = socket.onopen = null;
    socket.close();
    handlers.online(false);
    // A refused socket does not say why, and this leads a revoked device to the pairing page.
    setTimeout(() => api("/table").catch(() => {}).then(open), RETRY_MS);
  }

  function send(message) {
    const isOpen = socket.readyState === WebSocket.OPEN;
    if (isOpen) socket.send(JSON.stringify(message));
    return isOpen;
  }

  open();
  setInterval(() => thisTab.get("sitting") && send({ type: "ping" }) && ++unanswered > SILENT_PINGS && lost(), PING_MS);
  return send;
}
