// Content that follows the service.

import { h, swap } from "./dom.js";
import { clock } from "./format.js";
import { notice } from "./widgets.js";

export const REFRESH_MS = 10_000;

/**
 * An element that shows `draw(await load())` until `signal` ends. It is drawn again only when the
 * data changed, so reading and zooming are not disturbed. A failed refresh says so above it.
 */
export async function live(load, draw, signal) {
  const [trouble, content] = [h("div", { role: "alert" }), h("div")];
  let shown, checked;

  async function update() {
    const data = await load();
    if (JSON.stringify(data) !== shown) swap(content, await draw(data));
    [shown, checked] = [JSON.stringify(data), new Date()];
    swap(trouble, null);
  }

  async function poll() {
    if (signal.aborted) return;
    try {
      if (!document.hidden) await update();
    } catch (error) {
      const text = `Not updated since ${clock(checked)}. ${error.message}`;
      if (trouble.textContent !== text) swap(trouble, notice("warning", text));
    }
    setTimeout(poll, REFRESH_MS);
  }

  await update();
  setTimeout(poll, REFRESH_MS);
  return h("div.live", {}, trouble, content);
}
