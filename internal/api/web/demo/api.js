// Speaks GraphQL over HTTP.
import { bytes } from "./format.js";
import { send, statusError } from "./http.js";
import { loadPersonas } from "./personas.js";
import { language } from "./phrases.js";
import { logTraffic } from "./traffic.js";

/** Returns a client that calls as the persona. A persona without a token is anonymous. */
export function connect(persona) {
  const post = (document, variables) =>
    send("/graphql", {
      method: "POST",
      headers: {
        "Accept-Language": language(),
        "Content-Type": "application/json",
        ...(persona.token && { Authorization: `Bearer ${persona.token}` }),
      },
      body: JSON.stringify({ query: document, variables }),
    });

  /** Returns an operation's data. Any error is thrown, unless the caller can use partial data and there is some. */
  async function query(document, variables, { allowPartial } = {}) {
    let answer = await post(document, variables);
    if (answer.status === 401) {
      await loadPersonas();
      answer = await post(document, variables);
    }
    const [, kind, name] = document.match(/(query|mutation) (\w+)/);
    logTraffic(kind, name, bytes(new Blob([answer.text]).size));
    if (!answer.text.startsWith("{")) throw statusError(answer.status);
    const { data, errors } = JSON.parse(answer.text);
    if (errors && !(data && allowPartial)) throw errorOf("The server could not answer", errors);
    return data;
  }

  /** Runs a mutation of one field and returns its payload. A user error is thrown. */
  async function mutate(document, variables) {
    const [payload] = Object.values(await query(document, variables));
    if (payload.userErrors.length > 0) throw errorOf("The server refused that", payload.userErrors);
    return payload;
  }

  return { persona, query, mutate };
}

/** Makes one sentence of a lead-in and GraphQL errors. */
export const errorOf = (lead, errors) => new Error(`${lead}: ${errors.map(({ message }) => message).join("; ")}.`);

/** Reads up to so many pages of a connection, from its start, and returns {nodes, hasMore}. */
export async function readPages(count, readPage) {
  const nodes = [];
  let pageInfo = { hasNextPage: true, endCursor: null };
  for (let read = 0; read < count && pageInfo.hasNextPage; read++) {
    const page = await readPage(pageInfo.endCursor);
    nodes.push(...(page?.nodes ?? []));
    pageInfo = page?.pageInfo ?? { hasNextPage: false };
  }
  return { nodes, hasMore: pageInfo.hasNextPage };
}
