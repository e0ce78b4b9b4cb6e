// The bar at the foot of the page: undo, redo, the downloads, and the command that applies the edits.
import { button, download, make } from "./dom.js";
import { homesOf, keyOf, namesTo, rightness } from "./objects.js";
import { calling, canSplit } from "./tree.js";
import { count, folded, tidy } from "./words.js";

/** @import {Store} from "./store.js" */
/** @import {Edit} from "./types.js" */

/**
 * As nbs/files/02_writing.ipynb does it: a spreadsheet must not take a name for a formula.
 * @param {string} text
 */
function cell(text) {
  const bare = text.replace(/^'+/, "");
  return `"${(/^[=+\-@]/.test(bare) || bare !== tidy(bare) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash;
}

/** @param {string[][]} rows */
const csv = (rows) => rows.map((row) => `${row.map(cell).join()}\r\n`).join("");

/** @type {(name: string, text: string) => void} */
const saveCsv = (name, text) => download(name, new Blob(["\ufeff", text], { type: "text/csv" }));

/**
 * As `listed` in Python: several names in one cell.
 * @type {(names: string[], separator: string) => string}
 */
const listed = (names, separator) =>
  names
    .map((name) => (name.includes(separator.trim()) || name.includes('"') ? `"${name.replaceAll('"', '""')}"` : name))
    .join(separator);

/**
 * members.csv as it now stands, with the texts if the page has them.
 * @param {Store["state"]} state
 */
function membersFile(state) {
  const { data, tree, arrays } = state;
  const head = ["id", "object", "group", "path", "also in", "confidence"];
  const own = data.textHeading ?? "";
  const rows = [...tree.homes.keys()].map((name) => {
    const [path = [], ...others] = homesOf(state, name).map((id) => namesTo(state, id));
    const also = listed(
      others.flatMap((names) => names.slice(-1)),
      "; ",
    );
    const sure = path.length ? rightness(state, name).toFixed(3) : "";
    const text = data.texts ? [data.texts[arrays.row.get(name) ?? -1] ?? ""] : [];
    return [keyOf(state, name), name, path.at(-1) ?? "", listed(path, " > "), also, sure, ...text];
  });
  return csv([[...head, ...(data.texts ? [head.includes(folded(own)) ? `${own} (original)` : own] : [])], ...rows]);
}

/**
 * The splits come last, so that they see every move, and so that no other edit meets a group that they make.
 * @param {Store["state"]} state
 */
function exported({ edits, tree }) {
  const splits = [...tree.splits].filter(([id]) => canSplit(tree, id));
  return [
    ...edits.filter(({ action }) => action !== "skip" && action !== "split"),
    ...splits.map(([id, edit]) => ({ ...edit, subject: calling(tree, id) })),
  ];
}

/**
 * A run knows each edit by its mark, and applies it once. A table from a file gets its earlier edits again.
 * The file's name changes with its content, so a browser never saves it as "edits (1).csv".
 * @type {(data: Store["state"]["data"], edits: Edit[]) => {name: string, text: string}}
 */
function editsFile(data, edits) {
  const rows = [
    ["action", "subject", "target", "edit"],
    ...(data.verdict ? [] : (data.taxonomy?.earlier ?? [])),
    ...edits.map(({ action, subject, target, mark = "" }) => [action, subject, target, mark]),
  ];
  const text = csv(data.verdict ? rows : rows.map((row) => row.slice(0, 3)));
  return { name: `edits-${data.id.slice(0, 8)}-${hashOf(text).toString(36)}.csv`, text };
}

/** @type {(state: Store["state"], file: string) => string} */
function command({ data }, file) {
  const here = decodeURIComponent(location.pathname)
    .replace(/\/[^/]*$/, "")
    .replace(/^\/(?=\w:)/, "");
  const share = location.host ? `//${location.host}` : ""; // a UNC path, on Windows
  const folder = location.protocol === "file:" ? share + here : "RUN";
  const out = folder.replace(/(-revised(?:-(\d+))?)?$/, (_, again, n) =>
    again ? `-revised-${Number(n ?? 1) + 1}` : "-revised",
  );
  /** @param {string} path */
  const quoted = (path) => {
    if (/^[\w/.:-]+$/.test(path)) return path;
    return /^(\w:|\/\/)/.test(path) ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
  };
  const start = data.verdict
    ? `revise ${quoted(folder)}`
    : `lattice ${quoted(`${folder}/context.csv`)} --groups ${data.taxonomy?.size}`;
  return `lattice-nb ${start} --edits ${file} --out ${quoted(out)}`;
}

/** @param {Store} store */
export function editsBar(store) {
  const { state } = store;
  const [message, total, code] = [make("div", { role: "status" }), make("strong"), make("code", { tabindex: 0 })];
  const learns = state.data.taxonomy?.exclusive ? "Re-sorting waits for revise. Run it" : "Then run this";
  const how = make("div", { class: "lnb-command" }, make("span", {}, `${learns} where you saved the edits: `), code);
  /** @type {(text: string, key: string, act: () => void) => HTMLElement} */
  function saver(text, key, act) {
    const save = () => {
      /** @type {HTMLElement | null} */ (document.querySelector(".lnb-name:focus"))?.blur(); // which saves it
      act();
    };
    const made = button(text, save, { "aria-keyshortcuts": `Control+${key}`, class: key === "s" ? "lnb-primary" : "" });
    made.append(make("kbd", {}, ` Ctrl+${key.toUpperCase()}`));
    return made;
  }
  function saveMembers() {
    saveCsv("members.csv", membersFile(state));
    if (!state.live && state.edits.length && state.data.verdict)
      store.update({ message: "That file has your edits, but no split or re-sorting. Those wait for revise." });
  }
  /** @param {Edit[]} edits */
  function saveEdits(edits) {
    const { name, text } = editsFile(state.data, edits);
    if (edits.length) saveCsv(name, text);
    else store.update({ message: "There are no edits to download yet." });
  }
  const aside = button("", () => saveEdits([...state.aside.keys()]), { class: "lnb-refused" });
  const buttons = [
    button("Undo", store.undo),
    button("Redo", store.redo),
    saver("Download members.csv", "d", saveMembers),
    state.live
      ? make("span", {}, "The revised run is this widget's .run")
      : saver("Download edits", "s", () => saveEdits(exported(state))),
  ];
  const element = make(
    "section",
    { class: "lnb-edits", "aria-label": "Your edits" },
    make("div", {}, ...buttons, total, aside, message),
    state.live ? "" : how,
  );
  function paint() {
    const edits = state.live ? state.edits.filter(({ action }) => action !== "skip") : exported(state);
    total.textContent = count(edits.length, "edit");
    aside.textContent = `Save ${count(state.aside.size, "earlier edit")} that this run cannot take`;
    aside.hidden = state.live || !state.aside.size;
    const warning = state.unsaved ? "This browser cannot keep edits, so download them. " : "";
    message.textContent = warning + state.message;
    message.className = state.message.startsWith("Not done") ? "lnb-refused" : "";
    code.textContent = edits.length
      ? command(state, editsFile(state.data, edits).name)
      : "(it appears with your first edit)";
  }
  return { element, paint };
}
