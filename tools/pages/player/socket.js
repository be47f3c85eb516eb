// A live page's line to its server.
import { notify } from "./dom.js";

/** The code with which the server says that another tab has taken this one's place. */
const REPLACED = 4000;

/**
 * @param {(message: any) => void} receive
 * @param {() => string} farewell what to say once the server has gone
 */
export function connect(receive, farewell) {
  const socket = new WebSocket(`ws://${location.host}${location.pathname}`);
  const listening = new AbortController();
  socket.addEventListener("message", ({ data }) => receive(JSON.parse(data)), listening);
  socket.addEventListener(
    "close",
    ({ code }) =>
      notify(code === REPLACED ? "This has been opened in another tab. Reload to take it back." : farewell()),
    listening,
  );
  return {
    /** @param {unknown} message */
    send: (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message)),
    close() {
      listening.abort();
      socket.close();
    },
  };
}
