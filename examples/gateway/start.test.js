// Starts the example as `make gateway` does, and uses it as an app would.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const home = readFileSync(pathOf("home.graphql"), "utf8");
const changes = readFileSync(pathOf("changes.graphql"), "utf8");

const example = spawn(process.execPath, [pathOf("start.js")], { env: { ...process.env, GATEWAY_PORT: "0" } });
example.stderr.pipe(process.stderr);
after(() => example.kill());

const printed = {};
for await (const line of createInterface(example.stdout)) {
  const [, name, url] = line.match(/^ {2}(Gateway|homefeed) +(http:\S+)$/) ?? [];
  if (name) printed[name] = url;
  if (name === "homefeed") break;
}
assert.ok(printed.Gateway, "the example ended before it printed its address");

const { members, creators } = await (await fetch(new URL("/demo/personas", printed.homefeed))).json();
const [liker, other] = members;
const [creator] = creators;

function post(caller, query, { url = printed.Gateway, accept = "application/json" } = {}) {
  const headers = { accept, "content-type": "application/json", ...(caller && { authorization: `Bearer ${caller.token}` }) };
  return fetch(url, { method: "POST", headers, body: JSON.stringify({ query }) });
}

const isLate = ({ errors }) => errors?.some(({ extensions }) => extensions?.code === "UNAVAILABLE");

/** Returns an answer. It asks again if a slow machine has made the demo miss a deadline. */
async function ask(caller, query, options) {
  const answer = await (await post(caller, query, options)).json();
  return isLate(answer) ? ask(caller, query, options) : answer;
}

async function dataOf(caller, query, options) {
  const { data, errors } = await ask(caller, query, options);
  assert.equal(errors, undefined);
  return data;
}

async function publish(text) {
  const { postCreate } = await dataOf(creator, `mutation { postCreate(input: { text: "${text}", idempotencyKey: "${text}" }) { post { id } } }`);
  return postCreate.post.id;
}

const like = async (id) => (await dataOf(liker, `mutation { postLike(id: "${id}") { text likedByMe } }`)).postLike;
const likedIn = (items, id) => items.find(({ target }) => target?.id === id && "likedByMe" in target)?.target.likedByMe;

/** Yields a subscription's good events. It subscribes again if a missed deadline has ended it. */
async function* eventsOf(caller, query) {
  for (;;) {
    const response = await post(caller, query, { accept: "text/event-stream" });
    let unfinished = "";
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop();
      for (const line of lines.filter((line) => line.startsWith("data: {"))) {
        const event = JSON.parse(line.slice("data: ".length));
        if (isLate(event)) continue;
        assert.equal(event.errors, undefined);
        yield event.data;
      }
    }
  }
}

test("the home query says likedByMe for each member", async () => {
  await dataOf(other, `mutation { creatorFollow(creatorId: "${creator.id}") { userErrors { code } } }`);
  const id = await publish("For both");
  assert.deepEqual(await like(id), { text: "For both", likedByMe: true }); // the text comes from homefeed's _entities

  const screens = await Promise.all([liker, other].map((member) => dataOf(member, home)));
  assert.deepEqual(screens.map(({ viewer }) => viewer.id), [liker.id, other.id]);
  assert.deepEqual(screens.map(({ followingTab }) => likedIn(followingTab.recentNews, id)), [true, false]);
  assert.equal((await dataOf(undefined, home)).followingTab.isLoginRequired, true);
  assert.equal(await like("999999"), null);
});

test("each event of the subscription has likedByMe as it is then", async () => {
  const first = await publish("First");
  let second;
  for await (const { followingTabChanged } of eventsOf(liker, changes.replace("first: 3", "first: 30"))) {
    const { nodes } = followingTabChanged.tab.news;
    if (!second) {
      assert.equal(likedIn(nodes, first), false);
      await like(first);
      second = await publish("Second");
    } else if (likedIn(nodes, second) !== undefined) {
      assert.deepEqual([likedIn(nodes, second), likedIn(nodes, first)], [false, true]);
      break;
    }
  }
});

test("a section that fails does so alone, with its path and code", async () => {
  const id = await publish("Beside a failure");
  const { data, errors } = await ask(liker, `{ followingTab { news(after: "x") { nodes { id } } recentNews { target { ... on Post { id likedByMe } } } } }`);
  assert.deepEqual(errors.map(({ path, extensions }) => [path, extensions.code]), [[["followingTab", "news"], "BAD_USER_INPUT"]]);
  assert.equal(data.followingTab.news, null);
  assert.equal(likedIn(data.followingTab.recentNews, id), false);
});

test("_service gives the text that the example composes", async () => {
  const { _service } = await dataOf(undefined, "{ _service { sdl } }", { url: printed.homefeed });
  assert.equal(_service.sdl, execFileSync(pathOf("../../bin/homefeed"), ["schema", "--subgraph"], { encoding: "utf8" }));
});

test("a port that is in use fails the start, with advice", () => {
  const env = { ...process.env, GATEWAY_PORT: new URL(printed.Gateway).port };
  const { status, stderr } = spawnSync(process.execPath, [pathOf("start.js")], { env, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /Set GATEWAY_PORT/);
});

test("Ctrl-C stops the gateway and the demo", async () => {
  example.kill("SIGINT");
  assert.deepEqual(await once(example, "close"), [0, null]); // the demo shares the standard error, which closes only once both have ended
});
