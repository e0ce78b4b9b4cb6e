// The front end of report.html and of the Jupyter widget. `make page` bundles it into ../explorer.js.
import { editsBar } from "./bar.js";
import { make } from "./dom.js";
import { latticeView, rulesView } from "./lattice.js";
import { outlineView, treeDiagram } from "./outline.js";
import { panelView } from "./panel.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { browserKeeper, createStore } from "./store.js";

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
 * Pressing the mouse on a button saves a name that was being typed. A redraw at that moment would replace the button
 * before its click arrived, so the redraw waits for the click.
 * @type {(root: HTMLElement, paint: () => void) => () => void}
 */
function afterClicks(root, paint) {
  let [pressed, due, painting] = [false, false, false];
  function flush() {
    while (due && !pressed && !painting) {
      [due, painting] = [false, true]; // a field that is replaced loses the focus, which may ask for one more redraw
      paint();
      painting = false;
    }
  }
  root.addEventListener("pointerdown", (event) => {
    pressed = !(/** @type {Element} */ (event.target).closest("input[type=range]"));
  });
  const release = () => {
    pressed = false;
    flush();
  };
  for (const name of ["click", "pointercancel", "change", "keydown"])
    addEventListener(name, (event) =>
      name === "change" && !(event.target instanceof HTMLSelectElement) ? null : release(),
    );
  addEventListener("pointerup", (event) => event.target instanceof HTMLSelectElement || setTimeout(release, 100));
  return () => {
    due = true;
    flush();
  };
}

/** @type {(root: HTMLElement, store: Store, live: boolean) => void} */
function mount(root, store, live) {
  const { taxonomy, queues } = store.state.data;
  const panel = panelView(store);
  const toPanel = () => panel.element.focus();
  const [search, outline, verdict] = [
    searchView(store, toPanel),
    outlineView(store, toPanel),
    make("div", { class: "lnb-verdict" }),
  ];
  const parts = [
    ...(queues ? [folding("Check the doubtful cells", reviewView(store), true)] : []),
    ...(taxonomy ? [folding("The tree as a diagram", treeDiagram(store), true)] : []),
    folding("The concept lattice and the heat map", latticeView(store), !taxonomy),
    folding("Implications", rulesView(store), false),
    ...(taxonomy ? [editsBar(store, live)] : []),
  ];
  const editor = taxonomy ? make("div", { class: "lnb-editor" }, outline.element, panel.element) : "";
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Escape" || !store.state.selection) return;
    const chosen = outline.element.querySelector("[aria-selected=true]");
    store.select(null);
    if (chosen)
      /** @type {HTMLElement} */ (
        outline.element.querySelector(`[data-key="${chosen.getAttribute("data-key")}"]`)
      ).focus();
  }
  root.append(
    make("div", { class: "lnb", onkeydown }, verdict, search.element, editor, ...parts.map(({ element }) => element)),
  );
  const repaint = afterClicks(root, () => {
    verdict.textContent = live ? (store.state.data.verdict ?? "") : "";
    for (const view of [search, outline, panel, ...parts]) view.paint();
  });
  store.subscribe(repaint);
  repaint();
}

/**
 * A report keeps its edits in the browser, and its selection in its address.
 * @type {(root: HTMLElement, data: Data) => Store}
 */
export function mountReport(root, data) {
  const store = createStore(data, browserKeeper(data.id));
  const [id, selected] = decodeURIComponent(location.hash.slice(1)).split(/:(.*)/s);
  if (id === data.id) store.select(JSON.parse(selected));
  mount(root, store, false);
  addEventListener("storage", () => store.reload());
  store.subscribe(() => {
    const { selection } = store.state;
    const hash = selection ? `#${encodeURIComponent(`${data.id}:${JSON.stringify(selection)}`)}` : "";
    if (hash !== location.hash) history.replaceState(null, "", hash || location.pathname);
  });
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
    const answers = edits.filter(({ action }) => action === "yes" || action === "no");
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
    store.update({ step: model.get("step"), editable: true });
    mount(el, store, true);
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
  },
};
