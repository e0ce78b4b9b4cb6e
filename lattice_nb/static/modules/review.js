// Questions about single cells, one at a time or as a list. What the model said is not shown, so it cannot sway you.
import { answerButtons, textOf } from "./controls.js";
import { button, make, note, onceButton, refill } from "./dom.js";

/** @import {Store} from "./store.js" */
/** @import {Question} from "./types.js" */

/** @type {Record<string, string[]>} */
const QUEUES = {
  doubtful: ["Most doubtful", "The most useful questions come first. Stop when the answers no longer surprise you."],
  audit: [
    "Audit",
    "These cells are drawn at random. Answer them all, and the revised verdict states the measured accuracy.",
  ],
};

/** @param {Store} store */
export function reviewView(store) {
  let queue = "doubtful";
  const questions = (name = queue) => store.state.data.queues?.[name] ?? [];
  const waiting = (name = queue) => questions(name).filter(([g, m]) => !store.state.table.isAnswered(g, m));
  /** A skipped question comes back when all the others have been seen as often. */
  function next() {
    const { data, edits } = store.state;
    const skips = edits.filter(({ action }) => action === "skip");
    const times = (/** @type {Question} */ [g, m]) =>
      skips.filter(({ subject, target }) => subject === data.objects[g] && target === data.attributes[m]).length;
    return waiting().sort((a, b) => times(a) - times(b))[0];
  }
  /** @param {"yes" | "no" | "skip"} action */
  function answer(action) {
    const [{ data }, cell] = [store.state, next()];
    if (cell) store.edit({ action, subject: data.objects[cell[0]], target: data.attributes[cell[1]] });
  }
  /** @type {Record<string, [string, () => void]>} */
  const keys = {
    y: ["True", () => answer("yes")],
    n: ["False", () => answer("no")],
    s: ["Skip", () => answer("skip")],
    u: ["Undo", store.undo],
  };
  const box = make("div", {
    class: "lnb-review",
    role: "group",
    "aria-label": "One question at a time",
    tabindex: 0,
    "data-lm-suppress-shortcuts": true,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      const key = keys[event.key.toLowerCase()];
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !key) return;
      event.preventDefault();
      event.stopPropagation();
      key[1]();
    },
  });
  const list = make("ul", { class: "lnb-questions" });
  const listed = make("details", { ontoggle: paint }, make("summary", {}, "The same questions as a list"), list);
  function paint() {
    const [cell, { objects }] = [next(), store.state.data];
    const tabs = Object.entries(QUEUES).map(([name, [title]]) => {
      const choose = () => {
        queue = name;
        paint();
      };
      return button(`${title} (${waiting(name).length} left)`, choose, {
        "aria-pressed": queue === name,
        "data-key": name,
      });
    });
    refill(
      box,
      make("div", {}, ...tabs),
      make("p", { class: "lnb-question", "aria-live": "polite" }, cell ? cell[2] : "Nothing is left in this list."),
      make("div", {}, ...Object.entries(keys).map(([key, [text, act]]) => onceButton(`${text} (${key})`, act))),
      cell ? textOf(store, objects[cell[0]]) : "", // below the buttons, which must not move as texts come and go
      note(`Click in this box, then answer from the keyboard. ${QUEUES[queue][1]}`),
    );
    const row = (/** @type {Question} */ [g, m, statement]) =>
      make("li", {}, ...answerButtons(store, g, m, true), ` ${statement}`, textOf(store, objects[g]));
    refill(list, ...(listed.open ? questions().map(row) : []));
  }
  return { element: make("div", {}, box, listed), paint };
}
