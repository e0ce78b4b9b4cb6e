// The lattice explorer, for report.html and for the Jupyter widget. views/explorer.py describes its data.
// Users' words only ever go into text nodes and onto the canvas, never into markup.

const SVG_TAGS = new Set(["svg", "g", "path", "rect", "text"]);

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const decode = (text, Kind) => (text ? new Kind(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer) : null);
const range = (n) => Array.from({ length: n }, (_, i) => i);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const within = (small, large) => small.every((x) => large.includes(x));

// The formal context at one step of the slider. Sets are sorted arrays of positions.
function contextAt(data, levels, step) {
  const objects = range(data.objects.length), attributes = range(data.attributes.length);
  const has = (g, m) => levels[g * attributes.length + m] > step;
  const extent = (intent, among = objects) => among.filter((g) => intent.every((m) => has(g, m)));
  const intent = (extent) => attributes.filter((m) => extent.every((g) => has(g, m)));
  const distinct = (sets) => [...new Map(sets.map((set) => [set.join(), set])).values()];
  return {
    has, extent, intent,
    lower(own) {
      const members = extent(own);
      const sets = distinct(attributes.filter((m) => !own.includes(m)).map((m) => intent(extent([m], members))));
      return sets.filter((a) => !sets.some((b) => b !== a && within(b, a)));
    },
    upper(own) {
      const sets = distinct(objects.map((g) => own.filter((m) => has(g, m)))).filter((set) => set.length < own.length);
      return sets.filter((a) => !sets.some((b) => b !== a && within(a, b)));
    },
  };
}

function diagramView(choose) {
  const svg = make("svg", { class: "lnb-diagram", role: "group", "aria-label": "Lattice diagram" });
  let box, step, nodes = [], edges = [], dragged = false;
  const place = (next) => svg.setAttribute("viewBox", (box = next).join(" "));
  const fit = () => {
    const [w, h] = [Math.max(step.size[0], 520) + 24, Math.max(step.size[1], 320) + 24];
    place([(step.size[0] - w) / 2, (step.size[1] - h) / 2, w, h]);
  };
  const zoom = (by, x = box[0] + box[2] / 2, y = box[1] + box[3] / 2) =>
    place([x - (x - box[0]) * by, y - (y - box[1]) * by, box[2] * by, box[3] * by]);
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15, x, y);
  }, { passive: false });
  let from = null;
  svg.addEventListener("pointerdown", (event) => { from = [event.clientX, event.clientY, box]; dragged = false; });
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons) from = null;
    if (!from) return;
    const [dx, dy, scale] = [event.clientX - from[0], event.clientY - from[1], svg.getScreenCTM().a];
    dragged ||= Math.hypot(dx, dy) > 4;
    if (dragged) place([from[2][0] - dx / scale, from[2][1] - dy / scale, box[2], box[3]]);
  });
  const curve = (route) => route.map(([x, y], i) => {
    if (!i) return `M${x} ${y}`;
    const [x0, y0] = route[i - 1], bend = 0.35 * (y - y0);
    return `C${x0} ${y0 + bend} ${x} ${y - bend} ${x} ${y}`;
  }).join("");
  return {
    element: svg, fit, zoom,
    draw(next) {
      step = next;
      edges = step.edges.map(([, upper, route]) =>
        make("path", { class: `lnb-edge${upper === 0 && step.nodes.length > 15 ? " faint" : ""}`, d: curve(route) }));
      nodes = step.nodes.map(({ at: [x, y], size: [w, h], lines, intent, differs }) =>
        make("g", {
          class: `lnb-node${lines[0][1] === "attribute" ? " introduces" : ""}${differs ? " differs" : ""}`,
          tabindex: 0, role: "button", transform: `translate(${x} ${y - h / 2})`,
          onclick: () => dragged || choose(intent), onkeydown: (event) => event.key === "Enter" && choose(intent),
        }, make("rect", { x: -w / 2, width: w, height: h, rx: 4 }),
        ...lines.map(([text, style], i) => make("text", { class: style, y: 12.8 + 11.5 * i }, text))));
      svg.replaceChildren(...edges, ...nodes);
      fit();
    },
    mark(chosen, isFound) {
      const related = step.nodes.map(({ intent }) => chosen && [within(intent, chosen), within(chosen, intent)]);
      nodes.forEach((node, i) => {
        node.classList.toggle("chosen", Boolean(chosen) && related[i].every(Boolean));
        node.classList.toggle("found", isFound(step.nodes[i].intent));
      });
      step.edges.forEach(([lower, upper], i) =>
        edges[i].classList.toggle("lit", Boolean(chosen) && (related[lower][0] || related[upper][1])));
    },
  };
}

// Only the visible cells are painted, so a table of any length scrolls smoothly.
function heatmapView(state, choose) {
  const CELL = 17, LEFT = 170, TOP = 150, RAMP = [[0, 34, 78], [124, 123, 120], [254, 232, 56]];
  const canvas = make("canvas"), sheet = make("div", {}, canvas);
  const element = make("div", { class: "lnb-heat", hidden: "", onscroll: paint }, sheet);
  const colour = (t) => {
    const [a, b, part] = t < 0.5 ? [RAMP[0], RAMP[1], 2 * t] : [RAMP[1], RAMP[2], 2 * t - 1];
    return `rgb(${a.map((value, i) => Math.round(value + (b[i] - value) * part))})`;
  };
  function paint() {
    const { data, context, shade, cell, matches } = state, [rows, columns] = data.order;
    sheet.style.cssText = `width:${LEFT + CELL * columns.length}px;height:${TOP + CELL * rows.length}px`;
    const [width, height] = [Math.min(element.clientWidth, sheet.offsetWidth), Math.min(element.clientHeight, sheet.offsetHeight)];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    canvas.style.cssText = `width:${width}px;height:${height}px`;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const visible = (order, scroll, margin, size) =>
      order.map((index, k) => [index, margin + CELL * k - scroll]).filter(([, at]) => at > margin - CELL && at < size);
    const ys = visible(rows, element.scrollTop, TOP, height), xs = visible(columns, element.scrollLeft, LEFT, width);
    for (const [g, y] of ys) for (const [m, x] of xs) {
      const crossed = context.has(g, m);
      pen.fillStyle = colour(shade ? shade[g * columns.length + m] / 255 : Number(crossed));
      pen.fillRect(x, y, CELL - 1, CELL - 1);
      if (crossed) for (const [fill, r] of [["#fff", 3.5], ["#000", 2.5]]) {
        pen.fillStyle = fill; pen.beginPath(); pen.arc(x + 8, y + 8, r, 0, 7); pen.fill();
      }
      if (cell && cell[0] === g && cell[1] === m) {
        pen.strokeStyle = "#d55e00"; pen.lineWidth = 3; pen.strokeRect(x + 1, y + 1, CELL - 3, CELL - 3);
      }
    }
    pen.clearRect(0, 0, LEFT, height);
    pen.clearRect(0, 0, width, TOP);
    const label = (text, found, x, y, angle, room) => {
      pen.save(); pen.translate(x, y); pen.rotate(angle);
      Object.assign(pen, { font: `${found ? "bold " : ""}12px sans-serif`, fillStyle: found ? "#d55e00" : "#14191f", textAlign: angle ? "left" : "right" });
      pen.fillText(text, 0, 0, room); pen.restore();
    };
    for (const [g, y] of ys) label(data.objects[g], matches[0].includes(g), LEFT - 5, y + 12, 0, LEFT - 10);
    for (const [m, x] of xs) label(data.attributes[m], matches[1].includes(m), x + 12, TOP - 5, -Math.PI / 2, TOP - 10);
  }
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const g = state.data.order[0][Math.floor((offsetY - TOP + element.scrollTop) / CELL)];
    const m = state.data.order[1][Math.floor((offsetX - LEFT + element.scrollLeft) / CELL)];
    if (offsetX >= LEFT && offsetY >= TOP && g !== undefined && m !== undefined) choose([g, m]);
  });
  new ResizeObserver(paint).observe(element);
  return { element, paint, reveal: (g) => { element.scrollTop = CELL * (state.data.order[0].indexOf(g) - 3); } };
}

function conceptPanel({ data, context, step, chosen }, choose) {
  const extent = context.extent(chosen);
  const node = data.steps[step].nodes.find(({ intent }) => intent.join() === chosen.join());
  const words = (members, names) => members.map((i) => names[i]).join(", ") || "none";
  const links = (title, intents, sign, differing) => [
    make("h4", {}, `${title} (${intents.length})`),
    ...intents.map((intent) => [intent, context.extent(intent).length]).sort((a, b) => b[1] - a[1]).map(([intent, size]) =>
      make("button", { onclick: () => choose(intent) }, size ? `${sign} ${words(differing(intent), data.attributes)} (${size})` : "the empty concept")),
  ];
  return [
    make("h3", {}, `A concept of ${count(extent.length, "object")}`),
    node ? "" : make("p", {}, "It is not among those drawn."),
    node?.name ? make("p", {}, `Suggested name (the model's guess): ${node.name}`) : "",
    node?.confidence != null ? make("p", {}, `Confidence: ${Math.round(100 * node.confidence)}%`) : "",
    make("h4", {}, "Attributes"), make("p", {}, words(chosen, data.attributes)),
    make("h4", {}, "Objects"), make("p", { style: "max-height:14em;overflow:auto" }, words(extent, data.objects)),
    ...links("More general", context.upper(chosen), "−", (intent) => chosen.filter((m) => !intent.includes(m))),
    ...links("More specific", context.lower(chosen), "+", (intent) => intent.filter((m) => !chosen.includes(m))),
  ];
}

function cellPanel({ data, context, step, cell: [g, m], scores, confidence, logProb }, correct) {
  const at = g * data.attributes.length + m, crossed = context.has(g, m);
  const parts = [make("h3", {}, `${data.objects[g]} × ${data.attributes[m]}`), make("p", {}, crossed ? "A cross." : "Not a cross.")];
  if (correct) parts.push(make("button", { onclick: () => correct(g, m, !crossed) }, crossed ? "Remove this cross" : "Make this a cross"));
  if (!scores) return parts;
  parts.push(make("p", {}, `Score ${scores[at].toPrecision(3)}${step === data.start ? `, confidence ${confidence[at]}%` : ""}`));
  if (!data.sentences) return parts;
  const { templates, an, directions, models } = data.sentences;
  let next = at * templates.length * directions.length * models.length;
  for (const forms of templates) {
    const sentence = forms[2 * an[0][g] + an[1][m]].replace(/.([\ue000\ue001])/g, (_, hole) => (hole === "\ue000" ? data.objects[g] : data.attributes[m]));
    parts.push(make("h4", {}, sentence));
    if (logProb) for (const direction of directions) for (const model of models) {
      parts.push(make("p", {}, `p(${direction}) = ${Math.exp(logProb[next++] / 100).toPrecision(2)}${models.length > 1 ? ` in ${model}` : ""}`));
    }
  }
  return parts;
}

function searchPanel({ data, context, matches }, choose) {
  const list = (title, found, names, intentOf) => (found.length ? [
    make("h4", {}, title), ...found.slice(0, 40).map((i) => make("button", { onclick: () => choose(intentOf(i)) }, names[i])),
  ] : []);
  return [
    make("h3", {}, `${count(matches[0].length + matches[1].length, "word")} found`),
    ...list("Objects", matches[0], data.objects, (g) => context.intent([g])),
    ...list("Attributes", matches[1], data.attributes, (m) => context.intent(context.extent([m]))),
  ];
}

const HELP = [
  "Attributes are in bold and hold for everything below their box. Objects belong to everything above theirs.",
  "Click a concept, or a cell of the heatmap. Drag to pan and scroll to zoom.",
];

// Builds the explorer in `root`. Returns a function that shows new data.
export function mount(root, first, { step = first.start, onStep, onCorrect } = {}) {
  const state = { step, chosen: null, cell: null, matches: [[], []] };
  const chooseConcept = (chosen) => { Object.assign(state, { chosen, cell: null }); refresh(); };
  const diagram = diagramView(chooseConcept);
  const heatmap = heatmapView(state, (cell) => { Object.assign(state, { chosen: null, cell }); refresh(); });
  const [panel, caption, status] = ["panel", "caption", "status"].map((name) => make("div", { class: `lnb-${name}` }));
  const search = make("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput() {
    const query = search.value.trim().toLowerCase();
    state.matches = [state.data.objects, state.data.attributes].map((names) =>
      range(names.length).filter((i) => query && names[i].toLowerCase().includes(query)));
    if (state.matches[0].length) heatmap.reveal(state.matches[0][0]);
    chooseConcept(null);
  } });
  const slider = make("input", { type: "range", min: 0, oninput() {
    state.step = Number(slider.value);
    onStep?.(state.step);
    redraw();
  } });
  const tabs = [["Lattice", diagram], ["Heatmap", heatmap]].map(([name, view], i) => make("button", { "aria-pressed": !i, onclick() {
    [diagram, heatmap].forEach((other, k) => {
      other.element.toggleAttribute("hidden", other !== view);
      tabs[k].setAttribute("aria-pressed", other === view);
    });
  } }, name));
  const zooms = [["+", "Zoom in", () => diagram.zoom(0.8)], ["−", "Zoom out", () => diagram.zoom(1.25)], ["Fit", "Fit", diagram.fit]]
    .map(([text, label, onclick]) => make("button", { "aria-label": label, onclick }, text));

  function refresh() {
    const { context, chosen, cell, matches } = state;
    diagram.mark(chosen, (intent) => matches[1].some((m) => intent.includes(m)) || context.extent(intent, matches[0]).length > 0);
    heatmap.paint();
    panel.replaceChildren(...(cell ? cellPanel(state, onCorrect) : chosen ? conceptPanel(state, chooseConcept)
      : search.value.trim() ? searchPanel(state, chooseConcept) : [make("h3", {}, "How to read this"), ...HELP.map((text) => make("p", {}, text))]));
  }
  function redraw() {
    const now = state.data.steps[state.step], context = (state.context = contextAt(state.data, state.levels, state.step));
    state.chosen &&= context.intent(context.extent(state.chosen));
    const cut = now.threshold === null ? "" : `${now.threshold.toPrecision(2)}${state.step === state.data.start ? " (the run's own)" : ""} · `;
    status.textContent = `${cut}${now.crosses.toLocaleString("en")} crosses · ${count(now.concepts, "concept")}`;
    caption.textContent = now.caption;
    diagram.draw(now);
    refresh();
  }
  function show(data) {
    Object.assign(state, {
      data, levels: decode(data.levels, Uint8Array), shade: decode(data.shade, Uint8Array), scores: decode(data.scores, Float32Array),
      confidence: decode(data.confidence, Uint8Array), logProb: decode(data.sentences?.logProb, Int16Array),
    });
    Object.assign(slider, { max: data.steps.length - 1, value: state.step });
    redraw();
  }
  const threshold = first.steps.length > 1 ? make("label", {}, "Threshold", slider) : "";
  root.append(make("div", { class: "lnb" },
    make("div", { class: "lnb-bar" }, ...tabs, search, ...zooms, threshold, status),
    make("div", { class: "lnb-body" }, make("div", { class: "lnb-view" }, diagram.element, heatmap.element), panel),
    caption));
  show(first);
  return show;
}

export default {
  render({ model, el }) {
    const send = (name, value) => { model.set(name, value); model.save_changes(); };
    const show = mount(el, model.get("data"), {
      step: model.get("step"),
      onStep: (step) => send("step", step),
      onCorrect: (...correction) => send("corrections", [...model.get("corrections"), correction]),
    });
    model.on("change:data", () => show(model.get("data")));
  },
};
