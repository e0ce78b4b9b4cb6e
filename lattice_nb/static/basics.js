// The front end of report.html and of the Jupyter widget. script.js joins its files, and views/explorer.py describes its data.
// Users' words only ever go into text nodes and onto the canvas, never into markup.
const SVG_TAGS = new Set(["svg", "g", "path", "rect", "text"]);

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const decode = (text, Kind) => (text ? new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer) : null);
const range = (n) => Array.from({ length: n }, (_, i) => i);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const within = (small, large) => small.every((x) => large.includes(x));

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const words = (members, names) => members.map((i) => names[i]).join(", ") || "none";
const button = (text, onclick, more = {}) => make("button", { onclick, "data-key": text, ...more }, text);

// An object's description, if it has one. It can be reached by keyboard, since a long one scrolls.
const textOf = (data, g) => (data.texts?.[g] ? make("blockquote", { class: "lnb-text", tabindex: 0 }, data.texts[g]) : "");

// Replaces an element's children, and gives the keyboard back to the one with the same key.
function refill(element, ...children) {
  const active = element.getRootNode().activeElement, had = element.contains(active) && active !== element;
  element.replaceChildren(...children);
  if (!had) return;
  const same = [...element.querySelectorAll("[data-key]")].find((node) => node.dataset.key === active.dataset.key);
  if (!same) element.tabIndex = -1;
  (same ?? element).focus({ preventScroll: true });
}

function download(name, content) {
  const href = content instanceof Blob ? URL.createObjectURL(content) : content;
  make("a", { href, download: name }).click();
}

// The formal context at one step of the slider. Sets are sorted arrays of positions.
function contextAt(data, levels, step, corrected) {
  const objects = range(data.objects.length), attributes = range(data.attributes.length);
  const has = (g, m) => corrected.get(g * attributes.length + m) ?? levels[g * attributes.length + m] > step;
  const extent = (intent, among = objects) => among.filter((g) => intent.every((m) => has(g, m)));
  const intent = (extent) => attributes.filter((m) => extent.every((g) => has(g, m)));
  const distinct = (sets) => [...new Map(sets.map((set) => [set.join(), set])).values()];
  return {
    has, extent, intent,
    lower(own) {
      const members = extent(own);
      const sets = distinct(attributes.filter((m) => !own.includes(m)).map((m) => intent(extent([m], members))));
      return sets.filter((a) => !sets.some((b) => b !== a && within(b, a)));
    },
    upper(own) {
      const sets = distinct(objects.map((g) => own.filter((m) => has(g, m)))).filter((set) => set.length < own.length);
      return sets.filter((a) => !sets.some((b) => b !== a && within(a, b)));
    },
  };
}
