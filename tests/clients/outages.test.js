// Each of the manual's set-ups keeps a screen current through what goes wrong in real use.
import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { gql } from "@apollo/client";
import Relay from "relay-runtime";
import { importSetup, tokenOf } from "./manual.js";
import { startNetwork } from "./network.js";
import { compile } from "./relay.js";
import { creator, expireShortTokens, fan, publish, request, restart, shortToken, sql, url, whileSectionsFail } from "./server.js";

const { createClient } = await importSetup("Apollo Client 4");
const { createEnvironment } = await importSetup("Relay");

const fields = `followingCreators { id nickname } onAirLives { id title } recentNews { id body } unreadNewsCount
  news { nodes { id body } } newsGroups { nodes { id count } }`;
const query = `query appQuery { followingTab { ${fields} } }`;
const subscription = `subscription appSubscription { followingTabChanged { tab { ${fields} } } }`;
const compiled = await compile([query, subscription]);

const { liveSchedule } = await request(creator, 'mutation { liveSchedule(input: { title: "live" }) { live { id } } }');
await request(creator, `mutation { liveStart(id: ${liveSchedule.live.id}) { live { id } } }`);

const withApollo = (options) => (address, freshToken) => {
  const apollo = createClient(address, freshToken, options);
  const screen = apollo.watchQuery({ query: gql(query) });
  return {
    refetch: () => screen.refetch(),
    cached: () => apollo.readQuery({ query: gql(query) })?.followingTab,
    subscribe() {
      const events = apollo.subscribe({ query: gql(subscription), errorPolicy: "all" }).subscribe();
      return () => events.unsubscribe();
    },
  };
};

function withRelay(address, freshToken) {
  const environment = createEnvironment(address, freshToken);
  const operation = Relay.createOperationDescriptor(compiled("appQuery"), {});
  environment.retain(operation);
  return {
    refetch: () => Relay.fetchQuery(environment, compiled("appQuery"), {}).toPromise(),
    cached: () => environment.lookup(operation.fragment).data.followingTab,
    subscribe: () => Relay.requestSubscription(environment, { subscription: compiled("appSubscription"), variables: {} }).dispose,
  };
}

const setUps = { "Apollo over a socket": withApollo(), "Apollo over multipart": withApollo({ multipart: true }), Relay: withRelay };

let posts = 0;

async function until(isTrue) {
  while (!isTrue()) await setTimeout(5);
}

/** Opens a screen with its subscription, through a network of its own. */
async function openScreen(t, setUp, freshToken = tokenOf(fan)) {
  t.mock.method(Math, "random", () => 0.002); // so that a set-up pauses for 10 ms before it subscribes again
  const network = await startNetwork(t);
  const screen = setUp(network.url, freshToken);
  await screen.refetch();
  t.after(screen.subscribe());
  const showsNewPost = async (text = `post ${++posts}`) => {
    await publish(text);
    await until(() => screen.cached().recentNews[0]?.body === text);
  };
  await showsNewPost();
  return { ...screen, network, showsNewPost };
}

for (const [name, setUp] of Object.entries(setUps)) {
  test(`${name} catches up after being offline for longer than the libraries retry`, async (t) => {
    let tokenFailures = 0;
    const { network, cached, showsNewPost } = await openScreen(t, setUp, async () => {
      if (tokenFailures-- > 0) throw new Error("the login server is unreachable too");
      return tokenOf(fan)();
    });
    await network.whileRefusing(async () => {
      tokenFailures = 2;
      network.cut();
      await network.refusals(12); // they give up after 5
      await publish(`missed by ${name}`);
    });
    await until(() => cached().recentNews[0].body === `missed by ${name}`);
    assert.ok(tokenFailures < 0);
    await showsNewPost();
  });

  test(`${name} goes on after its token has expired, although the next one has too`, async (t) => {
    const short = await shortToken();
    let stale = Infinity;
    const { showsNewPost } = await openScreen(t, setUp, async () => (stale-- > 0 ? short : tokenOf(fan)()));
    stale = 1;
    await expireShortTokens();
    await showsNewPost();
    assert.ok(stale < 0, "it did not ask for a new token");
  });

  test(`${name} keeps the last value of a section that fails, in a refetch and in an event`, async (t) => {
    const { cached, refetch, showsNewPost } = await openScreen(t, setUp);
    const others = () => ({ ...cached(), followingCreators: undefined });
    const before = others();
    assert.deepEqual([before.onAirLives.length, before.unreadNewsCount > 0], [1, true]);
    await whileSectionsFail(async () => {
      const response = await fetch(url, { method: "POST", headers: { "Content-Type": "application/json", ...fan }, body: JSON.stringify({ query }) });
      const { followingCreators, ...failed } = (await response.json()).data.followingTab;
      assert.deepEqual([followingCreators.length, new Set(Object.values(failed))], [1, new Set([null])]);

      await refetch();
      assert.deepEqual(others(), before);
      await sql(`update member set nickname = '${name}' where id = 1`);
      await until(() => cached().followingCreators[0].nickname === name);
      assert.deepEqual(others(), before);
    });
    await showsNewPost();
  });

  test(`${name} subscribes again after the server was unavailable`, async (t) => {
    t.mock.method(Math, "random", () => 0.002);
    let attempts = 0;
    const screen = setUp(url, async () => (attempts++, tokenOf(fan)()));
    await screen.refetch();
    await publish(`after the outage of ${name}`);
    await sql("alter table creator_following rename to gone");
    t.after(screen.subscribe());
    await until(() => attempts > 3);
    await sql("alter table gone rename to creator_following");
    await until(() => screen.cached().recentNews[0].body === `after the outage of ${name}`);
  });
}

test("every set-up goes on after a restart", async (t) => {
  const screens = [];
  for (const setUp of Object.values(setUps)) screens.push(await openScreen(t, setUp));
  await screens.reduce((work, { network }) => () => network.whileRefusing(work), restart)();
  for (const { showsNewPost } of screens) await showsNewPost();
});
