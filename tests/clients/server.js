// The server that clients_test.go has started, where the fan follows the creator.
import assert from "node:assert/strict";

function required(name) {
  assert.ok(process.env[name], `${name} is not set: run "make test-clients"`);
  return process.env[name];
}

export const url = required("GRAPHQL_URL");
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

/** Publishes a post as the creator, which puts it at the top of the fan's news. */
export async function publish(text) {
  const { postCreate } = await request(
    creator,
    "mutation ($text: String!) { postCreate(input: { text: $text }) { userErrors { message } } }",
    { text },
  );
  assert.deepEqual(postCreate.userErrors, []);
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
