// Only the visible cells are painted, so a table of any length scrolls smoothly.
import { make } from "./dom.js";

/** @import {Store} from "./store.js" */
/** @import {Table} from "./diagram.js" */
/** @typedef {{table: Table, rows: number[], columns: number[], cell: number[] | null}} Shown  With what to mark. */
/** @typedef {CanvasRenderingContext2D} Pen */

const [CELL, LEFT, TOP] = [17, 170, 150];
const LONGEST = 16000; // pixels on a side of a saved picture, which every browser can make
const ANSWERED = "#009e73";
/** @type {[text: string, strength: number, crossed: boolean, frame: string][]} */
const KEY = [
  ["unlikely", 0, false, ""],
  ["even odds", 0.5, false, ""],
  ["likely", 1, false, ""],
  ["a dot: taken as true", 1, true, ""],
  ["a frame: your answer", 0, false, ANSWERED],
];
const [DARK, MIDDLE, BRIGHT] = [
  [0, 34, 78],
  [124, 123, 120],
  [254, 232, 56],
];

/** @param {number} strength */
function colour(strength) {
  const t = Math.min(1, Math.max(0, strength));
  const [from, to] = t < 0.5 ? [DARK, MIDDLE] : [MIDDLE, BRIGHT];
  const part = t < 0.5 ? 2 * t : 2 * t - 1;
  return `rgb(${from.map((value, i) => Math.round(value + (to[i] - value) * part))})`;
}

/** @type {(pen: Pen, x: number, y: number, strength: number, crossed: boolean, frame: string) => void} */
function paintCell(pen, x, y, strength, crossed, frame) {
  pen.fillStyle = colour(strength);
  pen.fillRect(x, y, CELL - 1, CELL - 1);
  if (crossed) {
    Object.assign(pen, { fillStyle: "#000", strokeStyle: "#fff", lineWidth: 1 }).beginPath();
    pen.arc(x + 8, y + 8, 3, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
  if (frame) Object.assign(pen, { strokeStyle: frame, lineWidth: 3 }).strokeRect(x + 1, y + 1, CELL - 3, CELL - 3);
}

/** @type {(pen: Pen, text: string, found: boolean, x: number, y: number, upright: boolean) => void} */
function paintLabel(pen, text, found, x, y, upright) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(upright ? -Math.PI / 2 : 0);
  Object.assign(pen, {
    font: `${found ? "bold " : ""}12px sans-serif`,
    fillStyle: found ? "#b34700" : "#14191f",
    textAlign: upright ? "left" : "right",
  });
  pen.fillText(text, 0, 0, (upright ? TOP : LEFT) - 10);
  pen.restore();
}

/**
 * The positions in `order` that can be seen, each with its place.
 * @type {(order: number[], scroll: number, margin: number, size: number) => number[][]}
 */
const visible = (order, scroll, margin, size) =>
  order.map((index, k) => [index, margin + CELL * k - scroll]).filter(([, at]) => at > margin - CELL && at < size);

/**
 * Paints the part of the table that starts at a scroll position and fills `width` by `height`.
 * @type {(pen: Pen, state: Store["state"], shown: Shown, scroll: number[], width: number, height: number) => void}
 */
function paintTable(pen, { data, arrays }, { table, cell, ...marked }, [left, top], width, height) {
  const [ys, xs] = [visible(data.order[0], top, TOP, height), visible(data.order[1], left, LEFT, width)];
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, width, height);
  for (const [g, y] of ys) {
    for (const [m, x] of xs) {
      const [crossed, answered] = [table.has(g, m), table.isAnswered(g, m)];
      const frame = cell?.[0] === g && cell[1] === m ? "#d55e00" : answered ? ANSWERED : "";
      const strength = answered || !data.strength ? Number(crossed) : arrays.strength[g * data.attributes.length + m];
      paintCell(pen, x, y, strength, crossed, frame);
    }
  }
  Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, LEFT, height);
  pen.fillRect(0, 0, width, TOP);
  for (const [g, y] of ys) paintLabel(pen, data.objects[g], marked.rows.includes(g), LEFT - 5, y + 12, false);
  for (const [m, x] of xs) paintLabel(pen, data.attributes[m], marked.columns.includes(m), x + 12, TOP - 5, true);
  KEY.forEach(([text, strength, crossed, frame], i) => {
    paintCell(pen, 4, 4 + 20 * i, strength, crossed, frame);
    Object.assign(pen, { font: "12px sans-serif", fillStyle: "#14191f" }).fillText(text, 26, 16 + 20 * i);
  });
}

/**
 * @param {Store} store
 * @param {(g: number, m: number) => void} choose
 */
export function heatmapView({ state }, choose) {
  const canvas = make("canvas", { role: "img", "aria-label": "The table as a heat map" });
  const sheet = make("div", {}, canvas);
  const element = make("div", { class: "lnb-heat", hidden: "", tabindex: 0, onscroll: paint }, sheet);
  const size = () => [LEFT + CELL * state.data.attributes.length, TOP + CELL * state.data.objects.length];
  /** @type {Shown | undefined} */
  let shown;
  let revealed = "";
  /** @type {(onto: HTMLCanvasElement, scroll: number[], width: number, height: number, scale: number) => void} */
  function draw(onto, scroll, width, height, scale) {
    const pen = Object.assign(onto, { width: width * scale, height: height * scale }).getContext("2d");
    pen?.scale(scale, scale);
    if (pen && shown) paintTable(pen, state, shown, scroll, width, height);
  }
  function paint() {
    if (!shown || !element.clientWidth) return;
    const [[rows, columns], [wide, tall]] = [state.data.order, size()];
    sheet.style.cssText = `width:${wide}px;height:${tall}px`;
    if (revealed !== String([shown.rows[0], shown.columns[0]])) {
      revealed = String([shown.rows[0], shown.columns[0]]);
      if (shown.rows.length && !shown.cell) element.scrollTop = CELL * (rows.indexOf(shown.rows[0]) - 3);
      if (shown.columns.length && !shown.cell) element.scrollLeft = CELL * (columns.indexOf(shown.columns[0]) - 3);
    }
    const [width, height] = [Math.min(element.clientWidth, wide), Math.min(element.clientHeight, tall)];
    canvas.style.cssText = `width:${width}px;height:${height}px`;
    draw(canvas, [element.scrollLeft, element.scrollTop], width, height, devicePixelRatio);
  }
  /** A canvas with the whole table. */
  function whole() {
    const [picture, [wide, tall]] = [make("canvas"), size()];
    draw(picture, [0, 0], wide, tall, Math.min(2, LONGEST / Math.max(wide, tall)));
    return picture;
  }
  canvas.addEventListener("click", (/** @type {MouseEvent} */ { offsetX, offsetY }) => {
    const g = state.data.order[0][Math.floor((offsetY - TOP + element.scrollTop) / CELL)];
    const m = state.data.order[1][Math.floor((offsetX - LEFT + element.scrollLeft) / CELL)];
    if (offsetX >= LEFT && offsetY >= TOP && g !== undefined && m !== undefined) choose(g, m);
  });
  new ResizeObserver(paint).observe(element);
  return {
    element,
    whole,
    show(/** @type {Shown} */ next) {
      shown = next;
      paint();
    },
  };
}
