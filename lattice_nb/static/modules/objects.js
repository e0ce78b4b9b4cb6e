// What the state says about objects: who is selected, how sure each is, and where else it might go.
import { groupOf, heirOf, mostSpecific, pathTo } from "./tree.js";
import { folded } from "./words.js";

/** @import {Store} from "./store.js" */
/** @typedef {Store["state"]} State */

/** @type {(state: State, name: string) => string[]} */
export const homesOf = ({ tree }, name) => mostSpecific(tree, tree.homes.get(name) ?? []);

/** @type {(state: State, id: string) => string[]} */
export const namesTo = ({ tree }, id) => pathTo(tree, id).map((one) => groupOf(tree, one).name);

/**
 * An object's id in the user's file.
 * @type {(state: State, name: string) => string}
 */
export const keyOf = ({ data, arrays }, name) => data.taxonomy?.keys[arrays.place.get(name) ?? -1] ?? "";

/**
 * As `Rows.candidates` in Python: the objects that a person could mean by what they `typed`.
 * @type {(state: State, typed: string) => string[]}
 */
export function candidates(state, typed) {
  const { tree, data, arrays } = state;
  const found = [...tree.homes.keys()].filter((name) => {
    const [key, own] = [keyOf(state, name), data.taxonomy?.names[arrays.place.get(name) ?? -1] ?? ""];
    return [name, key, key.replace(/^0+/, ""), own].some((word) => word && folded(word) === folded(typed));
  });
  return found.includes(typed) ? [typed] : found;
}

/**
 * The groups that the sorter finds likeliest for an object, each with its chance.
 * @type {(state: State, name: string) => Map<string, number>}
 */
export function likelyGroups({ data, arrays, tree }, name) {
  const chances = new Map();
  for (const [id, chance] of data.review?.likely[arrays.row.get(name) ?? -1] ?? []) {
    const heir = heirOf(tree, id);
    if (heir) chances.set(heir, Math.min(0.999, chance + (chances.get(heir) ?? 0)));
  }
  return chances;
}

/**
 * As `sureness` in Python: the chance that a member belongs in the group `id`.
 * @type {(state: State, name: string, id: string) => number}
 */
export function sureness(state, name, id) {
  const { tree, table, arrays, data } = state;
  const g = arrays.row.get(name);
  if (g === undefined || tree.moved.has(name)) return 1;
  const paths = (tree.homes.get(name) ?? []).map((home) => pathTo(tree, home)).filter((path) => path.includes(id));
  const ids = paths.flatMap((path) => path.slice(path.indexOf(id)));
  const likely = data.taxonomy?.exclusive ? likelyGroups(state, name) : new Map();
  const fits = ids
    .flatMap((one) => groupOf(tree, one).rules)
    .map(({ has, lacks }) => [...has.map((m) => table.chance(g, m)), ...lacks.map((m) => 1 - table.chance(g, m))]);
  return Math.max(0, ...ids.map((one) => likely.get(one) ?? 0), ...fits.map((each) => each.reduce((a, b) => a * b, 1)));
}

/**
 * The chance that an object is in the right group. With no group it is 0, unless the user chose that.
 * @type {(state: State, name: string) => number}
 */
export function rightness(state, name) {
  const [home] = homesOf(state, name);
  return home ? sureness(state, name, home) : Number(state.tree.moved.has(name));
}

/**
 * The objects that the selection stands for, and a title for them. Every view that lists them asks here.
 * @param {State} state
 */
export function selected({ selection, members, table, data, tree }) {
  if (!selection) return { title: "", names: [] };
  if (selection.kind === "object") return { title: selection.name, names: [selection.name] };
  if (selection.kind === "group")
    return { title: tree.groups.get(selection.id)?.name ?? "In no group", names: members.get(selection.id) ?? [] };
  const { asked, within } = selection;
  const inside = within ? new Set(members.get(within)) : null;
  const parts = [...(within ? [`in ${groupOf(tree, within).name}`] : []), ...asked.map((m) => data.attributes[m])];
  const names = table.extent(asked).map((g) => data.objects[g]);
  return { title: parts.join(" + ") || "All objects", names: names.filter((name) => inside?.has(name) ?? true) };
}
