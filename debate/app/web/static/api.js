// Requests to the server. docs/web.md describes the routes.

/** `status` is that of the response, or 0 where none came. */
export class ApiError extends Error {
  constructor(status, message = "") {
    super(message);
    this.status = status;
  }
}

/** A tag for addresses: route`/debates/${id}` escapes what is put in. */
export function route(parts, ...values) {
  return `/api${String.raw({ raw: parts }, ...values.map(encodeURIComponent))}`;
}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new ApiError(0);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `HTTP ${response.status}` }));
  throw new ApiError(response.status, detail);
}

export async function get(address) {
  return (await request(address)).json();
}

export async function getText(address) {
  return (await request(address)).text();
}

export async function send(address, body, method = "POST") {
  const content = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return (await request(address, { method, ...content })).json();
}
