// The controls that the panel and the questions share.
import { button, make } from "./dom.js";
import { calling, groupOf, inOrder } from "./tree.js";
import { tidy } from "./words.js";

/** @import {Store} from "./store.js" */

/**
 * Makes an edit whose subject is the group `id`. Its target is a group's id, or else a text.
 * @type {(store: Store, action: "merge" | "parent" | "delete" | "split" | "rename", id: string, target: string) => boolean}
 */
export function editGroup(store, action, id, target) {
  const { tree } = store.state;
  const isText = action === "rename" || action === "split";
  return store.edit({ action, subject: calling(tree, id), target: isText ? target : calling(tree, target) });
}

/** @type {(store: Store, names: string[], id: string) => boolean} */
export function moveTo(store, names, id) {
  const target = calling(store.state.tree, id);
  return store.edit(...names.map((subject) => ({ action: /** @type {const} */ ("move"), subject, target })));
}

/**
 * Lets an object join a group, or leave it, while it stays in its others.
 * @type {(store: Store, subject: string, id: string, action: "yes" | "no") => boolean}
 */
export const answerAbout = (store, subject, id, action) =>
  store.edit({ action, subject, target: calling(store.state.tree, id, store.state.arrays.columns) });

/**
 * An object's description, if it has one.
 * @type {(store: Store, name: string) => HTMLElement | string}
 */
export function textOf({ state }, name) {
  const text = state.data.texts?.[state.arrays.row.get(name) ?? -1];
  return text ? make("blockquote", { class: "lnb-text", tabindex: text.length > 300 ? 0 : -1 }, text) : "";
}

/**
 * A yes and a no for one cell. The table's own side is shown, unless the check is to be `blind`.
 * @type {(store: Store, g: number, m: number, blind?: boolean) => HTMLElement[]}
 */
export function answerButtons(store, g, m, blind = false) {
  const { data, table } = store.state;
  const [subject, target, answered] = [data.objects[g], data.attributes[m], table.isAnswered(g, m)];
  return /** @type {const} */ (["yes", "no"]).map((action) =>
    button(action === "yes" ? "Yes" : "No", () => store.edit({ action, subject, target }), {
      class: answered ? "answered" : "",
      "aria-pressed": (answered || !blind) && table.has(g, m) === (action === "yes"),
      "aria-label": `${subject}, ${target}: ${action}`,
      "data-key": `${g} ${m} ${action}`,
    }),
  );
}

/**
 * A field with its label and its button. It is emptied if `act` returns true.
 * @type {(label: string, field: HTMLElement, verb: string, act: (value: string) => unknown) => HTMLElement}
 */
export function control(label, field, verb, act) {
  /** @param {any} event */
  function onsubmit(event) {
    event.preventDefault();
    if (act(tidy(event.target.elements[0].value)) === true) event.target.reset();
  }
  field.setAttribute("aria-label", label);
  field.setAttribute("data-lm-suppress-shortcuts", "true");
  const parts = [make("span", {}, label), field, make("button", {}, verb)];
  return make("form", { class: "lnb-control", "data-key": label, onsubmit }, ...parts);
}

/**
 * A list of groups, and a button that acts on the one chosen. So does Enter.
 * @param {Store} store
 * @param {string} label
 * @param {string} verb
 * @param {(id: string) => unknown} act
 * @param {{none?: string, but?: (id: string) => boolean}} options  The entry for no group, and the groups to leave out.
 */
export function groupChooser(store, label, verb, act, { none, but } = {}) {
  const { tree, members } = store.state;
  const groups = inOrder(tree, members).filter(([{ id }]) => !but?.(id));
  const times = new Map();
  for (const { name } of tree.groups.values()) times.set(name, 1 + (times.get(name) ?? 0));
  /** @type {(value: string, text: string) => HTMLElement} */
  const option = (value, text) => make("option", { value, "data-key": value }, text);
  /** @param {any} event */
  function onkeydown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const select = make(
    "select",
    { onkeydown },
    option("?", "choose…"),
    ...groups.map(([{ id, name, parent }]) =>
      option(id, times.get(name) > 1 && parent ? `${name} (in ${groupOf(tree, parent).name})` : name),
    ),
    none ? option("", none) : "",
  );
  return control(label, select, verb, (id) =>
    id === "?" ? store.update({ message: "Not done. Choose a group first." }) : act(id),
  );
}

/**
 * A group's name, saved when you leave it or press Enter. Escape cancels, and a refused name is taken back.
 * @type {(store: Store, id: string) => HTMLElement}
 */
export function renamer(store, id) {
  const saved = () => store.state.tree.groups.get(id)?.name;
  /** @param {any} event */
  function commit({ target: input }) {
    if (saved() === undefined || tidy(input.value) === saved()) return;
    if (!editGroup(store, "rename", id, tidy(input.value))) input.value = saved();
  }
  return make("input", {
    class: "lnb-name",
    value: saved(),
    "aria-label": "Name of the group",
    "data-lm-suppress-shortcuts": true,
    onblur: commit,
    onkeydown(/** @type {any} */ event) {
      if (event.key === "Enter") commit(event);
      if (event.key !== "Escape" || event.target.value === saved()) return;
      event.target.value = saved();
      event.stopPropagation();
    },
  });
}
