// The service's public API, and the key that is sent to it.

const KEY_ITEM = "slgpn.key";
const ROLES = ["diagnose", "enroll", "admin"];
const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
  constructor({ status = 0, detail, field = null }) {
    super(detail);
    Object.assign(this, { status, field });
  }
}

/** The key lasts as long as the browser's tab, and goes only into a request header. */
class Session extends EventTarget {
  caller = null;

  get key() {
    return sessionStorage.getItem(KEY_ITEM);
  }

  async begin(key) {
    this.caller = await (await request("GET", ["whoami"], { key })).json();
    sessionStorage.setItem(KEY_ITEM, key);
  }

  end() {
    sessionStorage.removeItem(KEY_ITEM);
    this.caller = null;
    this.dispatchEvent(new Event("ended"));
  }

  may(role) {
    return ROLES.indexOf(this.caller?.role) >= ROLES.indexOf(role);
  }
}

export const session = new Session();

/** `path` is a list of segments. It is relative to the page, which a proxy may give a prefix. */
async function request(method, path, { query = {}, body, accept, key = session.key } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const url = path.map(encodeURIComponent).join("/") + (search.size ? `?${search}` : "");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    [headers["Content-Type"], body] = ["application/json", JSON.stringify(body)];
  }
  const signal = method === "GET" && !query.format ? AbortSignal.timeout(TIMEOUT_MS) : null;
  let response;
  try {
    response = await fetch(url, { method, headers, body, signal, cache: "no-store" });
  } catch {
    throw new ApiError({
      detail: "The service does not answer. Check that it runs, and the network.",
    });
  }
  const { status } = response;
  if (response.ok || status === accept) return response;
  if (status === 401 && session.caller) session.end();
  const problem = await response.json().catch(() => null);
  throw new ApiError({
    detail: `The service, or a proxy before it, answered ${status}.`,
    ...problem,
    status,
  });
}

export async function send(method, path, options) {
  const response = await request(method, path, options);
  return response.json().catch(() => {
    throw new ApiError({
      detail: "The service's answer was cut short, or is not JSON. Try again.",
    });
  });
}

export const get = (path, query, options) => send("GET", path, { query, ...options });
export const post = (path, body) => send("POST", path, { body });
export const patch = (path, body) => send("PATCH", path, { body });

/** A plain link could not carry the key. */
export async function download(path, query, filename) {
  const href = URL.createObjectURL(await (await request("GET", path, { query })).blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}
