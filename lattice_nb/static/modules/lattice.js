// The lattice, the heat map and the implications. All read the state's one table, which follows the slider.
import { answerButtons, textOf } from "./controls.js";
import { diagramView, neighbourhood } from "./diagram.js";
import { button, download, make, note, refill } from "./dom.js";
import { heatmapView } from "./heatmap.js";
import { selected } from "./objects.js";
import { saveButtons } from "./pictures.js";
import { results } from "./search.js";
import { count, percent, words } from "./words.js";

/** @import {Store} from "./store.js" */
/** @import {Table} from "./diagram.js" */

const HELP = [
  "A concept is a set of attributes, with all the objects that have them.",
  "A box holds the objects that have its bold attributes and those of every box above it.",
  "Click a concept, or a cell of the heat map.",
  "Drag or use the arrow keys to pan, and hold Ctrl to zoom with the wheel.",
];

/**
 * The objects that the selection stands for, and the intent of the smallest concept that holds them.
 * @param {Store["state"]} state
 */
function chosenIn(state) {
  const { title, names } = selected(state);
  const rows = names.flatMap((name) => state.arrays.row.get(name) ?? []);
  return { title, rows, intent: rows.length ? state.table.intent(rows) : null };
}

/** @type {(store: Store) => (Node | string)[]} */
function conceptDetails(store) {
  const [{ data, step, table }, { title, rows, intent: chosen }] = [store.state, chosenIn(store.state)];
  if (!chosen) return [make("h3", {}, title), make("p", {}, "No object fits.")];
  const own = new Set(rows);
  const others = table.extent(chosen).filter((g) => !own.has(g));
  const node = data.steps[step].nodes.find(({ intent }) => String(intent) === String(chosen));
  /** @type {(title: string, intents: number[][], sign: string) => HTMLElement[]} */
  const links = (title, intents, sign) => {
    const sized = intents.map((intent) => ({ intent, size: table.extent(intent).length })).filter(({ size }) => size);
    const buttons = sized
      .sort((a, b) => b.size - a.size)
      .map(({ intent, size }) => {
        const differing = [...chosen, ...intent].filter((m) => chosen.includes(m) !== intent.includes(m));
        return button(`${sign} ${words(differing, data.attributes)} (${size})`, () =>
          store.select({ kind: "attributes", asked: intent }),
        );
      });
    return [make("h4", {}, `${title} (${sized.length})`), ...buttons];
  };
  const beyond = [
    make("h4", {}, `No concept has just these. The one in the diagram has ${others.length.toLocaleString("en")} more`),
    make("p", { class: "lnb-long", tabindex: 0 }, words(others, data.objects)),
  ];
  return [
    make("h3", {}, `${title}: ${count(rows.length, "object")}`),
    node?.name ? make("p", {}, `Suggested name (the model's guess): ${node.name}`) : "",
    typeof node?.confidence === "number"
      ? make("p", {}, `Expect about ${percent(node.confidence)} of it to be right.`)
      : "",
    make("h4", {}, "Attributes"),
    make("p", {}, words(chosen, data.attributes)),
    make("h4", {}, "Objects"),
    make("p", { class: "lnb-long", tabindex: 0 }, words(rows, data.objects)),
    ...(others.length ? beyond : []),
    ...links("More general", table.upper(chosen), "−"),
    ...links("More specific", table.lower(chosen), "+"),
  ];
}

/**
 * Each sentence that a cell was read from, with its probabilities.
 * @type {(state: Store["state"], g: number, m: number) => HTMLElement[]}
 */
function sentences({ data, arrays }, g, m) {
  if (!data.sentences) return [];
  const { templates, an, directions, models } = data.sentences;
  const readings = directions.flatMap((direction) =>
    models.map((model) => [direction, models.length > 1 ? ` in ${model}` : ""]),
  );
  return templates.flatMap((forms, b) => {
    const filled = forms[2 * an[0][g] + an[1][m]].replace(/.([\ue000\ue001])/g, (_, hole) =>
      hole === "\ue000" ? data.objects[g] : data.attributes[m],
    );
    const first = ((g * data.attributes.length + m) * templates.length + b) * readings.length;
    const said = readings.map(
      ([direction, model], i) =>
        `p(${direction}) = ${Math.exp(arrays.logProb[first + i] / 100).toPrecision(2)}${model}`,
    );
    return [make("h4", {}, filled), ...(arrays.logProb.length ? said.map((text) => make("p", {}, text)) : [])];
  });
}

/** @type {(store: Store, table: Table, g: number, m: number) => (Node | string)[]} */
function cellDetails(store, table, g, m) {
  const { data, arrays, step } = store.state;
  const [crossed, yours] = [table.has(g, m), table.isAnswered(g, m)];
  const parts = [make("h3", {}, `${data.objects[g]} × ${data.attributes[m]}`), textOf(store, data.objects[g])];
  parts.push(make("p", {}, `${crossed ? "True" : "False"}${yours ? ", by your own answer" : ""}.`));
  if (data.strength && !yours) {
    const [strength, threshold] = [arrays.strength[g * data.attributes.length + m], data.steps[step].threshold];
    parts.push(make("p", {}, `It stands at ${strength.toFixed(3)}, against a threshold of ${threshold?.toFixed(3)}.`));
    parts.push(
      make(
        "p",
        {},
        `Confidence that it is as shown: ${percent(crossed ? table.chance(g, m) : 1 - table.chance(g, m))}.`,
      ),
    );
  }
  return [...parts, ...(store.state.editable ? answerButtons(store, g, m, true) : []), ...sentences(store.state, g, m)];
}

/**
 * The rows and the columns that the selection or the search points to.
 * @param {Store["state"]} state
 */
function marked(state) {
  const chosen = [state.selection, ...results(state).map(({ selection }) => selection)];
  const rows = chosen.flatMap((one) => (one?.kind === "object" ? (state.arrays.row.get(one.name) ?? []) : []));
  return { rows, columns: chosen.flatMap((one) => (one && one.kind !== "group" ? (one.asked ?? []) : [])) };
}

/** @param {Store} store */
export function latticeView(store) {
  const { state } = store;
  const diagram = diagramView((asked) => store.select({ kind: "attributes", asked }));
  const heatmap = heatmapView(store, (g, m) =>
    store.select({ kind: "object", name: state.data.objects[g], asked: [m] }),
  );
  const [details, caption, status] = ["details", "caption", "status"].map((name) =>
    make("div", { class: `lnb-${name}` }),
  );
  details.tabIndex = 0;
  const slider = make("input", { type: "range", min: 0, oninput: () => store.update({ step: Number(slider.value) }) });
  /** @type {(text: string, label: string, act: () => void) => HTMLElement} */
  const tool = (text, label, act) => button(text, act, { "aria-label": label, onclick: act });
  const tools = [
    make(
      "span",
      {},
      tool("+", "Zoom in", () => diagram.zoom(1.25)),
      tool("−", "Zoom out", () => diagram.zoom(0.8)),
      tool("Fit", "Fit", diagram.fit),
      ...saveButtons(diagram.element, "lattice"),
    ),
    make(
      "span",
      { hidden: "" },
      button("Save the heat map as PNG", () => download("heatmap.png", heatmap.whole().toDataURL())),
    ),
  ];
  /** @param {number} chosen */
  function switchTo(chosen) {
    [diagram, heatmap].forEach(({ element }, i) => {
      element.toggleAttribute("hidden", i !== chosen);
      tools[i].toggleAttribute("hidden", i !== chosen);
      tabs[i].setAttribute("aria-pressed", String(i === chosen));
    });
  }
  const tabs = ["Lattice", "Heat map"].map((name, i) => button(name, () => switchTo(i), { "aria-pressed": !i }));
  function paint() {
    const { data, selection, step, table } = state;
    const [now, { rows, columns }, { intent: chosen }] = [data.steps[step], marked(state), chosenIn(state)];
    const stale = table.answers.size > 0 && !state.live; // Python drew the boxes before those answers
    const isDrawn = !stale && now.nodes.some(({ intent }) => String(intent) === String(chosen));
    const picture = !chosen || isDrawn ? now : neighbourhood(data, table, chosen);
    const g = selection?.kind === "object" ? state.arrays.row.get(selection.name) : undefined;
    const cell =
      g !== undefined && selection?.kind === "object" && selection.asked?.length === 1 ? [g, selection.asked[0]] : null;
    diagram.draw(
      picture,
      chosen,
      (intent) =>
        Boolean(state.query) && (columns.some((m) => intent.includes(m)) || table.extent(intent, rows).length > 0),
    );
    heatmap.show({ table, rows, columns, cell });
    refill(
      details,
      ...(cell
        ? cellDetails(store, table, cell[0], cell[1])
        : selection
          ? conceptDetails(store)
          : HELP.map((text) => make("p", {}, text))),
    );
    const whose = step === data.start ? "the run's own" : "not the run's own, which the tree and the verdict keep";
    const threshold = now.threshold === null ? "" : `${now.threshold.toFixed(3)} (${whose}) · `;
    status.textContent = `${threshold}${count(now.crosses, "true cell")} · ${count(now.concepts, "concept")}`;
    caption.textContent =
      picture.caption + (stale && picture === now ? " The boxes are from before your answers." : "");
    Object.assign(slider, { max: data.steps.length - 1, value: step });
  }
  const bar = make(
    "div",
    { class: "lnb-bar" },
    ...tabs,
    ...tools,
    state.data.steps.length > 1 ? make("label", {}, "Threshold", slider) : "",
    status,
  );
  const body = make(
    "div",
    { class: "lnb-body" },
    make("div", { class: "lnb-view" }, diagram.element, heatmap.element),
    details,
  );
  return { element: make("div", { class: "lnb-frame" }, bar, body, caption), paint };
}

/**
 * Each implication opens in place, to show its objects.
 * @param {Store} store
 */
export function rulesView({ state }) {
  const element = make("div", { class: "lnb-rules" });
  function paint() {
    const { data, step, table } = state;
    const rules = data.steps[step].rules.map(([premise, conclusion]) => {
      const given = table.extent(premise);
      const fitting = new Set(table.extent(conclusion, given));
      const odd = given.filter((g) => !fitting.has(g));
      const except = `, except ${words(odd.slice(0, 4), data.objects)}${odd.length > 4 ? ` and ${odd.length - 4} more` : ""}`;
      const rule = `${premise.length ? words(premise, data.attributes) : "every object"} → ${words(conclusion, data.attributes)}`;
      return make(
        "details",
        { "data-key": rule },
        make(
          "summary",
          {},
          rule,
          make("span", { class: "lnb-note" }, ` ${count(fitting.size, "object")}${odd.length ? except : ""}`),
        ),
        make("p", { class: "lnb-long", tabindex: 0 }, words([...fitting], data.objects)),
      );
    });
    refill(element, note(data.steps[step].rulesNote), ...rules);
  }
  return { element, paint };
}
