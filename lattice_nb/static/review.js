// A yes and a no for one cell. The one that the table now says is pressed, unless that would sway a check.
function answerButtons({ data, context, edits }, g, m, edit) {
  const at = g * data.attributes.length + m, crossed = context.has(g, m);
  return [true, false].map((value) => button(value ? "Yes" : "No", () => edit([g, m, value]), {
    "aria-pressed": crossed === value, "data-key": `${at} ${value}`, class: edits.cells.has(at) ? "edited" : "",
    "aria-label": `${data.objects[g]}, ${data.attributes[m]}: ${value ? "yes" : "no"}`,
  }));
}

// Asks about one cell at a time. What the model said is not shown, so that it cannot sway the answer.
function reviewView(state, edit, undo) {
  const skipped = new Set();
  let queue = "doubtful";
  const place = ([g, m]) => g * state.data.attributes.length + m;
  const waiting = (name) => state.data.queues[name].filter((cell) => !state.edits.cells.has(place(cell)));
  const next = () => waiting(queue).find((cell) => !skipped.has(place(cell)));
  const answer = (value) => next() && edit([next()[0], next()[1], value]);
  const keys = { y: () => answer(true), n: () => answer(false), s() { if (next()) skipped.add(place(next())); paint(); }, u: undo };
  const element = make("div", { class: "lnb-review", tabindex: 0, "data-lm-suppress-shortcuts": true, onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !keys[event.key.toLowerCase()]) return;
    event.preventDefault();
    event.stopPropagation();
    keys[event.key.toLowerCase()]();
  } });
  function paint() {
    const cell = next(), titles = { doubtful: "Most doubtful", audit: "Audit" };
    const tabs = Object.entries(titles).map(([name, title]) =>
      button(`${title} (${waiting(name).length} left)`, () => { queue = name; skipped.clear(); paint(); }, { "aria-pressed": queue === name, "data-key": name }));
    refill(element, make("div", {}, ...tabs),
      make("p", { class: "lnb-question", "aria-live": "polite" }, cell ? cell[2] : "Nothing is left in this list."),
      make("div", {}, ...Object.entries({ y: "True", n: "False", s: "Skip", u: "Undo" }).map(([key, text]) => button(`${text} (${key})`, keys[key]))),
      cell ? textOf(state.data, cell[0]) : "", // below the buttons, which must not move as texts come and go
      make("p", { class: "lnb-note" }, "Click in this box, then answer from the keyboard. ", queue === "audit"
        ? "These cells are drawn at random. Answer them all, and the revised verdict states the measured accuracy."
        : "The most useful questions come first. Stop when the answers no longer surprise you, or after twenty or so: once applied, they move similar cells too."));
  }
  return { element, paint };
}
