// The tree and its edits, as in nbs/groups. A browser test holds the two to the same results.
import { folded } from "./words.js";

/** @import {Data, Edit, Group, Has, Tree} from "./types.js" */

/** An edit that cannot be applied. Its message is for the user. */
export class Refusal extends Error {}

/**
 * The ids from the top down to `id`.
 * @type {(tree: Tree, id: string) => string[]}
 */
export const pathTo = (tree, id) => (id ? [...pathTo(tree, groupOf(tree, id).parent), id] : []);

/** @type {(tree: Tree, id: string) => Group} */
export const groupOf = (tree, id) => /** @type {Group} */ (tree.groups.get(id));

/**
 * Those of `ids` with none of the others below them.
 * @type {(tree: Tree, ids: string[]) => string[]}
 */
export function mostSpecific(tree, ids) {
  const above = new Set(ids.flatMap((id) => pathTo(tree, id).slice(0, -1)));
  return [...new Set(ids)].filter((id) => !above.has(id));
}

/**
 * Each group's members. Those of the empty id are in no group.
 * @param {Tree} tree
 */
export function membersOf(tree) {
  const paths = new Map([...tree.groups.keys()].map((id) => [id, pathTo(tree, id)]));
  /** @type {Map<string, string[]>} */
  const members = new Map(["", ...paths.keys()].map((id) => [id, []]));
  for (const [name, homes] of tree.homes) {
    const ids = homes.length ? new Set(homes.flatMap((id) => paths.get(id) ?? [])) : [""];
    for (const id of ids) members.get(id)?.push(name);
  }
  return members;
}

/**
 * The fewest conditions that object `g` fails in any rule.
 * @type {(group: Group, g: number, has: Has) => number}
 */
function failures({ rules }, g, has) {
  const counts = rules.map(
    (rule) => rule.has.filter((m) => !has(g, m)).length + rule.lacks.filter((m) => has(g, m)).length,
  );
  return counts.length ? Math.min(...counts) : 1;
}

/**
 * Moves an object whose row has changed.
 * @param {Tree} tree
 * @param {string} name
 * @param {number} g
 * @param {Has} before
 * @param {Has} after
 */
export function follow(tree, name, g, before, after) {
  const counts = [...tree.groups.values()].map((group) => ({
    id: group.id,
    was: failures(group, g, before),
    now: failures(group, g, after),
  }));
  if (tree.moved.has(name) || counts.every(({ was, now }) => was === now)) return;
  const homes = tree.homes.get(name) ?? [];
  const inside = new Set(homes.flatMap((id) => pathTo(tree, id)));
  const worse = new Set(counts.filter(({ was, now }) => now > was).map(({ id }) => id));
  const kept = counts.filter(
    ({ id, now }) =>
      inside.has(id) && (homes.includes(id) || now === 0) && !pathTo(tree, id).some((one) => worse.has(one)),
  );
  const joined = counts.filter(({ was, now }) => now === 0 && was > 0);
  tree.homes.set(
    name,
    mostSpecific(
      tree,
      [...kept, ...joined].map(({ id }) => id),
    ),
  );
}

/**
 * A fresh copy of the tree that the page came with.
 * @type {(stored: NonNullable<Data["taxonomy"]>) => Tree}
 */
export const storedTree = ({ groups, homes, moved, issued }) => ({
  groups: new Map(groups.map((group) => [group.id, { ...group }])),
  homes: new Map(homes),
  moved: new Set(moved),
  issued,
  heirs: new Map(),
  splits: new Map(),
});

/**
 * The group that now has the members of `id`, or the empty id if none has.
 * @type {(tree: Tree, id: string) => string}
 */
export const heirOf = (tree, id) => (tree.heirs.has(id) ? heirOf(tree, tree.heirs.get(id) ?? "") : id);

/**
 * What an edit calls a group: its name, unless another group or one of the `columns` could be meant by that.
 * @type {(tree: Tree, id: string, columns?: string[]) => string}
 */
export function calling(tree, id, columns = []) {
  const name = id && groupOf(tree, id).name;
  const others = [...tree.groups.values()].flatMap((other) => (other.id === id ? [] : [other.name, other.id]));
  return [...others, ...columns].some((other) => folded(other) === folded(name)) ? id : name;
}

/** @type {(tree: Tree, name: string) => Group} */
function called(tree, name) {
  const group = tree.groups.get(name) ?? [...tree.groups.values()].find((one) => folded(one.name) === folded(name));
  if (!group) throw new Refusal(`There is no group “${name}” any more.`);
  return group;
}

/** @type {(tree: Tree, name: string, own?: Group) => void} */
function checkName(tree, name, own) {
  if (!name) throw new Refusal("A group needs a name.");
  const other = [...tree.groups.values()].find(
    (one) => one !== own && [folded(one.name), one.id].includes(folded(name)),
  );
  if (other) throw new Refusal(`The name “${name}” is taken. Choose another, or merge the two groups.`);
}

const MAX_DEPTH = 50;

/** @type {(tree: Tree, group: Group, heir: string) => void} */
function absorb(tree, group, heir) {
  if (heir) {
    const taker = groupOf(tree, heir);
    if (pathTo(tree, heir).includes(group.id)) taker.parent = group.parent;
    taker.rules = [...taker.rules, ...group.rules];
  }
  tree.groups.delete(group.id);
  tree.splits.delete(group.id);
  tree.heirs.set(group.id, heir);
  for (const child of tree.groups.values()) if (child.parent === group.id) child.parent = heir;
  for (const [name, homes] of tree.homes) {
    if (homes.includes(group.id))
      tree.homes.set(name, [...new Set(homes.map((id) => (id === group.id ? heir : id)))].filter(Boolean));
  }
}

/**
 * A yes or a no about a group, which leaves the object's other groups alone.
 * @type {(tree: Tree, name: string, group: Group, joins: boolean) => string[]}
 */
function homesAfter(tree, name, group, joins) {
  const homes = tree.homes.get(name) ?? [];
  const outside = homes.filter((id) => !pathTo(tree, id).includes(group.id));
  const above = outside.length < homes.length && group.parent ? [group.parent] : [];
  return mostSpecific(tree, joins ? [...homes, group.id] : [...outside, ...above]);
}

/**
 * Whether a group has enough members of its own that the user has not placed.
 * @type {(tree: Tree, id: string) => boolean}
 */
export const canSplit = (tree, id) =>
  [...tree.homes].filter(([name, homes]) => homes.includes(id) && !tree.moved.has(name)).length >= 4;

/**
 * Applies one edit in place, or throws a Refusal and changes nothing.
 * @param {Tree} tree
 * @param {Edit} edit
 */
export function apply(tree, edit) {
  const { action, subject, target } = edit;
  const targetId = () => (target ? called(tree, target).id : "");
  if (action === "rename") {
    const group = called(tree, subject);
    checkName(tree, target, group);
    Object.assign(group, { name: target, by: "user" });
  } else if (action === "merge") {
    if (called(tree, subject) === called(tree, target)) throw new Refusal("A group cannot be merged into itself.");
    absorb(tree, called(tree, subject), targetId());
  } else if (action === "delete") {
    absorb(tree, called(tree, subject), called(tree, subject).parent);
  } else if (action === "parent") {
    const group = called(tree, subject);
    if (pathTo(tree, targetId()).includes(group.id)) throw new Refusal("A group cannot go under itself.");
    group.parent = targetId();
  } else if (action === "move" || action === "new" || action === "yes" || action === "no") {
    if (!subject) throw new Refusal("An object needs a name.");
    if (action !== "new" && !tree.homes.has(subject)) throw new Refusal(`There is no object “${subject}” any more.`);
    if (action === "move" || action === "new") tree.homes.set(subject, target ? [targetId()] : []);
    else tree.homes.set(subject, homesAfter(tree, subject, called(tree, target), action === "yes"));
    tree.moved.add(subject);
  } else if (action === "split") {
    const { id } = called(tree, subject);
    if (!canSplit(tree, id)) throw new Refusal("It has too few members of its own that you have not placed.");
    tree.splits.set(id, edit);
  } else if (action === "add") {
    checkName(tree, subject);
    const parent = targetId();
    if (pathTo(tree, parent).length >= MAX_DEPTH) throw new Refusal(`Groups may be nested ${MAX_DEPTH} deep at most.`);
    const names = new Set([...tree.groups.values()].map(({ name }) => folded(name)));
    do tree.issued += 1;
    while (names.has(`g${tree.issued}`));
    const id = `g${tree.issued}`;
    tree.groups.set(id, { id, name: subject, parent, by: "user", label: { has: [], lacks: [] }, rules: [] });
  }
}

export const MOST_IN_VIEW = 200;

/**
 * Each group once, with its depth: the largest first, and each before its children.
 * @type {(tree: Tree, members: Map<string, string[]>) => [Group, number][]}
 */
export function inOrder(tree, members) {
  const size = (/** @type {Group} */ group) => members.get(group.id)?.length ?? 0;
  /** @type {Map<string, Group[]>} */
  const children = new Map(["", ...tree.groups.keys()].map((id) => [id, []]));
  for (const group of [...tree.groups.values()].sort((a, b) => size(b) - size(a)))
    children.get(group.parent)?.push(group);
  /** @type {(id: string, depth: number) => [Group, number][]} */
  const below = (id, depth) =>
    (children.get(id) ?? []).flatMap((group) => [[group, depth], ...below(group.id, depth + 1)]);
  return below("", 0);
}
