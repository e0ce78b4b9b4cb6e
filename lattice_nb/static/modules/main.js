// The front end of report.html and of the Jupyter widget. `make page` bundles it into ../explorer.js.
import { editsBar } from "./bar.js";
import { make } from "./dom.js";
import { latticeView, rulesView } from "./lattice.js";
import { rightness } from "./objects.js";
import { outlineView, treeDiagram } from "./outline.js";
import { panelView } from "./panel.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { browserKeeper, createStore, isAnswer } from "./store.js";
import { count } from "./words.js";

/** @import {Store} from "./store.js" */
/** @import {Data, Edit, History} from "./types.js" */
/** @typedef {{element: HTMLElement, paint: () => void}} View */

/**
 * A part of the page that is painted only while it is open.
 * @type {(title: string, view: View, open: boolean) => View}
 */
function folding(title, view, open) {
  const paint = () => element.open && view.paint();
  const element = make(
    "details",
    { class: "lnb-part", ontoggle: paint },
    make("summary", {}, make("h2", {}, title)),
    view.element,
  );
  element.open = open;
  return { element, paint };
}

/**
 * A line on the whole list, which follows the edits.
 * @param {Store["state"]} state
 */
function standing(state) {
  if (state.live) return state.data.verdict ?? "";
  if (!state.data.review || !state.edits.length) return "";
  const { objects } = state.data;
  const right = Math.round(objects.reduce((sum, name) => sum + rightness(state, name), 0));
  return `With your edits, about ${right.toLocaleString("en")} of ${count(objects.length, "row")} are in the right group.`;
}

/** @type {(root: HTMLElement, store: Store) => void} */
function mount(root, store) {
  const { taxonomy, queues, steps, review } = store.state.data;
  const panel = panelView(store);
  const toPanel = () => panel.element.focus({ preventScroll: true });
  const [search, outline] = [searchView(store, toPanel), outlineView(store, toPanel)];
  const line = make("div", { class: store.state.live ? "lnb-verdict" : "lnb-standing" });
  const parts = [
    ...(queues ? [folding("Check the doubtful cells", reviewView(store), true)] : []),
    ...(taxonomy ? [folding("The tree as a diagram", treeDiagram(store), true)] : []),
    ...(steps.length ? [folding("The concept lattice and the heat map", latticeView(store), !taxonomy)] : []),
    ...(steps.length ? [folding("Implications", rulesView(store), false)] : []),
    ...(taxonomy ? [editsBar(store)] : []),
  ];
  const editor = taxonomy ? make("div", { class: "lnb-editor" }, outline.element, panel.element) : "";
  /** @param {any} event */
  function onkeydown(event) {
    const [{ key, target }, control] = [event, event.ctrlKey || event.metaKey];
    const shortcut = whole.querySelector(`[aria-keyshortcuts="Control+${CSS.escape(key ?? "")}"]`);
    const typing = target.matches("input:not([type=checkbox], [type=range])") && target.value !== target.defaultValue;
    if (control && /^[yz]$/i.test(key) && !typing) {
      event.preventDefault();
      event.stopPropagation();
      if (event.shiftKey || /y/i.test(key)) store.redo();
      else store.undo();
    } else if (control && shortcut) {
      event.preventDefault();
      shortcut.click();
    } else if (key === "Escape" && store.state.selection) {
      const chosen = /** @type {HTMLElement | null} */ (outline.element.querySelector("[aria-selected=true]"));
      store.select(null);
      (review ? panel.element : chosen)?.focus();
    }
  }
  const whole = make("div", { class: "lnb" }, search.element, editor, ...parts.map(({ element }) => element));
  whole.insertBefore(line, store.state.live ? whole.firstChild : (editor.nextSibling ?? null));
  root.append(whole);
  (store.state.live ? whole : document).addEventListener("keydown", onkeydown);
  function paint() {
    line.textContent = standing(store.state);
    for (const view of [search, outline, panel, ...parts]) view.paint();
  }
  store.subscribe(paint);
  paint();
}

/**
 * The selection that the address names. An address of another page, or a damaged one, names none.
 * @param {string} id
 */
function selectionInAddress(id) {
  try {
    const [page, selection] = decodeURIComponent(location.hash.slice(1)).split(/:(.*)/s);
    return page === id ? JSON.parse(selection) : null;
  } catch {
    return null;
  }
}

/**
 * A report keeps its edits in the browser, and its selection in its address, so that Back returns to the last one.
 * @type {(root: HTMLElement, data: Data) => Store}
 */
export function mountReport(root, data) {
  const store = createStore(data, browserKeeper(data));
  /** @type {string | undefined} */
  let shown;
  function followAddress() {
    shown = undefined;
    store.select(selectionInAddress(data.id));
  }
  store.subscribe(() => {
    const { selection } = store.state;
    const hash = selection ? `#${encodeURIComponent(`${data.id}:${JSON.stringify(selection)}`)}` : "";
    if (shown !== undefined && hash !== shown) history.pushState(null, "", hash || location.pathname);
    shown = hash;
  });
  followAddress();
  mount(root, store);
  if (data.review) /** @type {HTMLElement} */ (root.querySelector(".lnb-panel")).focus({ preventScroll: true });
  addEventListener("popstate", followAddress);
  addEventListener("storage", () => store.reload());
  return store;
}

/**
 * In Jupyter, the widget's `corrections` and `edits` are the history. Python may set them too.
 * @param {any} model
 */
function widgetKeeper(model) {
  /** @type {History} */
  let kept = { done: [], undone: [] };
  /** @param {Edit[]} edits */
  function traits(edits) {
    const { objects, attributes } = model.get("data");
    const answers = edits.filter((edit) => isAnswer(edit, attributes));
    return {
      corrections: answers.map(({ action, subject, target }) => [
        objects.indexOf(subject),
        attributes.indexOf(target),
        action === "yes",
      ]),
      edits: edits
        .filter((edit) => edit.action !== "skip" && !answers.includes(edit))
        .map(({ action, subject, target }) => [action, subject, target]),
    };
  }
  return {
    read() {
      const [{ objects, attributes }, corrections, edits] = ["data", "corrections", "edits"].map((name) =>
        model.get(name),
      );
      if (JSON.stringify({ corrections, edits }) !== JSON.stringify(traits(kept.done.flat()))) {
        const answers = corrections.map((/** @type {number[]} */ [g, m, value]) => [
          value ? "yes" : "no",
          objects[g],
          attributes[m],
        ]);
        kept = {
          done: [...answers, ...edits].map(([action, subject, target]) => [{ action, subject, target }]),
          undone: [],
        };
      }
      return kept;
    },
    write(/** @type {History} */ history) {
      kept = history;
      for (const [name, value] of Object.entries(traits(history.done.flat()))) model.set(name, value);
      model.save_changes();
      return true;
    },
  };
}

export default {
  /** @param {{model: any, el: HTMLElement}} widget */
  render({ model, el }) {
    const store = createStore(model.get("data"), widgetKeeper(model));
    store.update({ step: model.get("step"), editable: true, live: true });
    mount(el, store);
    store.subscribe(() => {
      if (store.state.step === model.get("step")) return;
      model.set("step", store.state.step);
      model.save_changes();
    });
    const refresh = () => {
      store.state.step = model.get("step");
      store.reload(model.get("data"));
    };
    model.on("change:data change:step change:edits", () => queueMicrotask(refresh));
    model.on("msg:custom", (/** @type {string} */ refusal) => store.update({ message: `Not done. ${refusal}` }));
  },
};
