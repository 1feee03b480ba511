// Speaks graphql-transport-ws: one subscription on one socket.
import { errorOf } from "./api.js";
import { clearError, showError } from "./errors.js";
import { loadPersonas } from "./personas.js";
import { language } from "./phrases.js";

const retryAfter = 2000;

/** Calls onData for each event, and onState(isOpen) as the connection comes and goes, until the signal aborts. */
export function subscribe(persona, query, variables, { onData, onState, signal }) {
  let socket;
  const send = (message) => socket.send(JSON.stringify(message));
  const replies = {
    connection_ack: () => send({ type: "subscribe", id: "1", payload: { query, variables } }),
    ping: () => send({ type: "pong" }),
    next({ data, errors }) {
      if (!data) return replies.error(errors);
      clearError("stream");
      onState(true);
      onData(data);
    },
    async error(errors) {
      const current = socket;
      await loadPersonas().catch(() => {}); // if the member was suspended or erased, this signs them out
      if (signal.aborted) return;
      showError("stream", errorOf("Live updates have stopped", errors));
      current.close();
    },
    complete: () => socket.close(),
  };

  function open() {
    if (signal.aborted) return;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/graphql`, "graphql-transport-ws");
    socket.onopen = () => send({ type: "connection_init", payload: { "Accept-Language": language(), Authorization: `Bearer ${persona.token}` } });
    socket.onmessage = ({ data }) => {
      const { type, payload } = JSON.parse(data);
      replies[type]?.(payload);
    };
    socket.onclose = reopen;
  }

  // The first event of a stream is the whole tab, so starting over misses nothing.
  async function reopen() {
    if (signal.aborted) return;
    onState(false);
    await new Promise((resolve) => setTimeout(resolve, retryAfter));
    await loadPersonas().catch(() => {}); // while the server is away, onState has said so
    open();
  }

  signal.addEventListener("abort", () => {
    socket.close();
    clearError("stream");
  });
  open();
}
