// Elements from values. Strings only ever become text nodes: nothing in the console parses markup.

/** `h("td.number", { title }, child, ...)`. Children may be lists; null and false are skipped. */
export function h(selector, attributes = {}, ...children) {
  return build((tag) => document.createElement(tag), selector, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  return build(create, selector, attributes, children);
}

function build(create, selector, attributes, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return [children]
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "");
}

/** Replace a container's content, and move the focus to the same control in the new one. */
export function swap(container, content, focused = document.activeElement) {
  const identity = (element) => element.dataset?.key ?? element.getAttribute?.("href");
  const key = focused && (container.contains(focused) || !focused.isConnected) && identity(focused);
  container.replaceChildren(...present(content));
  if (!key) return;
  const twins = [...container.querySelectorAll("[data-key], [href]")];
  twins.find((element) => identity(element) === key)?.focus({ preventScroll: true });
}

/** The address of a view, such as `link("assets", name)`. */
export function link(...segments) {
  return `#/${segments.map(encodeURIComponent).join("/")}`;
}
