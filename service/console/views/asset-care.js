// What an engineer does about an asset: acknowledge, set a baseline, reset.

import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { action, confirmChange, field, noteField } from "../lib/forms.js";
import { notice, toast } from "../lib/widgets.js";

export function careActions(asset, reload) {
  const offer = (text, ask, options) => action(text, "enroll", () => ask(asset, reload), options);
  return [
    !asset.acknowledged && offer("Acknowledge", acknowledge, { kind: ".primary" }),
    offer("Set baseline", baseline),
    offer("Reset", reset),
  ];
}

function acknowledge({ name }, reload) {
  const about = h(
    "p",
    {},
    "The alarm is no longer held. It stays on while the readings still show the fault.",
  );
  confirmChange(`Acknowledge ${name}`, [about, noteField()], "Acknowledge", async (values) => {
    const { state } = await post(["assets", name, "acknowledge"], values);
    toast(
      state === "alarm"
        ? "Acknowledged. The readings still show the fault."
        : "Acknowledged. The alarm has ended.",
    );
    await reload();
  });
}

function baseline({ name, causes, baseline_rms: level }, reload) {
  // A sensor that has no baseline yet is expected to be unknown.
  const troubled = causes.some((cause) => cause !== "unknown" || level != null);
  const content = [
    h(
      "p",
      {},
      "Choose a period in which the bearing was sound. Its recordings are enrolled as healthy, and its level becomes this asset's normal one.",
    ),
    troubled &&
      notice(
        "warning",
        "This asset is not normal now. End the period before the trouble began, or that will be learnt as healthy.",
      ),
    h(
      "div.fields",
      {},
      field("From", "start", { type: "datetime-local", hint: "By default, the last reset." }),
      field("Until", "end", {
        type: "datetime-local",
        required: troubled,
        hint: !troubled && "By default, now.",
      }),
    ),
    noteField(),
  ];
  confirmChange(
    `Set the baseline of ${name}`,
    content,
    "Set baseline",
    async ({ start, end, note }) => {
      const instant = (local) => local && new Date(local).toISOString();
      const done = await post(["assets", name, "baseline"], {
        start: instant(start),
        end: instant(end),
        note,
      });
      const summary = `${count(done.readings, "reading")} set the level, ${done.enrolled} were enrolled and ${done.skipped} left out.`;
      toast(summary, done.warnings);
      await reload();
    },
  );
}

function reset({ name }, reload) {
  const about = h(
    "p",
    {},
    "Do this once the bearing or the sensor has been replaced. It ends any alarm and forgets this asset's baseline, for good. The history stays.",
  );
  async function submit(values) {
    await post(["assets", name, "reset"], values);
    toast("Reset. Set a new baseline once there are sound readings.");
    await reload();
  }
  confirmChange(`Reset ${name}`, [about, noteField()], "Reset", submit, { danger: true });
}
