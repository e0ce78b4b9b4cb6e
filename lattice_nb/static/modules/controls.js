// The controls that the panel and the questions share.
import { button, make } from "./dom.js";
import { groupOf, inOrder } from "./tree.js";
import { tidy } from "./words.js";

/** @import {Store} from "./store.js" */

/**
 * A group's name at this moment, which may be newer than the control that asks.
 * @type {(store: Store, id: string) => string}
 */
export const nameOf = (store, id) => (id ? groupOf(store.state.tree, id).name : "");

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
 * A list of groups, and a button that acts on the one chosen.
 * @param {Store} store
 * @param {string} label
 * @param {string} verb
 * @param {(id: string) => unknown} act
 * @param {{none?: string, but?: (id: string) => boolean}} options  The entry for no group, and the groups to leave out.
 */
export function groupChooser(store, label, verb, act, { none, but } = {}) {
  const groups = inOrder(store.state.tree, store.state.members).filter(([{ id }]) => !but?.(id));
  const select = make(
    "select",
    { "aria-label": label, "data-key": label },
    make("option", { value: "?" }, "choose…"),
    ...groups.map(([{ id, name }]) => make("option", { value: id }, name)),
    none ? make("option", { value: "" }, none) : "",
  );
  const go = () =>
    select.value === "?" ? store.update({ message: "Not done. Choose a group first." }) : act(select.value);
  return make("div", { class: "lnb-control" }, make("span", {}, label), select, button(verb, go));
}

/**
 * A field for a new name, and a button that acts on it.
 * @type {(label: string, verb: string, act: (name: string) => unknown) => HTMLElement}
 */
export function nameField(label, verb, act) {
  const go = () => act(tidy(input.value));
  const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && go();
  const input = make("input", {
    "aria-label": label,
    "data-key": label,
    "data-lm-suppress-shortcuts": true,
    onkeydown,
  });
  return make("div", { class: "lnb-control" }, make("span", {}, label), input, button(verb, go));
}

/**
 * A group's name, saved when you leave it or press Enter. Escape cancels, and a refused name is taken back.
 * @type {(store: Store, id: string) => HTMLElement}
 */
export function renamer(store, id) {
  let saved = nameOf(store, id);
  function commit() {
    const target = tidy(input.value);
    if (target === saved || !store.state.tree.groups.has(id)) return;
    const before = saved;
    saved = target;
    if (!store.edit({ action: "rename", subject: nameOf(store, id), target })) input.value = saved = before;
  }
  const input = make("input", {
    class: "lnb-name",
    value: saved,
    "aria-label": "Name of the group",
    "data-key": "name",
    "data-lm-suppress-shortcuts": true,
    onblur: commit,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key === "Enter") commit();
      if (event.key !== "Escape" || input.value === saved) return;
      input.value = saved;
      event.stopPropagation();
    },
  });
  return input;
}
