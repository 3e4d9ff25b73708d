import { api } from "./api.js";

const PING_MS = 2000;
const SILENT_MS = 7000;

/**
 * Follows the live stream, and reconnects by itself. Each message goes to the handler named for its type, and
 * `online(bool)` hears of the connection. Returns serverTime(ms), which turns an event's timeStamp into the server's clock.
 */
export function follow(handlers) {
  let socket, heardAt, pingedAt = null, samples = [];

  function open() {
    heardAt = performance.now();
    pingedAt = null;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/stream`);
    socket.onopen = () => (handlers.online?.(true), ping());
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      heardAt = performance.now();
      if (message.type !== "pong") return handlers[message.type]?.(message);
      samples = [...samples.slice(-7), { trip: heardAt - pingedAt, offset: message.t - (heardAt + pingedAt) / 2000 }];
      pingedAt = null;
    };
  }

  function lost() {
    socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    samples = [];
    handlers.online?.(false);
    // A refused socket does not say why, and this leads a revoked device to the pairing page.
    setTimeout(() => api("/table").catch(() => {}).then(open), 1000);
  }

  function ping() {
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (pingedAt === null) {
      pingedAt = performance.now();
      socket.send("ping");
    } else if (performance.now() - Math.max(heardAt, pingedAt) > SILENT_MS) lost();
  }

  open();
  setInterval(ping, PING_MS);
  return (ms = performance.now()) => {
    const [quickest] = [...samples].sort((a, b) => a.trip - b.trip);
    return quickest ? ms / 1000 + quickest.offset : null;
  };
}
