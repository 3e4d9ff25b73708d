// The connection to the server, which comes back to the same game after a reload or a break.
import { reconnecting } from "../lib/socket.js";
import { thisTab } from "../lib/memory.js";

const PING_MS = 1000;
const SILENT_PINGS = 5;
/** What the server's messages and address call a game's id. */
const GAME = "sitting";

/** Calls `state(message)`, `problem(message)` and `online(bool)`. Returns send(message), which tells whether it went. */
export function connect(handlers) {
  let unanswered = 0;
  const socket = reconnecting(() => `/play${thisTab.get(GAME) && `?${new URLSearchParams({ [GAME]: thisTab.get(GAME) })}`}`, {
    online(online) {
      unanswered = 0;
      handlers.online(online);
    },
    message(message) {
      unanswered = 0;
      if (message.code !== "invalid") thisTab.set(GAME, message[GAME] ?? "");
      handlers[message.type](message);
    },
  });
  const send = (message) => socket.send(JSON.stringify(message));
  setInterval(() => thisTab.get(GAME) && send({ type: "ping" }) && ++unanswered > SILENT_PINGS && socket.drop(), PING_MS);
  return send;
}
