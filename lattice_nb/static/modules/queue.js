// The review of a sorted list: the least sure object, one at a time, and an audit of random ones.
import { answerAbout, groupChooser, moveTo, textOf } from "./controls.js";
import { button, make, note, onceButton } from "./dom.js";
import { homesOf, likelyGroups, namesTo, rightness } from "./objects.js";
import { heirOf, mostSpecific } from "./tree.js";
import { count, percent } from "./words.js";

/** @import {Store} from "./store.js" */
/** @typedef {Store["state"]} State */

/**
 * Wilson's 95% interval for a share.
 * @type {(right: number, n: number) => number[]}
 */
function interval(right, n) {
  const z = 1.96;
  const spread = z * Math.sqrt((right * (n - right)) / n + (z * z) / 4);
  return [-spread, spread].map((by) => Math.max(0, Math.min(1, (right + (z * z) / 2 + by) / (n + z * z))));
}

/**
 * What the audit has found. An object was right if the user has left it where the run had it.
 * @type {(state: State, start: State["data"]) => string}
 */
function measured(state, { review, objects, taxonomy }) {
  const [{ tree }, stored] = [state, new Map(taxonomy?.homes)];
  const names = (review?.audit ?? []).map((g) => objects[g]);
  if (!names.length || !names.every((name) => tree.moved.has(name))) return "";
  const wasRight = (/** @type {string} */ name) => {
    const had = (stored.get(name) ?? []).map((id) => heirOf(tree, id)).filter((id) => tree.groups.has(id));
    return String(mostSpecific(tree, had)) === String(homesOf(state, name));
  };
  const right = names.filter(wasRight).length;
  const [low, high] = interval(right, names.length).map(percent);
  const found = `The audit found ${right} of ${count(names.length, "random object")} in the right group.`;
  return `${found} So before your moves the accuracy was ${percent(right / names.length)} (95% interval ${low} to ${high}).`;
}

/**
 * Its `content` goes in the panel, which hands it the keys that are pressed there.
 * @param {Store} store
 */
export function objectQueue(store) {
  const { state } = store;
  const start = state.data; // in Jupyter the data changes with each move, and the audit must not
  let auditing = false;
  /** @param {boolean} audit */
  function waiting(audit) {
    const names = audit ? (start.review?.audit ?? []).map((g) => start.objects[g]) : state.data.objects;
    return names.filter((name) => !state.tree.moved.has(name));
  }
  /** A skipped object comes back when all the others have been seen as often. */
  function next() {
    const skips = state.edits.filter(({ action }) => action === "skip").map(({ subject }) => subject);
    const rank = (/** @type {string} */ name) =>
      2 * skips.filter((other) => other === name).length + (auditing ? 0 : rightness(state, name));
    const each = waiting(auditing).map((name) => ({ name, rank: rank(name) }));
    return each.length ? each.reduce((best, one) => (one.rank < best.rank ? one : best)).name : "";
  }
  /** @type {(name: string) => Record<string, [text: string, act: () => unknown]>} */
  function keysFor(name) {
    const [[home = ""], likely] = [homesOf(state, name), likelyGroups(state, name)];
    const ids = [...new Set([home, ...likely.keys()])].filter(Boolean).slice(0, 3);
    /** @param {string} id */
    const choose = (id) =>
      id && id === home && !state.data.taxonomy?.exclusive
        ? answerAbout(store, name, id, "yes")
        : moveTo(store, [name], id);
    const choices = ids.map((id, i) => {
      const about = [id === home ? "where it is" : "", auditing ? "" : percent(likely.get(id) ?? 0)].filter(Boolean);
      return [
        i + 1,
        [`${namesTo(state, id).join(" > ")}${about.length ? ` · ${about.join(", ")}` : ""}`, () => choose(id)],
      ];
    });
    return {
      ...Object.fromEntries(choices),
      Enter: [home ? "Accept" : "Leave it in no group", () => choose(home)],
      n: ["No group", () => choose("")],
      s: ["Skip", () => store.edit({ action: "skip", subject: name, target: "" })],
    };
  }
  /** @param {any} event */
  function onkeydown(event) {
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (!plain || event.target.closest("input, select") || (event.key === "Enter" && event.target.closest("button")))
      return;
    const [name, panel] = [next(), event.currentTarget];
    const act =
      name && (event.key === "m" ? () => panel.querySelector("select").focus() : keysFor(name)[event.key]?.[1]);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }
  /** @param {string} name */
  function question(name) {
    const keys = Object.entries(keysFor(name)).map(([key, [text, act]]) =>
      onceButton(`${text} (${key})`, act, { "data-key": key }),
    );
    const asked = [make("p", { class: "lnb-question", "aria-live": "polite" }, name), textOf(store, name)];
    const chooser = groupChooser(store, "Another group (m)", "Move", (id) => {
      /** @type {HTMLElement | null | undefined} */ (document.activeElement?.closest(".lnb-panel"))?.focus();
      return moveTo(store, [name], id);
    });
    return [
      make("div", { class: "lnb-asking", tabindex: 0 }, ...asked), // of one height, so that the buttons never move
      make("div", { class: "lnb-choices" }, ...keys.slice(0, -3)),
      make("div", {}, ...keys.slice(-3)),
      chooser,
    ];
  }
  function content() {
    const tabs = ["Least sure", "Audit"].map((title, i) => {
      const choose = () => {
        auditing = Boolean(i);
        store.update({});
      };
      const left = waiting(Boolean(i)).length.toLocaleString("en");
      return button(`${title} (${left} left)`, choose, { "aria-pressed": auditing === Boolean(i), "data-key": title });
    });
    const [name, result] = [next(), measured(state, start)];
    const how = auditing
      ? "These are drawn at random. Place them all to measure the accuracy."
      : "Where does this belong? Stop when you have accepted ten in a row.";
    return [
      make("div", {}, ...tabs, make("span", { class: "lnb-note" }, ` ${how}`)),
      ...(name ? question(name) : [note("Nothing is left in this list.")]),
      result ? make("p", { class: "lnb-measured" }, result) : "",
    ];
  }
  return { content, onkeydown };
}
