// The one state of the page. Every view is drawn from it, and changes it only through these functions.
import { tableAt, unpacked } from "./table.js";
import { apply, follow, membersOf, Refusal, storedTree } from "./tree.js";
import { count } from "./words.js";

/** @import {Data, Edit, History, Selection} from "./types.js" */
/** @typedef {{read: () => History, write: (history: History) => boolean}} Keeper  Where the edits are kept. */
/** @typedef {ReturnType<typeof createStore>} Store */

/**
 * What one step did, in words.
 * @param {Edit[]} step
 */
function described([{ action, subject, target }, ...more]) {
  const who = more.length ? count(more.length + 1, "object") : `“${subject}”`;
  return {
    yes: `answered yes to “${subject}: ${target}”`,
    no: `answered no to “${subject}: ${target}”`,
    skip: `skipped “${subject}: ${target}”`,
    rename: subject === target ? `accepted the name “${target}”` : `renamed ${who} to “${target}”`,
    merge: `merged ${who} into “${target}”`,
    delete: `deleted ${who}`,
    parent: target ? `put ${who} under “${target}”` : `put ${who} at the top`,
    move: target ? `moved ${who} to “${target}”` : `took ${who} out of every group`,
    new: `added ${who} to “${target}”`,
    add: `added the group ${who}`,
  }[action];
}

/**
 * What `edits` make of the data. As in `revise`, the answers come first, and then the edits of the tree.
 * @param {Data} data
 * @param {ReturnType<typeof unpacked>} arrays
 * @param {Edit[]} edits
 */
function derived(data, arrays, edits) {
  const [before, table] = [[], edits].map((some) => tableAt(data, arrays, data.start, some));
  const tree = storedTree(data.taxonomy ?? /** @type {any} */ ({ groups: [] }));
  for (const g of new Set([...table.answers.keys()].map((at) => Math.floor(at / data.attributes.length)))) {
    follow(tree, data.objects[g], g, before.has, table.has);
  }
  for (const edit of edits) apply(tree, edit);
  return { edits, table, tree, members: membersOf(tree) };
}

/**
 * @param {Data} data
 * @param {Keeper} keeper
 */
export function createStore(data, keeper) {
  const arrays = unpacked(data);
  const state = {
    data,
    arrays,
    history: keeper.read(),
    ...derived(data, arrays, keeper.read().done.flat()),
    selection: /** @type {Selection} */ (null),
    query: "",
    step: data.start,
    editable: Boolean(data.chance), // whether cells can be answered, which a table from a file allows only in Jupyter
    message: "",
    unsaved: false,
  };
  /** @type {(() => void)[]} */
  const listeners = [];
  /** @param {Partial<typeof state>} changes */
  function update(changes) {
    const { selection, tree } = Object.assign(state, changes);
    const id = selection?.kind === "group" ? selection.id : selection?.kind === "attributes" ? selection.within : "";
    if (
      (id && !tree.groups.has(id)) ||
      (selection?.kind === "object" && !tree.homes.has(selection.name) && !state.arrays.row.has(selection.name))
    ) {
      state.selection = null;
    }
    for (const listener of listeners) listener();
  }
  /**
   * Returns whether the change was made.
   * @type {(history: History, message: string) => boolean}
   */
  function commit(history, message) {
    try {
      const next = derived(state.data, state.arrays, history.done.flat());
      update({ ...next, history, message, unsaved: !keeper.write(history) });
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      update({ message: `Not done. ${error.message}` });
      return false;
    }
  }
  // Each change starts from the kept history, which another tab may have added to.
  return {
    state,
    update,
    subscribe: (/** @type {() => void} */ listener) => listeners.push(listener),
    select: (/** @type {Selection} */ selection) => update({ selection }),
    edit: (/** @type {Edit[]} */ ...step) =>
      commit({ done: [...keeper.read().done, step], undone: [] }, `You ${described(step)}.`),
    undo() {
      const { done, undone } = keeper.read();
      const step = done.at(-1);
      if (step) commit({ done: done.slice(0, -1), undone: [...undone, step] }, `Undone: you had ${described(step)}.`);
      else update({ message: "There is nothing to undo." });
    },
    redo() {
      const { done, undone } = keeper.read();
      const step = undone.at(-1);
      if (step) commit({ done: [...done, step], undone: undone.slice(0, -1) }, `Redone: you ${described(step)}.`);
      else update({ message: "There is nothing to redo." });
    },
    /** Takes up edits that were made elsewhere, and any new data. */
    reload(fresh = state.data) {
      const [history, arrays] = [keeper.read(), fresh === state.data ? state.arrays : unpacked(fresh)];
      const step = Math.min(state.step, fresh.steps.length - 1);
      update({ data: fresh, arrays, step, history, ...derived(fresh, arrays, history.done.flat()) });
    },
  };
}

/**
 * A report keeps its edits in the browser, under its own id, or else in memory.
 * @type {(id: string) => Keeper}
 */
export function browserKeeper(id) {
  const key = `lattice_nb.edits.2.${id}`;
  /** @type {History | null} */
  let unkept = null;
  return {
    read() {
      try {
        return unkept ?? JSON.parse(localStorage.getItem(key) ?? "");
      } catch {
        return { done: [], undone: [] };
      }
    },
    write(history) {
      try {
        localStorage.setItem(key, JSON.stringify(history));
        unkept = null;
      } catch {
        unkept = history;
      }
      return !unkept;
    },
  };
}
