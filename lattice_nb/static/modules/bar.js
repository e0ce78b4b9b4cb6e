// The bar at the foot of the page: undo, redo, the one download, and the command that applies it.
import { button, download, make } from "./dom.js";
import { count, tidy } from "./words.js";

/** @import {Store} from "./store.js" */

/**
 * As nbs/files/02_writing.ipynb does it: a spreadsheet must not take a name for a formula.
 * @param {string} text
 */
function cell(text) {
  const bare = text.replace(/^'+/, "");
  return `"${(/^[=+\-@]/.test(bare) || bare !== tidy(bare) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/** @type {(text: string, start?: number) => number} */
function hashOf(text, start = 0) {
  let hash = start;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}

/**
 * Gives each edit an id that depends on this page and on the edits before it, so that `revise` applies it once.
 * @type {(data: Store["state"]["data"], edits: string[][]) => string[][]}
 */
function marked(data, edits) {
  let hash = 0;
  return edits.map((edit, i) => {
    hash = hashOf(JSON.stringify(edit), hash);
    return [...edit, `run ${data.taxonomy?.stamp}/${data.id.slice(0, 8)}-${i + 1}-${hash.toString(36)}`];
  });
}

/**
 * The file's name changes with its content, so a browser never saves it as "edits (1).csv".
 * @param {Store["state"]} state
 */
function editsFile({ data, edits }) {
  const own = edits
    .filter(({ action }) => action !== "skip")
    .map(({ action, subject, target }) => [action, subject, target]);
  const head = ["action", "subject", "target"];
  const rows = data.chance
    ? [[...head, "edit"], ...marked(data, own)]
    : [head, ...(data.taxonomy?.earlier ?? []), ...own];
  const text = rows.map((row) => `${row.map(cell).join()}\r\n`).join("");
  return { name: `edits-${data.id.slice(0, 8)}-${hashOf(text).toString(36)}.csv`, text, size: own.length };
}

/** @type {(state: Store["state"], file: string) => string} */
function command({ data, table }, file) {
  const here = decodeURIComponent(location.pathname)
    .replace(/\/[^/]*$/, "")
    .replace(/^\/(?=\w:)/, "");
  const folder = location.protocol === "file:" ? here : "RUN";
  const out = folder.replace(/(-revised(?:-(\d+))?)?$/, (_, again, n) =>
    again ? `-revised-${Number(n ?? 1) + 1}` : "-revised",
  );
  /** @param {string} path */
  const quoted = (path) => {
    if (/^[\w/.:-]+$/.test(path)) return path;
    return /^\w:/.test(path) ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
  };
  const start = data.chance
    ? `revise ${quoted(folder)}`
    : `lattice ${quoted(`${folder}/context.csv`)} --groups ${data.taxonomy?.size}`;
  return `lattice-nb ${start} --edits ${file}${table.answers.size ? " --no-spread" : ""} --out ${quoted(out)}`;
}

/**
 * Its buttons are made once and never move, so a click on one cannot be lost to a redraw.
 * @param {Store} store
 * @param {boolean} live  Whether Python applies the edits, as it does in Jupyter.
 */
export function editsBar(store, live) {
  const [message, total, code] = [make("div", { role: "status" }), make("strong"), make("code", { tabindex: 0 })];
  const how = make(
    "div",
    { class: "lnb-command" },
    make("span", {}, "Then, in the folder that you saved it to: "),
    code,
  );
  function save() {
    /** @type {HTMLElement | null} */ (document.activeElement)?.blur(); // which commits a name that is being typed
    const { name, text, size } = editsFile(store.state);
    if (size) download(name, new Blob(["\ufeff", text], { type: "text/csv" }));
    else store.update({ message: "There are no edits to download yet." });
  }
  const buttons = [
    button("Undo", store.undo, { onclick: store.undo }),
    button("Redo", store.redo, { onclick: store.redo }),
  ];
  const last = live
    ? make("span", {}, "The revised run is this widget's .run")
    : button("Download edits", save, { class: "lnb-primary" });
  const element = make(
    "section",
    { class: "lnb-edits", "aria-label": "Your edits" },
    make("div", {}, ...buttons, last, total, message),
    live ? "" : how,
  );
  function paint() {
    const { name, size } = editsFile(store.state);
    total.textContent = count(size, "edit");
    const warning = store.state.unsaved ? "This browser cannot keep edits, so download them. " : "";
    message.textContent = warning + store.state.message;
    message.className = store.state.message.startsWith("Not done") ? "lnb-refused" : "";
    code.textContent = size ? command(store.state, name) : "(the command appears with your first edit)";
  }
  return { element, paint };
}
