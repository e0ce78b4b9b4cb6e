// The one state of the page. Every view is drawn from it, and changes it only through these functions.
import { tableAt, unpacked } from "./table.js";
import { apply, follow, membersOf, Refusal, storedTree } from "./tree.js";
import { count } from "./words.js";

/** @import {Data, Edit, History, Selection, Tree} from "./types.js" */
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
    skip: `skipped “${target ? `${subject}: ${target}` : subject}”`,
    rename: subject === target ? `accepted the name “${target}”` : `renamed ${who} to “${target}”`,
    merge: `merged ${who} into “${target}”`,
    delete: `deleted ${who}`,
    parent: target ? `put ${who} under “${target}”` : `put ${who} at the top`,
    move: target ? `moved ${who} to “${target}”` : `took ${who} out of every group`,
    new: `added ${who} to “${target}”`,
    add: `added the group “${subject}”`,
    split: `asked to split ${who}`,
  }[action];
}

/**
 * Whether an edit is about a cell, and not about the tree.
 * @type {(edit: Edit, attributes: string[]) => boolean}
 */
export const isAnswer = ({ action, target }, attributes) =>
  ["yes", "no"].includes(action) && attributes.includes(target);

/**
 * What `history` makes of the data. As in `revise`, the tree is edited first, and then the answers move their objects.
 * An edit that cannot be applied, since the run has changed under it, is set aside.
 * @param {Data} data
 * @param {ReturnType<typeof unpacked>} arrays
 * @param {History} history
 */
function derived(data, arrays, history) {
  const tree = storedTree(data.taxonomy ?? /** @type {any} */ ({ groups: [] }));
  for (const g of data.review?.settled ?? []) tree.moved.add(data.objects[g]);
  const [edits, answers] = /** @type {Edit[][]} */ ([[], []]);
  /** @type {Map<Edit, string>} */
  const aside = new Map();
  let included = data.applied ?? 0;
  for (const edit of history.done.flat()) {
    try {
      if (edit.mark && !edit.mark.startsWith(`run ${data.taxonomy?.stamp}/`)) throw new Refusal("It is another draft.");
      if (isAnswer(edit, data.attributes) && arrays.row.has(edit.subject)) answers.push(edit);
      else if (edit.action !== "skip" && included) included -= 1;
      else apply(tree, edit);
      edits.push(edit);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      aside.set(edit, error.message);
    }
  }
  const [before, after] = [[], answers].map((some) => tableAt(data, arrays, data.start, some));
  for (const name of new Set(answers.map(({ subject }) => subject))) {
    follow(tree, name, Number(arrays.row.get(name)), before.has, after.has);
  }
  return { history, edits, answers, aside, tree, members: membersOf(tree) };
}

/**
 * Whether the page has everything that `selection` names. A link may be old, or damaged.
 * @type {(state: {tree: Tree, data: Data, arrays: ReturnType<typeof unpacked>}, selection: NonNullable<Selection>) => boolean}
 */
function exists({ tree, data, arrays }, selection) {
  if (selection.kind === "group") return selection.id === "" || tree.groups.has(selection.id);
  const { asked = [] } = selection;
  if (!Array.isArray(asked) || !asked.every((m) => Number.isInteger(m) && m in data.attributes)) return false;
  if (selection.kind === "object") return tree.homes.has(selection.name) || arrays.row.has(selection.name);
  return (
    selection.kind === "attributes" && "asked" in selection && (!selection.within || tree.groups.has(selection.within))
  );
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
    ...derived(data, arrays, keeper.read()),
    table: tableAt(data, arrays, data.start, []), // at the threshold's step; every view reads its cells from this
    selection: /** @type {Selection} */ (null),
    query: "",
    step: data.start,
    editable: Boolean(data.queues), // whether cells can be answered, which a table from a file allows only in Jupyter
    live: false, // whether Python applies the edits as they are made
    message: "",
    unsaved: false,
  };
  /** @type {(() => void)[]} */
  const listeners = [];
  let [telling, due] = [false, false];
  /** @param {Partial<typeof state>} changes */
  function update(changes) {
    Object.assign(state, changes);
    state.table = tableAt(state.data, state.arrays, state.step, state.answers);
    if (state.selection && !exists(state, state.selection)) state.selection = null;
    due = true;
    if (telling) return; // a redraw took the focus from a field, which saved it
    for (telling = true; due; ) {
      due = false;
      for (const listener of listeners) listener();
    }
    telling = false;
  }
  /**
   * Returns whether the change was made, which it is not if a `fresh` edit is refused.
   * @type {(history: History, message: string, fresh?: Edit[]) => boolean}
   */
  function commit(history, message, fresh = []) {
    const next = derived(state.data, state.arrays, history);
    const refusal = fresh.map((edit) => next.aside.get(edit)).find(Boolean);
    update(refusal ? { message: `Not done. ${refusal}` } : { ...next, message, unsaved: !keeper.write(history) });
    return !refusal;
  }
  /** @param {Edit[]} edits */
  function edit(...edits) {
    const [stamp, id] = [state.data.taxonomy?.stamp, crypto.getRandomValues(new Uint32Array(2)).join("-")];
    const step = edits.map((one, i) => ({ ...one, mark: `run ${stamp}/${id}-${i}` }));
    return commit({ done: [...keeper.read().done, step], undone: [] }, `You ${described(step)}.`, step);
  }
  update({});
  // Each change starts from the kept history, which another tab may have added to.
  return {
    state,
    update,
    subscribe: (/** @type {() => void} */ listener) => listeners.push(listener),
    select: (/** @type {Selection} */ selection) => update({ selection }),
    edit,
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
      const step = Math.max(0, Math.min(state.step, fresh.steps.length - 1));
      update({ data: fresh, arrays, step, ...derived(fresh, arrays, history) });
    },
  };
}

/**
 * A report keeps its edits in the browser, or else in memory. They are filed under its address, which outlasts a
 * rewriting of its folder, and under its id, which outlasts a move. Those that the run has taken in are left out.
 * @type {(data: Data) => Keeper}
 */
export function browserKeeper({ id, verdict, taxonomy }) {
  const keys = [location.pathname, id].map((name) => `lattice_nb.edits.3.${name}`);
  const [seen, earlier] = [new Set(taxonomy?.seen), new Set(taxonomy?.earlier.map(String))];
  /** @type {History | null} */
  let unkept = null;
  return {
    read() {
      if (unkept) return unkept;
      try {
        /** @type {History & {page: string}} */
        const { done, undone, page } = JSON.parse(keys.map((key) => localStorage.getItem(key)).find(Boolean) ?? "");
        const isPending = (/** @type {Edit} */ { action, subject, target, mark = "" }) =>
          verdict || page === id ? !seen.has(mark) : !earlier.has(String([action, subject, target]));
        return { done: done.map((step) => step.filter(isPending)).filter((step) => step.length), undone };
      } catch {
        return { done: [], undone: [] };
      }
    },
    write(history) {
      try {
        for (const key of keys) localStorage.setItem(key, JSON.stringify({ ...history, page: id }));
        unkept = null;
      } catch {
        unkept = history;
      }
      return !unkept;
    },
  };
}
