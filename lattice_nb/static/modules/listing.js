// A list of objects, which can be ticked, and moved together by a button or by dragging them onto the tree.
import { groupChooser, moveTo, textOf } from "./controls.js";
import { button, make } from "./dom.js";
import { homesOf, keyOf, sureness } from "./objects.js";
import { groupOf } from "./tree.js";
import { percent } from "./words.js";

/** @import {Store} from "./store.js" */
/** @typedef {{ticked: Set<string>, last: number, shown: number, doubtful: boolean}} Listing */

const PAGE = 50; // members shown at first, and added by each click on "Show more"
export const DRAGGED = "application/x-lattice-objects";

/** @returns {Listing} */
export const freshListing = () => ({ ticked: new Set(), last: 0, shown: PAGE, doubtful: false });

/**
 * The most typical come first, or last. Those that the user has placed say nothing of that, and end the list.
 * But if they lie in a group that has children, they begin it, since they may now belong in one of those.
 * @type {(store: Store, names: string[], id: string, doubtful: boolean) => {name: string, sure: number}[]}
 */
function ranked({ state }, names, id, doubtful) {
  const divided = [...state.tree.groups.values()].some(({ parent }) => id && parent === id);
  /** @param {string} name */
  function placed(name) {
    if (!state.tree.moved.has(name)) return 0;
    return divided && homesOf(state, name).includes(id) ? -1 : 1;
  }
  const each = names.map((name) => ({ name, sure: id ? sureness(state, name, id) : 1 }));
  return each.sort((a, b) => placed(a.name) - placed(b.name) || (doubtful ? a.sure - b.sure : b.sure - a.sure));
}

/** @type {(store: Store, name: string, sure: number, id: string) => string} */
function about({ state }, name, sure, id) {
  const [key, others] = [keyOf(state, name), homesOf(state, name).filter((home) => home !== id)];
  const parts = [
    name.includes(key) ? "" : key,
    state.tree.moved.has(name) ? "placed by you" : id && state.data.verdict ? `${percent(sure)} sure` : "",
    others.length ? `in ${others.map((home) => groupOf(state.tree, home).name).join("; ")}` : "",
  ];
  return parts.filter(Boolean).join(" · ");
}

/**
 * The list of `names`, which may be the members of the group `id`.
 * @type {(store: Store, listing: Listing, names: string[], id?: string) => (Node | string)[]}
 */
export function objectList(store, listing, names, id = "") {
  const [{ taxonomy, verdict }, order] = [store.state.data, ranked(store, names, id, listing.doubtful)];
  const ticked = () => names.filter((name) => listing.ticked.has(name));
  /** @param {Partial<Listing>} changes */
  function change(changes) {
    Object.assign(listing, changes);
    store.update({});
  }
  /** @type {(i: number, event: any) => void} */
  function tick(i, { shiftKey, target }) {
    const from = shiftKey ? listing.last : i;
    for (const { name } of order.slice(Math.min(from, i), Math.max(from, i) + 1))
      listing.ticked[target.checked ? "add" : "delete"](name);
    change({ last: i });
  }
  /** @param {string} home */
  function move(home) {
    const chosen = ticked();
    listing.ticked.clear();
    return chosen.length
      ? moveTo(store, chosen, home)
      : store.update({ message: "Not done. Tick some objects first." });
  }
  const rows = order.slice(0, listing.shown).map(({ name, sure }, i) => {
    const onclick = (/** @type {MouseEvent} */ event) => tick(i, event);
    const box = make("input", { type: "checkbox", "aria-label": `Tick ${name}`, onclick });
    box.checked = listing.ticked.has(name);
    const ondragstart = (/** @type {DragEvent} */ event) =>
      event.dataTransfer?.setData(DRAGGED, JSON.stringify(listing.ticked.has(name) ? ticked() : [name]));
    return make(
      "li",
      { "data-key": name, draggable: Boolean(taxonomy), ondragstart },
      taxonomy ? box : "",
      button(name, () => store.select({ kind: "object", name }), { class: "lnb-link" }),
      make("span", { class: "lnb-note" }, about(store, name, sure, id)),
      textOf(store, name),
    );
  });
  const mover = groupChooser(store, "Move the ticked to", "Move", move, { none: "no group" });
  mover.append(button("Tick all", () => change({ ticked: new Set(ticked().length < names.length ? names : []) })));
  if (id && verdict) {
    const flip = () => change({ doubtful: !listing.doubtful });
    mover.append(button("Least sure first", flip, { "aria-pressed": listing.doubtful }));
  }
  const more = names.length > listing.shown ? button("Show more", () => change({ shown: listing.shown + PAGE })) : "";
  return names.length ? [taxonomy ? mover : "", make("ul", { class: "lnb-members" }, ...rows), more] : [];
}
