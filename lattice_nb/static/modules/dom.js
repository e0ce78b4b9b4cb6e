// Users' words only ever go into text nodes and onto the canvas, never into markup.
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "text"]);

/**
 * An element. An attribute whose name begins with "on" is a listener, and one that is null is left out.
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
    if (name.startsWith("on")) Object.assign(node, { [name]: (/** @type {Event} */ event) => void value(event) });
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

/** @type {(text: string, act: () => unknown, more?: Record<string, any>) => HTMLElement} */
export const button = (text, act, more = {}) =>
  make("button", { type: "button", onclick: act, "data-key": text, ...more }, text);

const DOUBLE_CLICK = 150; // milliseconds, in which nobody can have read a new question
let lastClick = 0;

/**
 * A button that ignores the second half of a double click, which would land on whatever the first half brought up.
 * @type {typeof button}
 */
export function onceButton(text, act, more = {}) {
  /** @param {MouseEvent} event */
  function onclick({ detail, timeStamp }) {
    if (detail < 2 || timeStamp - lastClick > DOUBLE_CLICK) act();
    lastClick = timeStamp;
  }
  return button(text, act, { ...more, onclick });
}

/** @param {string} text */
export const note = (text) => make("p", { class: "lnb-note" }, text);

const LISTENERS = ["onclick", "onsubmit", "onkeydown", "onblur", "ontoggle", "ondragstart", "ondragover", "ondrop"];

/** @type {(node: any) => string} */
const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

/**
 * Makes `old` like `fresh`, but for what the user has typed or opened in it.
 * @type {(old: any, fresh: any) => void}
 */
function morph(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const value = fresh.getAttribute("value");
  if (value !== old.getAttribute("value") && value !== old.value) old.value = value;
  for (const { name } of [...old.attributes])
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  for (const name of LISTENERS) old[name] = fresh[name];
  if (old.type === "checkbox") old.checked = fresh.checked;
  reconcile(old, [...fresh.childNodes]);
}

/** @type {(element: Element, children: Node[]) => void} */
function reconcile(element, children) {
  /** @type {Map<string, Node[]>} */
  const spare = new Map();
  for (const node of element.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const wanted = children.map((fresh) => {
    const old = spare.get(keyOf(fresh))?.shift();
    if (old && old !== fresh) morph(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) element.removeChild(node);
  wanted.forEach((node, i) => {
    if (element.childNodes[i] !== node) element.insertBefore(node, element.childNodes[i] ?? null);
  });
}

/**
 * Gives an element these children. One that it has already, by its tag and its data-key, is changed in place. So a
 * redraw loses no click, caret or typed word. It follows that a listener must find its element through its event.
 * @param {HTMLElement} element
 * @param {(Node | string)[]} children
 */
export function refill(element, ...children) {
  const root = /** @type {Document} */ (element.getRootNode());
  const active = /** @type {HTMLElement | null} */ (element.contains(root.activeElement) ? root.activeElement : null);
  const nodes = children.map((child) => (typeof child === "string" ? new Text(child) : child));
  reconcile(element, nodes);
  if (!active || active === root.activeElement) return;
  if (!element.hasAttribute("tabindex")) element.tabIndex = -1;
  (active.isConnected ? active : element).focus({ preventScroll: true });
}

/**
 * @param {string} name
 * @param {Blob | string} content  A string is a URL.
 */
export function download(name, content) {
  make("a", { href: content instanceof Blob ? URL.createObjectURL(content) : content, download: name }).click();
}
