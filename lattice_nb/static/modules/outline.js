// The tree as an outline and as a diagram. Both are drawn from the state, so both change with every edit.
import { button, make, refill } from "./dom.js";
import { saveButtons } from "./pictures.js";
import { inOrder } from "./tree.js";
import { count, shortened } from "./words.js";

/** @import {Store} from "./store.js" */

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
    const rows = inOrder(tree, members).map(([{ id, name }, depth]) => ({ id, name, depth }));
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
      });
      item.append(" ", make("span", {}, (members.get(id)?.length ?? 0).toLocaleString("en")));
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
    const { tree, members, selection } = store.state;
    const ordered = inOrder(tree, members);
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
