// A debate's messages, each once and in order, however often the connection drops.

import { route } from "../api.js";

const LONGEST_WAIT_MS = 5000;

/** Returns a function that connects. `lost` is called for each dropped connection, with whether that is final. */
export function feed(id, signal, { heard, lost }) {
  let [after, failures, socket, timer] = [0, 0];

  function hangUp() {
    clearTimeout(timer);
    if (!socket) return;
    socket.onmessage = socket.onclose = null;
    socket.close();
  }

  function connect() {
    hangUp();
    if (signal.aborted) return;
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + route`/debates/${id}/events?after=${after}&stay=true`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      failures = 0;
      after = message.seq ?? after;
      heard(message);
    };
    socket.onclose = ({ code }) => {
      if (code === 1000) return connect(); // a stopped debate has changed, perhaps in another tab
      // From 4000 up, the server has said that asking again will not help.
      if (code < 4000) timer = setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
      lost(code >= 4000);
    };
  }

  signal.addEventListener("abort", hangUp);
  return connect;
}
