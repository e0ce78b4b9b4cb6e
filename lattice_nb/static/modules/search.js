// One search box for groups, objects and attributes. Commas, "and", "&" or "+" join several of them.
import { button, make, note, refill } from "./dom.js";
import { keyOf } from "./objects.js";
import { count, plain } from "./words.js";

/** @import {Store} from "./store.js" */
/** @import {Selection} from "./types.js" */
/** @typedef {{kind: string, name: string, key: string, selection: NonNullable<Selection>}} Entry */

/**
 * Lower is better: the whole name, its plural, its start, the start of a later word, any part.
 * @type {(key: string, term: string) => number}
 */
function rank(key, term) {
  const tests = [
    key === term,
    key.replace(/e?s$/, "") === term.replace(/e?s$/, ""),
    key.startsWith(term),
    key.includes(` ${term}`),
    key.includes(term),
  ];
  return tests.indexOf(true);
}

/** @type {(entries: Entry[], term: string) => Entry[]} */
function matching(entries, term) {
  const ranked = entries.map((entry) => ({ entry, place: rank(entry.key, term) })).filter(({ place }) => place >= 0);
  return ranked.sort((a, b) => a.place - b.place || a.entry.key.length - b.entry.key.length).map(({ entry }) => entry);
}

/**
 * The terms of a query. A name that holds a comma or an "and" stays whole.
 * @type {(entries: Entry[], query: string) => string[]}
 */
function termsOf(entries, query) {
  const names = new Set(entries.map(({ key }) => key));
  /** @type {(pieces: string[]) => string[]} */
  function terms(pieces) {
    let length = pieces.length;
    while (length > 1 && !names.has(plain(pieces.slice(0, length).join("")))) length -= 2;
    return pieces.length ? [plain(pieces.slice(0, length).join("")), ...terms(pieces.slice(length + 1))] : [];
  }
  return terms(query.split(/([,+&]|\sand\s)/i)).filter(Boolean); // the separators stay between the pieces
}

/**
 * What several terms mean together, if each names something.
 * @type {(state: Store["state"], entries: Entry[], terms: string[]) => Entry[]}
 */
function together({ table, arrays }, entries, terms) {
  const attributesFirst = [...entries].sort((a, b) => Number(b.kind === "attribute") - Number(a.kind === "attribute"));
  const found = terms.map((term) => matching(attributesFirst, term)[0]);
  if (terms.length < 2 || !found.every(Boolean)) return [];
  const chosen = found.map(({ selection }) => selection);
  const asked = chosen.flatMap((one) => (one.kind === "attributes" ? one.asked : []));
  const names = chosen.flatMap((one) => (one.kind === "object" ? [one.name] : []));
  const groups = chosen.flatMap((one) => (one.kind === "group" ? [one.id] : []));
  const entry = { kind: "together", name: found.map(({ name }) => name).join(" + "), key: "" };
  if (!names.length && groups.length < 2)
    return [{ ...entry, selection: { kind: "attributes", asked, within: groups[0] } }];
  if (names.length === 1) return [{ ...entry, selection: { kind: "object", name: names[0], asked } }];
  if (names.length < terms.length) return found;
  const shared = table.intent(names.flatMap((name) => arrays.row.get(name) ?? []));
  return [{ ...entry, name: `what ${entry.name} share`, selection: { kind: "attributes", asked: shared } }];
}

/** @type {WeakMap<object, Entry[]>} */
const indexes = new WeakMap();

/**
 * What the query finds, the best first.
 * @param {Store["state"]} state
 */
export function results(state) {
  const { data, tree, query, arrays } = state;
  if (!query.trim()) return [];
  /** @type {(kind: string, name: string, selection: Entry["selection"]) => Entry} */
  const entry = (kind, name, selection) => ({ kind, name, key: plain(name), selection });
  const object = (/** @type {string} */ name) => entry("object", name, { kind: "object", name });
  if (!indexes.has(data)) {
    indexes.set(data, [
      ...data.attributes.map((name, m) => entry("attribute", name, { kind: "attributes", asked: [m] })),
      ...data.objects.map(object),
      ...data.objects
        .filter((name) => keyOf(state, name))
        .map((name) => ({ ...object(name), key: plain(keyOf(state, name)) })),
    ]);
  }
  const entries = [
    ...[...tree.groups.values()].map(({ id, name }) => entry("group", name, { kind: "group", id })),
    ...(indexes.get(data) ?? []),
    ...[...tree.moved].filter((name) => !arrays.row.has(name)).map(object),
  ];
  const found = matching(entries, plain(query)); // in which an object may come twice, by its name and by its id
  const whole = [...new Map(found.map((one) => [JSON.stringify(one.selection), one])).values()];
  const joined = together(state, entries, termsOf(entries, query));
  const inTexts = data.objects.filter((_, g) => data.texts?.[g].toLowerCase().includes(query.trim().toLowerCase()));
  const named = new Set(whole.map(({ name }) => name));
  const described = inTexts
    .filter((name) => !named.has(name))
    .map((name) => entry("in its text", name, { kind: "object", name }));
  return found[0]?.key.startsWith(plain(query))
    ? [...whole, ...joined, ...described]
    : [...joined, ...whole, ...described];
}

const MOST_SHOWN = 12;

/** @type {(store: Store, opened: () => void) => {element: HTMLElement, paint: () => void}} */
export function searchView(store, opened) {
  const list = make("div", { class: "lnb-results" });
  /** @param {Entry} entry */
  function open({ selection }) {
    store.select(selection);
    opened();
  }
  const input = make("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search by name, id or text",
    "data-lm-suppress-shortcuts": true,
    oninput: () => store.update({ query: input.value }),
    onkeydown(/** @type {KeyboardEvent} */ event) {
      const [best] = event.key === "Enter" ? results(store.state) : [];
      if (best) open(best);
    },
  });
  function paint() {
    const found = results(store.state);
    const buttons = found
      .slice(0, MOST_SHOWN)
      .map((entry) => button(`${entry.name} (${entry.kind})`, () => open(entry)));
    refill(list, ...buttons, store.state.query.trim() ? note(count(found.length, "result")) : "");
  }
  return { element: make("div", { role: "search" }, input, list), paint };
}
