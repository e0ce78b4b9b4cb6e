// The one panel, which shows the selected group, object or attributes, or else the review of a sorted list.
import { answerAbout, answerButtons, control, editGroup, groupChooser, moveTo, renamer, textOf } from "./controls.js";
import { button, make, note, onceButton, refill } from "./dom.js";
import { freshListing, objectList } from "./listing.js";
import { candidates, homesOf, keyOf, namesTo, selected } from "./objects.js";
import { objectQueue } from "./queue.js";
import { calling, groupOf, pathTo } from "./tree.js";
import { count, percent, range } from "./words.js";

/** @import {Listing} from "./listing.js" */
/** @import {Store} from "./store.js" */
/** @import {Rule} from "./types.js" */

/** @type {(rule: Rule, columns: string[]) => string} */
const ruleText = ({ has, lacks }, columns) =>
  [...has.map((m) => columns[m]), ...lacks.map((m) => `not: ${columns[m]}`)].join(", ");

/** @type {(store: Store, parent: string, label: string) => HTMLElement} */
const groupAdder = (store, parent, label) =>
  control(label, make("input"), "Add group", (subject) =>
    store.edit({ action: "add", subject, target: calling(store.state.tree, parent) }),
  );

/** @type {(store: Store, id: string) => HTMLElement[]} */
function groupControls(store, id) {
  const { tree } = store.state;
  /** @param {string} typed */
  function addObject(typed) {
    const found = candidates(store.state, typed);
    if (found.length > 1)
      return store.update({ message: `Not done. That could be ${found.slice(0, 4).join(" or ")}.` });
    if (found.length) return moveTo(store, found, id);
    return store.edit({ action: "new", subject: typed, target: calling(store.state.tree, id) });
  }
  /** @param {string} heir */
  const merge = (heir) => editGroup(store, "merge", id, heir) && store.select({ kind: "group", id: heir });
  const number = make("input", { type: "number", min: 2, placeholder: "as many as it finds" });
  return [
    groupChooser(store, "Merge it into", "Merge", merge, { but: (one) => one === id }),
    groupChooser(store, "Put it under", "Put", (parent) => editGroup(store, "parent", id, parent), {
      none: "the top",
      but: (one) => pathTo(tree, one).includes(id),
    }),
    groupAdder(store, id, "New group inside it"),
    control("Object to put in it", make("input"), "Add object", addObject),
    control("Children to draft", number, "Split", (children) => editGroup(store, "split", id, children)),
    make(
      "div",
      {},
      onceButton("Delete the group", () => editGroup(store, "delete", id, "")),
    ),
  ];
}

/** @type {(store: Store, id: string) => string} */
function description({ state: { tree, members, arrays, table, data } }, id) {
  const rows = (members.get(id) ?? []).flatMap((name) => arrays.row.get(name) ?? []);
  const isTypical = (/** @type {number} */ m) => rows.filter((g) => table.has(g, m)).length >= 0.8 * rows.length;
  const typical = data.attributes.filter((_, m) => rows.length && isTypical(m));
  const ways = groupOf(tree, id).rules.map((rule) => ruleText(rule, arrays.columns));
  if (data.review && !data.queues) return "";
  const parts = [
    ways.length ? `New objects join it if they fit: ${ways.join("; or ")}.` : "",
    ways.length || data.taxonomy?.exclusive ? "" : "Only you put objects in it.",
    typical.some((name) => !ways.includes(name)) ? `Most members: ${typical.join(", ")}.` : "",
  ];
  return parts.filter(Boolean).join(" ");
}

const WAITING =
  "This group will be split by revise. The members that you have placed will stay in it, and not in a child.";

/** @type {(store: Store, listing: Listing, id: string) => (Node | string)[]} */
function groupPanel(store, listing, id) {
  const [{ by, name }, { names }] = [groupOf(store.state.tree, id), selected(store.state)];
  const accept = () => editGroup(store, "rename", id, groupOf(store.state.tree, id).name);
  const order = listing.doubtful ? ", the least sure first" : ", the most typical first";
  return [
    make(
      "div",
      { class: "lnb-control" },
      renamer(store, id),
      by === "model" ? button("Accept this name", accept, { title: `“${name}” is the model's suggestion` }) : "",
    ),
    note(description(store, id)),
    make("div", { class: "lnb-controls" }, ...groupControls(store, id)),
    store.state.tree.splits.has(id) ? note(WAITING) : "",
    make("h3", {}, `${count(names.length, "member")}${store.state.data.verdict && names.length > 1 ? order : ""}`),
    ...objectList(store, listing, names, id),
  ];
}

/** @type {(store: Store, name: string) => HTMLElement[]} */
function placeControls(store, name) {
  const several = !store.state.data.taxonomy?.exclusive;
  const homes = homesOf(store.state, name).flatMap((id) => {
    const path = namesTo(store.state, id).join(" > ");
    const leave = () => answerAbout(store, name, id, "no");
    const more = { "aria-label": `Leave ${path}`, "data-key": `leave ${id}` };
    return [button(path, () => store.select({ kind: "group", id })), several ? onceButton("Leave", leave, more) : ""];
  });
  return [
    make("p", {}, homes.length ? "In: " : "It is in no group.", ...homes),
    groupChooser(store, "Move it to", "Move", (id) => moveTo(store, [name], id), { none: "no group" }),
    ...(several ? [groupChooser(store, "Also put it in", "Add", (id) => answerAbout(store, name, id, "yes"))] : []),
  ];
}

/** @type {(store: Store, name: string, asked: number[]) => (Node | string)[]} */
function objectPanel(store, name, asked) {
  const { arrays, table, data, editable } = store.state;
  const [g, key] = [arrays.row.get(name), keyOf(store.state, name)];
  const parts = [make("h3", {}, name), key ? note(`Id: ${key}`) : "", textOf(store, name)];
  if (data.taxonomy) parts.push(...placeControls(store, name));
  if (g === undefined) return [...parts, note("The model has not read this object.")];
  if (data.review && !data.queues) return parts;
  /** @param {number} m */
  const row = (m) => {
    const sure = table.isAnswered(g, m)
      ? "your answer"
      : `${percent(table.has(g, m) ? table.chance(g, m) : 1 - table.chance(g, m))} sure`;
    if (!editable) return make("li", {}, `${data.attributes[m]}: ${table.has(g, m) ? "Yes" : "No"}`);
    const said = [` ${data.attributes[m]} `, make("span", { class: "lnb-note" }, sure)];
    return make("li", {}, ...answerButtons(store, g, m), ...said);
  };
  const rest = range(data.attributes.length).filter((m) => !asked.includes(m));
  if (asked.length)
    parts.push(make("h4", {}, "You asked about"), make("ul", { class: "lnb-asked" }, ...asked.map(row)));
  return [...parts, make("h4", {}, "Attributes"), make("ul", { class: "lnb-cells" }, ...rest.map(row))];
}

/**
 * The groups that `revise` proposed for new rows, until they are added.
 * @param {Store} store
 */
function proposals(store) {
  const { data, tree } = store.state;
  const edits = (data.taxonomy?.proposed ?? []).map(([action, subject, target]) => ({ action, subject, target }));
  const names = new Set([...tree.groups.values()].map(({ name }) => name));
  return edits
    .filter(({ action, subject }) => action === "add" && !names.has(subject))
    .map((add) => {
      const take = () => store.edit(add, ...edits.filter(({ target }) => target === add.subject));
      return make("p", {}, "Some new rows are unlike the rest. ", button(`Add the group “${add.subject}”`, take));
    });
}

const HELP = [
  "Choose a group to see its members, to rename it, or to merge, split, move or delete it.",
  "Choose an object to move it, or to correct what is known of it.",
  "Your edits stay in this browser until you download them, with the button below.",
  "The command beside it writes a new folder, with the edited tree in every export.",
];

/** @param {Store} store */
export function panelView(store) {
  const queue = store.state.data.review && objectQueue(store);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => store.state.selection || queue?.onkeydown(event);
  const element = make("section", {
    class: "lnb-panel",
    tabindex: queue ? 0 : -1,
    "aria-label": "The selection",
    "data-lm-suppress-shortcuts": true,
    onkeydown,
    onclick: (/** @type {any} */ { target }) => target.matches(".lnb-queue [type=button]") && element.focus(), // or Enter would press it again
  });
  let [listing, last] = [freshListing(), ""];
  function content() {
    const [{ selection, data }, { title, names }] = [store.state, selected(store.state)];
    const adder = groupAdder(store, "", "New group at the top");
    if (!selection && queue)
      return [...proposals(store), make("div", { class: "lnb-queue" }, ...queue.content()), adder];
    if (!selection) return data.taxonomy ? [...HELP.map((text) => make("p", {}, text)), adder] : [];
    if (selection.kind === "object") return objectPanel(store, selection.name, selection.asked ?? []);
    if (selection.kind === "group" && selection.id) return groupPanel(store, listing, selection.id);
    const size = make("p", {}, names.length ? count(names.length, "object") : "No object fits.");
    return [make("h3", {}, title), size, selection.kind === "group" ? adder : "", ...objectList(store, listing, names)];
  }
  function paint() {
    const now = JSON.stringify(store.state.selection);
    if (now !== last) [listing, element.scrollTop] = [freshListing(), 0];
    last = now;
    const close = button(queue ? "Back to the review" : "Close", () => store.select(null), { class: "lnb-close" });
    refill(element, make("div", { "data-key": now }, store.state.selection ? close : "", ...content()));
  }
  return { element, paint };
}
