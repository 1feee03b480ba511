// Calls the server. Whatever goes wrong on the way becomes an error with a plain sentence.

const timeout = 20_000;

/** Returns an answer's {status, text}. */
export async function send(url, options) {
  try {
    const response = await fetch(url, { ...options, signal: AbortSignal.timeout(timeout) });
    return { status: response.status, text: await response.text() };
  } catch (cause) {
    throw new Error("The server cannot be reached. Is the demo still running?", { cause });
  }
}

/** Returns the text at a URL. */
export async function get(url, headers) {
  const { status, text } = await send(url, { cache: "no-cache", headers });
  if (status !== 200) throw statusError(status);
  return text;
}

export const statusError = (status) => new Error(`The server answered with status ${status}.`);
