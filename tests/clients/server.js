// The server that clients_test.go has started, where the fan follows the creator.
import assert from "node:assert/strict";

function required(name) {
  assert.ok(process.env[name], `${name} is not set: run "make test-clients"`);
  return process.env[name];
}

export let url = required("GRAPHQL_URL");
export const creatorId = required("CREATOR_ID");
export const fan = { Authorization: `Bearer ${required("FAN_TOKEN")}` };
export const creator = { Authorization: `Bearer ${required("CREATOR_TOKEN")}` };
export const now = new Date(required("NOW"));

/** Runs an operation with plain fetch, and returns its data. */
export async function request(headers, query, variables) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined);
  return data;
}

/** Publishes a post as the creator, which puts it at the top of the fan's news. Returns its id. */
export async function publish(text, price = 0) {
  const { postCreate } = await request(
    creator,
    "mutation ($input: PostInput!) { postCreate(input: $input) { post { id } userErrors { message } } }",
    { input: { text, price } },
  );
  assert.deepEqual(postCreate.userErrors, []);
  return postCreate.post.id;
}

async function control(name, body) {
  return (await fetch(`${required("CONTROL_URL")}/${name}`, { method: "POST", body })).text();
}

/** Runs SQL as another system would. */
export const sql = (text) => control("sql", text);
/** Runs a mutation, given as its field and arguments, with a service token. */
export const asService = (mutation) => control("service", mutation);
/** Returns a token of the fan that lasts until the next call of expireShortTokens. */
export const shortToken = () => control("short-token");
export const expireShortTokens = () => control("expire");
/** Returns what `homefeed schema` prints. */
export const printedSchema = () => control("schema");

/** Runs work while the sections that hold news or lives fail. The changes make the server read them again. */
export async function whileSectionsFail(work) {
  await sql(`alter view bff.news_source rename to gone; alter table live_room rename to gone;
    update creator_community set content = content || ' '; update creator_community set content = rtrim(content);
    update gone set title = title || ' '; update gone set title = rtrim(title)`);
  try {
    await work();
  } finally {
    await sql("alter view bff.gone rename to news_source; alter table gone rename to live_room");
  }
}

/** Shuts the server down as SIGTERM does, and starts another at a new `url`. */
export async function restart() {
  url = await control("restart");
}

/** Returns a fetch that also keeps each exchange, so that a test can tell how the client was answered. */
export function recordingFetch() {
  const exchanges = [];
  return {
    exchanges,
    async fetch(input, init) {
      const response = await fetch(input, init);
      exchanges.push({ url: String(input), ...init, contentType: response.headers.get("Content-Type") });
      return response;
    },
  };
}
