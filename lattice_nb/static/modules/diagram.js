// The lattice diagram, which can be panned and zoomed. Python lays it out.
import { make } from "./dom.js";
import { within } from "./table.js";
import { count, shortened } from "./words.js";

/** @import {Box, Data, Line, Picture} from "./types.js" */
/** @typedef {ReturnType<typeof import("./table.js").tableAt>} Table */

/** @param {number[][]} route */
function curve(route) {
  const pieces = route.map(([x, y], i) => {
    if (!i) return `M${x} ${y}`;
    const [x0, y0] = route[i - 1];
    const bend = 0.35 * (y - y0);
    return `C${x0} ${y0 + bend} ${x} ${y - bend} ${x} ${y}`;
  });
  return pieces.join("");
}

/** @type {(box: Box, act: () => void) => SVGElement} */
function boxOf({ at: [x, y], size: [w, h], lines, differs, intent }, act) {
  return make(
    "g",
    {
      class: `lnb-node${lines[0][1] === "attribute" ? " introduces" : ""}${differs ? " differs" : ""}`,
      tabindex: 0,
      role: "button",
      "data-key": String(intent),
      transform: `translate(${x} ${y - h / 2})`,
      onclick: act,
      onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && act(),
    },
    make("rect", { x: -w / 2, width: w, height: h, rx: 4 }),
    ...lines.map(([text, style], i) => make("text", { class: style, y: 12.8 + 11.5 * i }, text)),
  );
}

/**
 * A concept that the diagram leaves out is drawn between its largest neighbours.
 * @type {(data: Data, table: Table, own: number[]) => Picture}
 */
export function neighbourhood(data, table, own) {
  /** @param {number[][]} intents */
  const largest = (intents) =>
    intents
      .map((intent) => ({ intent, extent: table.extent(intent) }))
      .filter(({ extent }) => extent.length)
      .sort((a, b) => b.extent.length - a.extent.length)
      .slice(0, 4);
  const rows = [largest(table.upper(own)), largest([own]), largest(table.lower(own))];
  /** @type {Box[]} */
  const nodes = [];
  let top = 0;
  for (const row of rows.filter((some) => some.length)) {
    const texts = row.map(
      ({ intent, extent }) =>
        /** @type {Line[]} */ ([
          ...intent.map((m, i) => [shortened(`${i ? "& " : ""}${data.attributes[m]}`, 28), "attribute"]),
          ...extent.slice(0, 2).map((g) => [shortened(data.objects[g], 28), "object"]),
          [count(extent.length, "object"), "note"],
        ]),
    );
    const tallest = 8 + 11.5 * Math.max(...texts.map((lines) => lines.length));
    texts.forEach((lines, i) => {
      const at = [360 + 180 * (i - (row.length - 1) / 2), top + tallest / 2];
      nodes.push({ intent: row[i].intent, lines, at, size: [170, 8 + 11.5 * lines.length] });
    });
    top += tallest + 40;
  }
  /** @type {Picture["edges"]} */
  const edges = [];
  nodes.forEach((_, i) => {
    const [upper, lower] = [Math.min(i, rows[0].length), Math.max(i, rows[0].length)];
    if (upper !== lower) edges.push([lower, upper, [nodes[upper].at, nodes[lower].at]]);
  });
  return {
    nodes,
    edges,
    size: [720, top - 40],
    caption: "The chosen concept, with its largest neighbours above and below.",
  };
}

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40] };

/**
 * A view that shows the whole of a picture until the user zooms or pans.
 * @param {SVGSVGElement} svg
 */
function camera(svg) {
  const view = { x: 0, y: 0, scale: 1, size: [1, 1], moved: false, dragged: false };
  /** @param {Partial<typeof view>} change */
  function place(change = {}) {
    const { size, moved } = Object.assign(view, change);
    if (!svg.clientWidth) return;
    const whole = Math.min(1.7, svg.clientWidth / (size[0] + 24), svg.clientHeight / (size[1] + 24));
    const { x, y, scale } = moved ? view : Object.assign(view, { x: size[0] / 2, y: size[1] / 2, scale: whole });
    const [w, h] = [svg.clientWidth / scale, svg.clientHeight / scale];
    svg.setAttribute("viewBox", `${x - w / 2} ${y - h / 2} ${w} ${h}`);
  }
  /** @type {(by: number, x?: number, y?: number) => void} */
  const zoom = (by, x = view.x, y = view.y) =>
    place({ x: x - (x - view.x) / by, y: y - (y - view.y) / by, scale: view.scale * by, moved: true });
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the page
    event.preventDefault();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    zoom(event.deltaY > 0 ? 1 / 1.15 : 1.15, x, y);
  });
  svg.addEventListener(
    "keydown",
    (event) => {
      view.dragged = false;
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      place({ x: view.x + ARROWS[event.key][0], y: view.y + ARROWS[event.key][1], moved: true });
    },
    { capture: true },
  );
  /** @type {number[] | null} */
  let from = null;
  svg.addEventListener("pointerdown", (event) => {
    from = [event.clientX, event.clientY, view.x, view.y];
    view.dragged = false;
  });
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons) from = null;
    if (!from) return;
    const [dx, dy] = [event.clientX - from[0], event.clientY - from[1]];
    view.dragged ||= Math.hypot(dx, dy) > 4;
    if (view.dragged) place({ x: from[2] - dx / view.scale, y: from[3] - dy / view.scale, moved: true });
  });
  new ResizeObserver(() => place()).observe(svg);
  return { view, place, zoom };
}

/** @param {(intent: number[]) => void} choose */
export function diagramView(choose) {
  const svg = make("svg", { class: "lnb-diagram", role: "group", tabindex: 0, "aria-label": "Lattice diagram" });
  const { view, place, zoom } = camera(svg);
  /** @type {{picture?: Picture, nodes: SVGElement[], edges: SVGElement[]}} */
  const drawn = { nodes: [], edges: [] };
  return {
    element: svg,
    zoom,
    fit: () => place({ moved: false }),
    /** @type {(picture: Picture, chosen: number[] | null, isFound: (intent: number[]) => boolean) => void} */
    draw(picture, chosen, isFound) {
      if (picture !== drawn.picture) {
        const faint = (/** @type {number} */ upper) => (upper === 0 && picture.nodes.length > 15 ? " faint" : "");
        drawn.picture = picture;
        drawn.edges = picture.edges.map(([, upper, route]) =>
          make("path", { class: `lnb-edge${faint(upper)}`, d: curve(route) }),
        );
        drawn.nodes = picture.nodes.map((node) => boxOf(node, () => view.dragged || choose(node.intent ?? [])));
        const hadFocus = svg.contains(document.activeElement);
        svg.replaceChildren(...drawn.edges, ...drawn.nodes);
        if (hadFocus) svg.focus({ preventScroll: true });
        place({ size: picture.size });
      }
      const related = picture.nodes.map(({ intent = [] }) =>
        chosen ? [within(intent, chosen), within(chosen, intent)] : [false, false],
      );
      picture.nodes.forEach(({ intent = [], at: [x, y], size: [w, h] }, i) => {
        const isChosen = drawn.nodes[i].classList.toggle("chosen", related[i].every(Boolean));
        drawn.nodes[i].classList.toggle("found", isFound(intent));
        const [across, down] = [2 * Math.abs(x - view.x) + w, 2 * Math.abs(y - view.y) + h];
        if (isChosen && (across * view.scale > svg.clientWidth || down * view.scale > svg.clientHeight))
          place({ x, y });
      });
      picture.edges.forEach(([lower, upper], i) => {
        drawn.edges[i].classList.toggle("lit", related[lower][0] || related[upper][1]);
      });
    },
  };
}
