// Users' words only ever go into text nodes and onto the canvas, never into markup.
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "text"]);

/**
 * An element. An attribute whose name begins with "on" is a listener.
 * @param {string} tag
 * @param {Record<string, any>} attributes
 * @param {(Node | string)[]} children
 * @returns {any}
 */
export function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

/**
 * A button. It ignores the second half of a double click, which would land on whatever the first half brought up.
 * @param {string} text
 * @param {() => unknown} act
 * @param {Record<string, any>} more
 */
export function button(text, act, more = {}) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && act();
  return make("button", { type: "button", onclick, "data-key": text, ...more }, text);
}

/** @param {string} text */
export const note = (text) => make("p", { class: "lnb-note" }, text);

/**
 * Replaces an element's children, and gives the keyboard back to the one with the same key.
 * @param {HTMLElement} element
 * @param {(Node | string)[]} children
 */
export function refill(element, ...children) {
  const active = /** @type {any} */ (element.getRootNode()).activeElement;
  const hadFocus = element.contains(active) && active !== element;
  element.replaceChildren(...children);
  if (!hadFocus) return;
  const keyed = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("[data-key]")]);
  const same = keyed.find((node) => node.dataset.key === active.dataset.key);
  if (!same && !element.hasAttribute("tabindex")) element.tabIndex = -1;
  (same ?? element).focus({ preventScroll: true });
}

/**
 * @param {string} name
 * @param {Blob | string} content  A string is a URL.
 */
export function download(name, content) {
  make("a", { href: content instanceof Blob ? URL.createObjectURL(content) : content, download: name }).click();
}
