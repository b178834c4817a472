// Forms, dialogs, and buttons that know which role they need.

import { session } from "./api.js";
import { h, swap } from "./dom.js";
import { failure, toast } from "./widgets.js";

export function lacking(role) {
  if (session.may(role)) return null;
  return `This needs a key with the role ${role}, and yours has ${session.caller?.role}.`;
}

/** Without the role, the button is dimmed but still within the keyboard's reach, and says why. */
export function action(text, role, run, { kind = "", about } = {}) {
  const why = lacking(role);
  const attributes = {
    type: "button",
    title: why,
    "aria-disabled": why && "true",
    "aria-label": about && `${text} ${about}`,
    "data-key": `${text} ${about}`,
    async onclick() {
      try {
        await (why ? toast(`Not allowed. ${why}`) : run());
      } catch (error) {
        if (error.status === undefined) throw error;
        toast("That did not work.", [error.message]);
      }
    },
  };
  return h(`button${kind}`, attributes, text);
}

export function field(label, name, { hint, options, ...attributes } = {}) {
  const choices = options?.map(([value, text]) =>
    h("option", { value, selected: value === attributes.value }, text),
  );
  const control = options
    ? h("select", { name }, choices)
    : h("input", { name, autocomplete: "off", ...attributes });
  const row = h("label", {}, h("span", {}, label), control);
  return h(
    attributes.type === "checkbox" ? "div.field.check" : "div.field",
    {},
    row,
    hint && h("small", {}, hint),
  );
}

export const numberField = (label, name, more) =>
  field(label, name, { type: "number", step: "any", min: 0, ...more });
export const noteField = (label = "Note") =>
  field(label, "note", { maxlength: 2000, placeholder: "Why, for the history" });

/** A text box that suggests the catalog's labels. */
export function labelField(catalog, value) {
  const list = `labels-${Math.random().toString(36).slice(2)}`;
  const known = h(
    "datalist",
    { id: list },
    catalog.classes.map((entry) => h("option", { value: entry.label })),
  );
  const hint = "One of the catalog's classes, or a new one.";
  return [field("Label", "label", { required: true, maxlength: 100, list, value, hint }), known];
}

/** By name. The form's own `elements` is hidden by the bearing's box of that name. */
export const boxesOf = (form) =>
  new Map([...form.querySelectorAll("[name]")].map((box) => [box.name, box]));

/**
 * Calls `submit(values, form)` with the boxes that are filled in, one call at a time.
 * An error is shown in the form, and the focus goes to the box that it names.
 */
export function form(content, buttons, submit) {
  const problem = h("div");
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    swap(problem, null);
    const boxes = boxesOf(element);
    for (const box of boxes.values()) box.ariaInvalid = null;
    try {
      await submit(
        Object.fromEntries([...new FormData(element)].filter(([, value]) => value !== "")),
        element,
      );
    } catch (error) {
      swap(problem, failure(error));
      const box = boxes.get(error.field?.split(".").pop());
      box?.closest("details")?.setAttribute("open", "");
      box?.setAttribute("aria-invalid", "true");
      box?.focus();
    }
    element.ariaBusy = null;
  }
  const element = h("form", { onsubmit }, content, problem, h("div.actions", {}, buttons));
  return element;
}

export function dialog(title, content, { kind = "" } = {}) {
  const close = h("button", { type: "button", onclick: () => element.close() }, "Close");
  const attributes = { "aria-label": title, onclose: () => element.remove() };
  const element = h(
    `dialog${kind}`,
    attributes,
    h("header", {}, h("h2", {}, title), close),
    content,
  );
  document.body.append(element);
  element.showModal();
  element.querySelector("form :is(input, select)")?.focus();
  return element;
}

/** Ask before a change. The dialog closes once `submit` has succeeded. */
export function confirmChange(title, content, verb, submit, { danger = false } = {}) {
  const button = h(danger ? "button.danger" : "button.primary", {}, verb);
  const asked = dialog(
    title,
    form(content, button, async (values) => {
      await submit(values);
      asked.close();
    }),
  );
}
