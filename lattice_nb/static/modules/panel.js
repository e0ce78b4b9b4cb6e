// The one panel, which shows the selected group, object or attributes.
import { answerButtons, groupChooser, nameField, nameOf, renamer, textOf } from "./controls.js";
import { button, make, note, refill } from "./dom.js";
import { groupOf, mostSpecific, pathTo } from "./tree.js";
import { count, folded, percent, range } from "./words.js";

/** @import {Store} from "./store.js" */
/** @import {Rule} from "./types.js" */

const PAGE = 50; // members shown at first, and added by each click on "Show more"

/**
 * As `sureness` in Python: the chance that a member belongs in the group `id`.
 * @type {(store: Store, name: string, id: string) => number}
 */
function sureness({ state: { tree, table, arrays } }, name, id) {
  const g = arrays.row.get(name);
  if (g === undefined || tree.moved.has(name)) return 1;
  const paths = (tree.homes.get(name) ?? []).map((home) => pathTo(tree, home)).filter((path) => path.includes(id));
  const rules = paths.flatMap((path) => path.slice(path.indexOf(id))).flatMap((one) => groupOf(tree, one).rules);
  const chances = rules.map(({ has, lacks }) => [
    ...has.map((m) => table.chance(g, m)),
    ...lacks.map((m) => 1 - table.chance(g, m)),
  ]);
  return Math.max(0, ...chances.map((each) => each.reduce((a, b) => a * b, 1)));
}

/** @type {(rule: Rule, columns: string[]) => string} */
const ruleText = ({ has, lacks }, columns) =>
  [...has.map((m) => columns[m]), ...lacks.map((m) => `not: ${columns[m]}`)].join(", ");

/** @typedef {{ticked: Set<string>, shown: number, repaint: () => void}} Listing */

/**
 * Objects with their texts. Those that are ticked can be moved together.
 * @type {(store: Store, listing: Listing, names: string[], id?: string) => (Node | string)[]}
 */
function objectList(store, listing, names, id) {
  const { tree, data } = store.state;
  const ranked = names
    .map((name) => ({ name, sure: id ? sureness(store, name, id) : 1 }))
    .sort((a, b) => a.sure - b.sure);
  const rows = ranked.slice(0, listing.shown).map(({ name, sure }) => {
    const onchange = () => (box.checked ? listing.ticked.add(name) : listing.ticked.delete(name));
    const box = make("input", { type: "checkbox", "aria-label": `Tick ${name}`, "data-key": `tick ${name}`, onchange });
    box.checked = listing.ticked.has(name);
    const others = mostSpecific(tree, tree.homes.get(name) ?? []).filter((home) => home !== id);
    const about = [
      tree.moved.has(name) ? "placed by you" : id && data.chance ? `${percent(sure)} sure` : "",
      others.length ? `in ${others.map((home) => nameOf(store, home)).join("; ")}` : "",
    ];
    const open = button(name, () => store.select({ kind: "object", name }), { class: "lnb-link" });
    return make(
      "li",
      {},
      data.taxonomy ? box : "",
      open,
      make("span", { class: "lnb-note" }, about.filter(Boolean).join(" · ")),
      textOf(store, name),
    );
  });
  /** @param {string} home */
  function move(home) {
    const moves = names
      .filter((name) => listing.ticked.delete(name))
      .map((subject) => ({ action: /** @type {const} */ ("move"), subject, target: nameOf(store, home) }));
    if (moves.length) store.edit(...moves);
    else store.update({ message: "Not done. Tick some objects first." });
  }
  /** @param {Partial<Listing>} changes */
  const change = (changes) => Object.assign(listing, changes).repaint();
  const mover = groupChooser(store, "Move the ticked to", "Move", move, { none: "no group" });
  mover.append(
    button("Tick all", () => change({ ticked: new Set(names.every((name) => listing.ticked.has(name)) ? [] : names) })),
  );
  const more = names.length > listing.shown ? button("Show more", () => change({ shown: listing.shown + PAGE })) : "";
  return names.length ? [data.taxonomy ? mover : "", make("ul", { class: "lnb-members" }, ...rows), more] : [];
}

/** @type {(store: Store, parent: string, label: string) => HTMLElement} */
function groupAdder(store, parent, label) {
  return nameField(label, "Add group", (subject) =>
    store.edit({ action: "add", subject, target: nameOf(store, parent) }),
  );
}

/** @type {(store: Store, id: string) => HTMLElement[]} */
function groupControls(store, id) {
  const { tree } = store.state;
  /** @type {(action: "merge" | "parent" | "delete", other: string) => boolean} */
  const edit = (action, other) => store.edit({ action, subject: nameOf(store, id), target: nameOf(store, other) });
  /** @param {string} typed */
  function addObject(typed) {
    const known = [...store.state.tree.homes.keys()];
    const subject = known.includes(typed) ? typed : (known.find((name) => folded(name) === folded(typed)) ?? typed);
    store.edit({ action: known.includes(subject) ? "move" : "new", subject, target: nameOf(store, id) });
  }
  return [
    groupChooser(
      store,
      "Merge it into",
      "Merge",
      (heir) => edit("merge", heir) && store.select({ kind: "group", id: heir }),
      { but: (one) => one === id },
    ),
    groupChooser(store, "Put it under", "Put", (parent) => edit("parent", parent), {
      none: "the top",
      but: (one) => pathTo(tree, one).includes(id),
    }),
    groupAdder(store, id, "New group inside it"),
    nameField("Object to put in it", "Add object", addObject),
  ];
}

/** @type {(store: Store, listing: Listing, id: string) => (Node | string)[]} */
function groupPanel(store, listing, id) {
  const { tree, members, arrays, table, data } = store.state;
  const [group, names] = [groupOf(tree, id), members.get(id) ?? []];
  const rows = names.flatMap((name) => arrays.row.get(name) ?? []);
  const typical = data.attributes.filter(
    (_, m) => rows.length && rows.filter((g) => table.has(g, m)).length >= 0.8 * rows.length,
  );
  const ways = group.rules.map((rule) => ruleText(rule, arrays.columns));
  const accept = () => store.edit({ action: "rename", subject: nameOf(store, id), target: nameOf(store, id) });
  const remove = () => store.edit({ action: "delete", subject: nameOf(store, id), target: "" });
  const about = [
    group.by === "model" ? "The name is the model's suggestion." : "",
    ways.length ? `New objects join it if they fit: ${ways.join("; or ")}.` : "Only you put objects in it.",
    typical.some((name) => !ways.includes(name)) ? `Most members: ${typical.join(", ")}.` : "",
  ];
  return [
    make(
      "div",
      { class: "lnb-control" },
      renamer(store, id),
      group.by === "model" ? button("Accept this name", accept) : "",
      button("Delete the group", remove),
    ),
    note(about.filter(Boolean).join(" ")),
    make("div", { class: "lnb-controls" }, ...groupControls(store, id)),
    make(
      "h3",
      {},
      `${count(names.length, "member")}${data.chance && names.length > 1 ? ", the least sure first" : ""}`,
    ),
    ...objectList(store, listing, names, id),
  ];
}

/** @type {(store: Store, name: string, asked: number[]) => (Node | string)[]} */
function objectPanel(store, name, asked) {
  const { tree, arrays, table, data } = store.state;
  const g = arrays.row.get(name);
  const homes = mostSpecific(tree, tree.homes.get(name) ?? []).map((id) =>
    button(
      pathTo(tree, id)
        .map((one) => nameOf(store, one))
        .join(" > "),
      () => store.select({ kind: "group", id }),
    ),
  );
  const move = (/** @type {string} */ id) => store.edit({ action: "move", subject: name, target: nameOf(store, id) });
  const parts = [make("h3", {}, name), textOf(store, name)];
  if (data.taxonomy)
    parts.push(
      make("p", {}, homes.length ? "In: " : "It is in no group.", ...homes),
      groupChooser(store, "Move it to", "Move", move, { none: "no group" }),
    );
  if (g === undefined) return [...parts, note("You added this object, so the model has not read it.")];
  /** @param {number} m */
  const row = (m) => {
    const sure = table.isAnswered(g, m)
      ? "your answer"
      : `${percent(table.has(g, m) ? table.chance(g, m) : 1 - table.chance(g, m))} sure`;
    if (!store.state.editable) return make("li", {}, `${data.attributes[m]}: ${table.has(g, m) ? "Yes" : "No"}`);
    return make(
      "li",
      {},
      ...answerButtons(store, g, m),
      ` ${data.attributes[m]} `,
      make("span", { class: "lnb-note" }, sure),
    );
  };
  const rest = range(data.attributes.length).filter((m) => !asked.includes(m));
  if (asked.length)
    parts.push(make("h4", {}, "You asked about"), make("ul", { class: "lnb-asked" }, ...asked.map(row)));
  return [...parts, make("h4", {}, "Attributes"), make("ul", { class: "lnb-cells" }, ...rest.map(row))];
}

/** @type {(store: Store, listing: Listing, asked: number[], within?: string) => (Node | string)[]} */
function attributesPanel(store, listing, asked, within) {
  const { data, table, members } = store.state;
  const inside = within ? new Set(members.get(within)) : null;
  const names = table
    .extent(asked)
    .map((g) => data.objects[g])
    .filter((name) => inside?.has(name) ?? true);
  const what =
    [...(within ? [`in ${nameOf(store, within)}`] : []), ...asked.map((m) => data.attributes[m])].join(" + ") ||
    "anything";
  const none = `No object has ${asked.length === 2 ? "both" : asked.length > 2 ? "all of these" : "this"}.`;
  return [
    make("h3", {}, what),
    make("p", {}, names.length ? count(names.length, "object") : none),
    ...objectList(store, listing, names),
  ];
}

const HELP = [
  "Choose a group to see its members, to rename it, or to merge, move or delete it.",
  "Choose an object to move it, or to correct what is known of it.",
  "Your edits stay in this browser until you download them, with the button below.",
  "The command beside it writes a new folder, with the edited tree in every export.",
];

/** @param {Store} store */
export function panelView(store) {
  const element = make("section", { class: "lnb-panel", tabindex: -1, "aria-label": "The selection" });
  /** @type {Listing} */
  const listing = { ticked: new Set(), shown: PAGE, repaint: paint };
  let last = "";
  function content() {
    const { selection, members, data } = store.state;
    if (!selection)
      return data.taxonomy
        ? [...HELP.map((text) => make("p", {}, text)), groupAdder(store, "", "New group at the top")]
        : [];
    if (selection.kind === "object") return objectPanel(store, selection.name, selection.asked ?? []);
    if (selection.kind === "attributes") return attributesPanel(store, listing, selection.asked, selection.within);
    if (selection.id) return groupPanel(store, listing, selection.id);
    const names = members.get("") ?? [];
    return [
      make("h3", {}, `${count(names.length, "object")} in no group`),
      groupAdder(store, "", "New group at the top"),
      ...objectList(store, listing, names),
    ];
  }
  function paint() {
    const now = JSON.stringify(store.state.selection);
    if (now !== last) Object.assign(listing, { ticked: new Set(), shown: PAGE });
    // What was typed or chosen in a field outlives a redraw that something else caused.
    const fields = () =>
      /** @type {HTMLInputElement[]} */ ([
        ...element.querySelectorAll(".lnb-control select, .lnb-control input:not(.lnb-name)"),
      ]);
    const kept = new Map(
      now === last && !store.state.message.startsWith("You ")
        ? fields().map((field) => [field.dataset.key, field.value])
        : [],
    );
    refill(
      element,
      store.state.selection ? button("Close", () => store.select(null), { class: "lnb-close" }) : "",
      ...content(),
    );
    for (const field of fields()) field.value = kept.get(field.dataset.key) ?? field.value;
    if (now !== last) element.scrollTop = 0;
    last = now;
  }
  return { element, paint };
}
