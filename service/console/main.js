// The frame around the views: the caller, the view that the address names, the service's health.

import { ApiError, get, session } from "./lib/api.js";
import { h, swap } from "./lib/dom.js";
import { clock, refreshAges } from "./lib/format.js";
import { REFRESH_MS } from "./lib/live.js";
import { badge, empty, failure, loading, notice } from "./lib/widgets.js";
import asset from "./views/asset.js";
import catalog from "./views/catalog.js";
import diagnose from "./views/diagnose.js";
import fleet from "./views/fleet.js";
import review from "./views/review.js";
import signIn from "./views/sign-in.js";

const VIEWS = new Map(
  Object.entries({ fleet, assets: asset, diagnose, catalogs: catalog, review }),
);
const SLOW_MS = 250;
const part = (id) => document.getElementById(id);
let visit = new AbortController();

/** Draw the view that the address names. `stay` leaves the scroll position and the focus alone. */
async function show({ stay = false } = {}) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [first, ...rest] = path.split("/");
  const section = first || "fleet";
  const slow = setTimeout(() => stay || signal.aborted || swap(part("view"), loading()), SLOW_MS);
  const focused = document.activeElement;
  let content;
  try {
    session.caller ??= await get(["whoami"]);
    content = await (VIEWS.get(section) ?? nowhere)({
      params: rest.map(decodeURIComponent),
      query: new URLSearchParams(query),
      reload: () => show({ stay: true }),
      signal,
    });
  } catch (error) {
    content = error.status === 401 ? signIn(show) : failure(error, show);
  }
  clearTimeout(slow);
  if (signal.aborted) return;
  swap(part("view"), content, focused);
  document.title = `${part("view").querySelector("h1")?.textContent ?? "Console"} · slgpn`;
  frame(section === "assets" ? "fleet" : section);
  if (stay) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (!part("view").contains(document.activeElement)) {
    (part("view").querySelector("[autofocus]") ?? part("view")).focus();
    scrollTo(0, 0);
  }
}

function nowhere() {
  return empty("There is no such page", h("a", { href: "#/fleet" }, "Go to the fleet"));
}

function frame(section) {
  for (const link of document.querySelectorAll("#top nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  const { caller, key } = session;
  const leave = h("button", { type: "button", onclick: () => session.end() }, "Sign out");
  swap(part("who"), caller && [h("span", {}, `${caller.name} (${caller.role})`), key && leave]);
}

let lastContact = new Date();

async function watchHealth() {
  let health = null;
  try {
    health = await get(["health"], {}, { accept: 503 });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
  }
  if (health?.version) {
    lastContact = new Date();
    const about = `slgpn ${health.version}, ${health.model} on ${health.device}`;
    swap(part("health"), [
      badge(`service_${health.status}`),
      h("span", { title: about }, clock(lastContact)),
    ]);
    say(health.detail);
  } else {
    swap(part("health"), badge("service_lost"));
    say(
      `No contact with the service since ${clock(lastContact)}. What you see may be out of date.`,
    );
  }
  refreshAges();
  setTimeout(watchHealth, REFRESH_MS);
}

/** A screen reader speaks at every change here, so the same trouble is not written twice. */
function say(trouble) {
  if (part("contact").dataset.said === (trouble ?? "")) return;
  part("contact").dataset.said = trouble ?? "";
  swap(part("contact"), trouble && notice("warning", trouble));
}

part("skip").addEventListener("click", () => part("view").focus());
addEventListener("hashchange", () => show());
session.addEventListener("ended", () => show());
// A file that misses its target must not replace the console.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
watchHealth();
