// Asking for a key.

import { ApiError, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, form } from "../lib/forms.js";
import { code } from "../lib/widgets.js";

export default function signIn(proceed) {
  const box = field("API key", "key", { type: "password", required: true, autofocus: true });
  async function submit({ key }) {
    if (!/^[ -~]+$/.test(key.trim())) {
      throw new ApiError({
        detail: "A key has only plain ASCII characters. Copy it again.",
        field: "key",
      });
    }
    await session.begin(key.trim());
    await proceed();
  }
  return h(
    "section.panel.sign-in",
    {},
    h("h1", {}, "Sign in"),
    form(box, h("button.primary", {}, "Sign in"), submit),
    h(
      "p.muted",
      {},
      "On the server, ",
      code("slgpn keys create NAME --role enroll"),
      " makes a key.",
    ),
    h("p.muted", {}, "It is kept in this tab only, until you close it or sign out."),
  );
}
