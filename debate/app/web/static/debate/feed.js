// A debate's messages, each once and in order, however often the connection drops.

import { route } from "../api.js";

const LONGEST_WAIT_MS = 5000;

/** Returns a function that connects, and must be called again after a resume. `lost` is called for each dropped connection. */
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
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + route`/debates/${id}/events?after=${after}`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      failures = 0;
      after = message.seq ?? after;
      if (message.type === "end") socket.onclose = null;
      heard(message);
    };
    socket.onclose = ({ code }) => {
      // From 4000 up, the server has said that asking again will not help.
      if (code < 4000) timer = setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_WAIT_MS));
      lost();
    };
  }

  signal.addEventListener("abort", hangUp);
  return connect;
}
