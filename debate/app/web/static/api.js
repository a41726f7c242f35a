// Requests to the server. /openapi.json describes the routes.

/** `status` is that of the response, or 0 where none came. */
export class ApiError extends Error {
  constructor(status, { detail = "", code = null, facts = {} } = {}) {
    super(detail);
    Object.assign(this, { status, code, facts });
  }
}

/** A tag for addresses: route`/debates/${id}` escapes what is put in. */
export function route(parts, ...values) {
  return `/api${String.raw({ raw: parts }, ...values.map(encodeURIComponent))}`;
}

async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw options?.signal?.aborted ? error : new ApiError(0);
  });
  if (response.ok) return response;
  throw new ApiError(response.status, await response.json().catch(() => ({ detail: `HTTP ${response.status}` })));
}

export async function get(address) {
  return (await request(address)).json();
}

export async function getText(address) {
  return (await request(address)).text();
}

export async function send(address, body, method = "POST") {
  return (await request(address, { method, ...asJson(body) })).json();
}

/** Each line of a streamed response. A line of the type `error` is thrown. */
export async function* stream(address, body, signal) {
  const response = await request(address, { method: "POST", signal, ...asJson(body) });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const lost = (error) => Promise.reject(signal.aborted ? error : new ApiError(0));
  for (let pending = "", chunk; !(chunk = await reader.read().catch(lost)).done;) {
    const lines = (pending + chunk.value).split("\n");
    pending = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.type === "error") throw new ApiError(message.status, message);
      yield message;
    }
  }
}

/** Unlike a plain link, this can report a failure. */
export async function download(address, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request(address)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function asJson(body) {
  return body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
}
