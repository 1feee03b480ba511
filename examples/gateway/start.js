// Starts homefeed's demo, the subgraph of likes and the gateway, all on loopback. Run it with `make gateway`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parse } from "graphql";
import { createGateway } from "./gateway.js";
import { createLikes, typeDefs } from "./likes.js";
import { welcome } from "./welcome.js";

const homefeed = fileURLToPath(new URL("../../bin/homefeed", import.meta.url));

// In a process group of its own, the demo gets one signal for a Ctrl-C. A second would end it before it has removed its database.
const demo = spawn(homefeed, ["demo", "--addr", "127.0.0.1:0"], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
let isStopping = false;

function stop() {
  if (!isStopping) demo.kill();
  isStopping = true;
}

// Everything else lives in this process, which ends when the demo has.
demo.on("exit", (status) => process.exit(isStopping ? process.exitCode : status || 1));
for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "exit"]) process.on(event, stop);

/** Waits for the demo to print its GraphQL address. */
function demoUrl() {
  return new Promise((resolve) => {
    createInterface(demo.stdout).on("line", (line) => {
      const [, url] = line.match(/^\s*GraphQL\s+(http:\S+)$/) ?? [];
      if (url) resolve(url);
    });
  });
}

/** Serves a handler, and returns its GraphQL address. */
async function serve(handler, port) {
  const server = createServer(handler).listen(port, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/graphql`;
}

try {
  const homefeedUrl = await demoUrl();
  const gateway = createGateway([
    { name: "homefeed", url: homefeedUrl, typeDefs: parse(execFileSync(homefeed, ["schema", "--subgraph"], { encoding: "utf8" })) },
    { name: "likes", url: await serve(createLikes(homefeedUrl), 0), typeDefs },
  ]);
  console.log(await welcome(await serve(gateway, Number(process.env.GATEWAY_PORT ?? 4000)), homefeedUrl));
} catch (error) {
  if (!isStopping) {
    console.error(`gateway: ${error.message}${error.code === "EADDRINUSE" ? ". Set GATEWAY_PORT to a free port." : ""}`);
    process.exitCode = 1;
  }
  stop();
}
