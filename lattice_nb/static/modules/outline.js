// The tree as an outline and as a diagram. Both are drawn from the state, so both change with every edit.
import { moveTo } from "./controls.js";
import { button, make, refill } from "./dom.js";
import { DRAGGED } from "./listing.js";
import { homesOf } from "./objects.js";
import { saveButtons } from "./pictures.js";
import { inOrder, MOST_IN_VIEW, pathTo } from "./tree.js";
import { count, shortened } from "./words.js";

/** @import {Store} from "./store.js" */

/**
 * How many objects each group counts. In a sorted list an object counts only where its first home is, so that the
 * counts add up to the rows.
 * @type {(state: Store["state"]) => Map<string, number>}
 */
function sizes(state) {
  const { tree, members, data } = state;
  if (!data.review || data.taxonomy?.exclusive) return new Map([...members].map(([id, names]) => [id, names.length]));
  const counts = new Map();
  for (const name of tree.homes.keys()) {
    const [home] = homesOf(state, name);
    for (const id of home ? pathTo(tree, home) : [""]) counts.set(id, 1 + (counts.get(id) ?? 0));
  }
  return counts;
}

/**
 * The groups in order. Of very many, the empty ones that the run came with are left to the search.
 * @param {Store["state"]} state
 */
function inView({ tree, members, data }) {
  const stored = new Set(tree.groups.size > MOST_IN_VIEW ? data.taxonomy?.groups.map(({ id }) => id) : []);
  return inOrder(tree, members).filter(([{ id }]) => members.get(id)?.length || !stored.has(id));
}

/**
 * The outline is one stop for the Tab key, and the arrow keys move within it.
 * @type {(store: Store, opened: () => void) => {element: HTMLElement, paint: () => void}}
 */
export function outlineView(store, opened) {
  const element = make("div", {
    class: "lnb-outline",
    role: "tree",
    "aria-label": "Groups",
    onkeydown(/** @type {any} */ event) {
      const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[
        String(event.key)
      ];
      if (!next) return;
      event.preventDefault();
      next.focus();
    },
  });
  function paint() {
    const { tree, members, selection } = store.state;
    const counts = sizes(store.state);
    const rows = inView(store.state).map(([{ id, name }, depth]) => ({ id, name, depth }));
    rows.push({ id: "", name: "In no group", depth: 0 });
    const chosen = selection?.kind === "group" ? selection.id : null;
    const items = rows.map(({ id, name, depth }) => {
      const open = () => {
        store.select({ kind: "group", id });
        opened();
      };
      const item = button(name, open, {
        role: "treeitem",
        class: id ? "" : "lnb-rest",
        style: `padding-left:${8 + 22 * depth}px`,
        tabindex: id === (chosen ?? rows[0].id) ? 0 : -1,
        "aria-level": depth + 1,
        "aria-selected": id === chosen,
        "data-key": id,
        ondragover: (/** @type {DragEvent} */ event) =>
          event.dataTransfer?.types.includes(DRAGGED) && event.preventDefault(),
        ondrop: (/** @type {DragEvent} */ event) =>
          moveTo(store, JSON.parse(event.dataTransfer?.getData(DRAGGED) ?? ""), id),
      });
      const size = counts.get(id) ?? 0;
      const also = (members.get(id)?.length ?? 0) - size;
      const more = `${also ? `, and ${also} counted elsewhere` : ""}${tree.splits.has(id) ? " · a split waits for revise" : ""}`;
      item.append(" ", make("span", {}, size.toLocaleString("en")), more ? make("small", {}, more) : "");
      return item;
    });
    refill(element, ...items);
  }
  return { element, paint };
}

const [WIDTH, HEIGHT, COLUMN, ROW] = [190, 30, 220, 36];

/**
 * Each leaf has a row of its own, and a parent stands level with its first child.
 * @param {Store} store
 */
export function treeDiagram(store) {
  const svg = make("svg", { role: "img", "aria-label": "The tree as a diagram" });
  function paint() {
    const { members, selection } = store.state;
    const ordered = inView(store.state);
    /** @type {Map<string, number[]>} */
    const corners = new Map();
    let rows = 0;
    const parts = ordered.flatMap(([{ id, name, parent }, depth], i) => {
      if (!i || ordered[i - 1][0].id !== parent) rows += 1;
      const [x, y] = [2 + COLUMN * depth, 2 + ROW * (rows - 1)];
      corners.set(id, [x, y]);
      const from = corners.get(parent);
      const route =
        from && `M${from[0] + WIDTH} ${from[1] + HEIGHT / 2}h${(COLUMN - WIDTH) / 2}V${y + HEIGHT / 2}H${x}`;
      const chosen = selection?.kind === "group" && selection.id === id;
      const box = make(
        "g",
        {
          class: `lnb-box${chosen ? " chosen" : ""}`,
          transform: `translate(${x} ${y})`,
          onclick: () => store.select({ kind: "group", id }),
        },
        make("rect", { width: WIDTH, height: HEIGHT, rx: 4 }),
        make("text", { class: "attribute", x: WIDTH / 2, y: 13 }, shortened(name, 32)),
        make("text", { class: "note", x: WIDTH / 2, y: 24 }, count(members.get(id)?.length ?? 0, "object")),
      );
      return route ? [make("path", { class: "lnb-edge", d: route }), box] : [box];
    });
    const width = WIDTH + 4 + COLUMN * Math.max(0, ...ordered.map(([, depth]) => depth));
    svg.setAttribute("viewBox", `0 0 ${width} ${ROW * rows + 4}`);
    svg.style.cssText = `width:100%;max-width:${1.3 * width}px`;
    svg.replaceChildren(...parts);
  }
  return { element: make("div", {}, make("p", {}, ...saveButtons(svg, "taxonomy")), svg), paint };
}
