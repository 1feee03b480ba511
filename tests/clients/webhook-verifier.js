// Verifies notifications with the npm package, and lets the Go test at the URL in its argument decide the answer.
// Whatever it writes to standard error fails that test.
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const webhook = new Webhook(process.env.HOMEFEED_WEBHOOK_SECRET);

const server = createServer(async (request, response) => {
  const body = await buffer(request).catch(() => null);
  if (!body) return; // the sender was killed
  webhook.verify(body, request.headers);
  const inner = forward(process.argv[2] + request.url, { method: request.method, headers: request.headers, agent: false }, (answer) => {
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  });
  inner.on("error", () => response.destroy()).end(body);
  response.on("close", () => inner.destroy());
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
