// Builds everything in `root`. `onEdits` makes it live: Python then applies the edits and sends new data, through `show`.
export function mount(root, first, { step = first.start, edits, onStep, onEdits } = {}) {
  // `asked` is the attributes that the user chose. Their closure depends on the threshold, so it is never stored.
  const state = { step, asked: null, cell: null, matches: [[], []], live: Boolean(onEdits), editable: Boolean(onEdits || first.chance) };
  const store = stored(first.id);
  const setEdits = (list) => {
    state.edits = applied(list, state.data);
    if (onEdits) onEdits(list);
    else state.unsaved = !store.save(list);
    redraw();
  };
  const edit = (one) => setEdits([...state.edits.list, one]), undo = () => setEdits(state.edits.list.slice(0, -1));
  const choose = (asked) => { Object.assign(state, { asked, cell: null }); refresh(); };
  const diagram = diagramView(choose), groups = groupsView(state, edit), review = reviewView(state, edit, undo);
  const heatmap = heatmapView(state, (cell) => { Object.assign(state, { asked: null, cell }); refresh(); });
  const [panel, caption, status, rules, bar, verdict] = ["panel", "caption", "status", "rules", "edits", "verdict"].map((name) => make("div", { class: `lnb-${name}` }));
  const found = () => searched(search.value, state, choose, groups);
  const search = make("input", { type: "search", placeholder: "Search", "aria-label": "Search", "data-lm-suppress-shortcuts": true, oninput() {
    state.matches = found().matches;
    if (state.matches[0].length) heatmap.reveal(state.matches[0][0]);
    choose(null);
  }, onkeydown: (event) => event.key === "Enter" && found().best?.[2]() });
  const slider = make("input", { type: "range", min: 0, oninput() {
    state.step = Number(slider.value);
    onStep?.(state.step);
    redraw();
  } });
  const saves = ["svg", "png"].map((kind) => button(kind.toUpperCase(), () => (heatmap.element.hidden
    ? savePicture(diagram.element, "lattice", kind) : download("heatmap.png", heatmap.canvas.toDataURL())), { "aria-label": `Save this view as ${kind.toUpperCase()}` }));
  const tabs = [["Lattice", diagram], ["Heatmap", heatmap]].map(([name, view], i) => button(name, () => {
    [diagram, heatmap].forEach((other, k) => {
      other.element.toggleAttribute("hidden", other !== view);
      tabs[k].setAttribute("aria-pressed", other === view);
    });
    saves[0].disabled = view === heatmap;
  }, { "aria-pressed": !i }));
  const zooms = [["+", "Zoom in", () => diagram.zoom(1.25)], ["−", "Zoom out", () => diagram.zoom(0.8)], ["Fit", "Fit", diagram.fit]]
    .map(([text, label, onclick]) => button(text, onclick, { "aria-label": label }));
  const body = make("div", { class: "lnb-body" }, make("div", { class: "lnb-view" }, diagram.element, heatmap.element), panel);

  function refresh() {
    const { data, context, asked, cell, matches } = state, now = data.steps[state.step];
    const chosen = asked && context.intent(context.extent(asked));
    const picture = !chosen || now.nodes.some(({ intent }) => intent.join() === chosen.join()) ? now : neighbourhood(state, chosen);
    caption.textContent = picture.caption;
    diagram.draw(picture);
    diagram.mark(chosen, (intent) => matches[1].some((m) => intent.includes(m)) || context.extent(intent, matches[0]).length > 0);
    heatmap.paint();
    refill(panel, ...(cell ? cellPanel(state, edit) : chosen ? conceptPanel(state, chosen, choose)
      : search.value.trim() ? searchPanel(found()) : [make("h3", {}, "How to read this"), ...HELP.map((text) => make("p", {}, text))]));
  }
  function redraw() {
    const { data } = state, now = data.steps[state.step];
    state.context = contextAt(data, state.levels, state.step, state.edits.cells);
    const own = state.step === data.start ? "the run's own" : "the verdict, the groups and the figures stay at the run's own";
    status.textContent = `${now.threshold === null ? "" : `${now.threshold.toFixed(3)} (${own}) · `}${now.crosses.toLocaleString("en")} crosses · ${count(now.concepts, "concept")}`;
    refill(rules, ...rulesList(state, (asked) => { choose(asked); body.scrollIntoView({ block: "nearest" }); }));
    refill(bar, ...editsBar(state, undo));
    if (data.taxonomy) groups.paint();
    if (data.queues) review.paint();
    refresh();
  }
  function show(data, step = state.step, list = state.edits.list) {
    Object.assign(state, {
      data, step: Math.min(step, data.steps.length - 1), edits: applied(list, data), levels: decode(data.levels, Uint8Array),
      strength: decode(data.strength, Float32Array), chance: decode(data.chance, Float32Array), logProb: decode(data.sentences?.logProb, Int16Array),
    });
    state.shade = state.strength?.map((value) => 255 * Math.min(1, Math.max(0, value)));
    verdict.textContent = state.live ? data.verdict ?? "" : "";
    Object.assign(slider, { max: data.steps.length - 1, value: state.step });
    redraw();
  }

  const threshold = first.steps.length > 1 ? make("label", {}, "Threshold", slider) : "";
  const parts = [
    first.taxonomy && ["Taxonomy", groups.element],
    first.queues && ["Check the table", review.element],
    ["The full lattice", make("div", { class: "lnb-frame" }, make("div", { class: "lnb-bar" }, ...tabs, search, ...zooms, ...saves, threshold, status), body, caption)],
    ["Implications", rules],
  ].filter(Boolean).map(([title, content]) => [title, make("div", {}, make("h2", {}, title), content)]);
  const jumps = make("nav", {}, ...parts.slice(1).map(([title, part]) => make("a", { href: "#", onclick(event) { event.preventDefault(); part.scrollIntoView(); } }, title)));
  root.append(make("div", { class: "lnb" }, verdict, jumps, ...parts.map(([, part]) => part), bar));
  body.style.height = `${Math.min(1000, Math.max(560, LEAST_SCALE * (first.steps[first.start].size[1] + 24)))}px`;
  show(first, step, edits ?? store.load());
  return show;
}

export default {
  render({ model, el }) {
    const send = (values) => { Object.entries(values).forEach(([name, value]) => model.set(name, value)); model.save_changes(); };
    const isName = ([first]) => typeof first === "string", listed = () => [...model.get("names"), ...model.get("corrections")];
    let history = listed(); // in the order in which they were made, for Undo
    const show = mount(el, model.get("data"), {
      step: model.get("step"), edits: history,
      onStep: (step) => send({ step }),
      onEdits: (list) => send({ corrections: (history = list).filter((one) => !isName(one)), names: list.filter(isName) }),
    });
    model.on("change:data change:step", () => {
      if (listed().map(String).sort().join() !== history.map(String).sort().join()) history = listed(); // set from Python
      show(model.get("data"), model.get("step"), history);
    });
  },
};
