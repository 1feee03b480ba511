import { EventEmitter, once } from "node:events";
import { connect, createServer } from "node:net";
import { url } from "./server.js";

/** Starts a relay on loopback between a client and the server. It keeps its URL through a restart, and can be taken offline. */
export async function startNetwork(t) {
  const events = new EventEmitter();
  const open = new Set();
  let isRefusing = false;
  const listener = createServer((client) => {
    client.on("error", () => {});
    open.add(client.on("close", () => open.delete(client)));
    if (isRefusing) {
      client.once("data", () => {
        client.destroy();
        events.emit("refused");
      });
      return;
    }
    const { hostname, port } = new URL(url);
    const server = connect(port, hostname).on("error", () => client.destroy());
    client.on("close", () => server.destroy()).pipe(server).pipe(client);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const cut = () => open.forEach((client) => client.destroy());
  t.after(() => {
    listener.close();
    cut();
  });
  return {
    url: `http://127.0.0.1:${listener.address().port}/graphql`,
    /** Breaks the connections that are open. */
    cut,
    /** Runs work while new connections are refused. */
    async whileRefusing(work) {
      isRefusing = true;
      await work();
      isRefusing = false;
    },
    /** Waits until so many more connections have been refused. */
    async refusals(count) {
      while (count-- > 0) await once(events, "refused");
    },
  };
}
