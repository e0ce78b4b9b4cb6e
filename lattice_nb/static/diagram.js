const LEAST_SCALE = 1.25; // pixels a point: text is 9 points, so never under 11 pixels unless you zoom out

function curve(route) {
  return route.map(([x, y], i) => {
    if (!i) return `M${x} ${y}`;
    const [x0, y0] = route[i - 1], bend = 0.35 * (y - y0);
    return `C${x0} ${y0 + bend} ${x} ${y - bend} ${x} ${y}`;
  }).join("");
}

function boxOf({ at: [x, y], size: [w, h], lines, differs }, kind, key, act) {
  return make("g", {
    class: `${kind}${lines[0][1] === "attribute" ? " introduces" : ""}${differs ? " differs" : ""}`,
    tabindex: 0, role: "button", "data-key": key, transform: `translate(${x} ${y - h / 2})`,
    onclick: act, onkeydown: (event) => event.key === "Enter" && act(),
  }, make("rect", { x: -w / 2, width: w, height: h, rx: 4 }),
  ...lines.map(([text, style], i) => make("text", { class: style, y: 12.8 + 11.5 * i }, text)));
}

// Saves what an SVG element shows. A file has no style sheet, so each part carries its own.
async function savePicture(svg, name, kind) {
  const copy = svg.cloneNode(true), { width, height } = svg.getBoundingClientRect(), parts = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((part, i) => {
    const style = getComputedStyle(part);
    for (const key of ["fill", "stroke", "stroke-width", "stroke-dasharray", "font-family", "font-size", "font-weight", "text-anchor"]) {
      parts[i].setAttribute(key, style.getPropertyValue(key));
    }
  });
  copy.removeAttribute("style");
  Object.entries({ width, height }).forEach(([key, value]) => copy.setAttribute(key, value));
  const text = new XMLSerializer().serializeToString(copy);
  if (kind === "svg") return download(`${name}.svg`, new Blob([text], { type: "image/svg+xml" }));
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = make("canvas", { width: 2 * width, height: 2 * height }), pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, canvas.toDataURL());
}

// A concept that the diagram leaves out is drawn by itself, between its largest neighbours.
function neighbourhood({ data, context }, own) {
  const largest = (intents) => intents.map((intent) => [intent, context.extent(intent)])
    .filter(([, extent]) => extent.length).sort((a, b) => b[1].length - a[1].length).slice(0, 4);
  const rows = [largest(context.upper(own)), [[own, context.extent(own)]], largest(context.lower(own))];
  const short = (text) => (text.length > 28 ? `${text.slice(0, 27)}…` : text), nodes = [], edges = [];
  let top = 0;
  for (const row of rows.filter((row) => row.length)) {
    const boxes = row.map(([intent, extent]) => [intent, [
      ...intent.map((m, i) => [short(`${i ? "& " : ""}${data.attributes[m]}`), "attribute"]),
      ...extent.slice(0, 2).map((g) => [short(data.objects[g]), "object"]), [count(extent.length, "object"), "note"],
    ]]);
    const tallest = 8 + 11.5 * Math.max(...boxes.map(([, lines]) => lines.length));
    boxes.forEach(([intent, lines], i) => nodes.push({
      intent, lines, at: [360 + 180 * (i - (row.length - 1) / 2), top + tallest / 2], size: [170, 8 + 11.5 * lines.length],
    }));
    top += tallest + 40;
  }
  const middle = rows[0].length;
  nodes.forEach((_, i) => {
    const [upper, lower] = i < middle ? [i, middle] : [middle, i];
    if (i !== middle) edges.push([lower, upper, [nodes[upper].at, nodes[lower].at]]);
  });
  return { nodes, edges, size: [720, top - 40], caption: "The chosen concept, with its largest neighbours above and below." };
}

function diagramView(choose) {
  const svg = make("svg", { class: "lnb-diagram", role: "group", tabindex: 0, "aria-label": "Lattice diagram" });
  // `moved` is set once the user has zoomed or panned, and from then on their view is left alone.
  let picture, view = { x: 0, y: 0, scale: LEAST_SCALE }, moved = false, nodes = [], edges = [], from = null, dragged = false;
  const place = (change = {}) => {
    const { x, y, scale } = Object.assign(view, change), [w, h] = [svg.clientWidth / scale, svg.clientHeight / scale];
    svg.setAttribute("viewBox", `${x - w / 2} ${y - h / 2} ${w} ${h}`);
  };
  const fit = (least = 0) => {
    if (!picture || !svg.clientWidth) return;
    const [w, h] = picture.size, scale = Math.max(least, Math.min(1.7, svg.clientWidth / (w + 24), svg.clientHeight / (h + 24)));
    place({ x: w / 2, y: Math.min(h / 2, svg.clientHeight / scale / 2 - 12), scale });
  };
  const move = (change) => { moved = true; place(change); };
  const zoom = (by, x = view.x, y = view.y) => move({ x: x - (x - view.x) / by, y: y - (y - view.y) / by, scale: view.scale * by });
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the page
    event.preventDefault();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    zoom(event.deltaY > 0 ? 1 / 1.15 : 1.15, x, y);
  }, { passive: false });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (step) { event.preventDefault(); move({ x: view.x + 40 * step[0], y: view.y + 40 * step[1] }); }
    dragged = false;
  }, { capture: true });
  svg.addEventListener("pointerdown", (event) => { from = [event.clientX, event.clientY, view.x, view.y]; dragged = false; });
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons) from = null;
    if (!from) return;
    const [dx, dy] = [event.clientX - from[0], event.clientY - from[1]];
    dragged ||= Math.hypot(dx, dy) > 4;
    if (dragged) move({ x: from[2] - dx / view.scale, y: from[3] - dy / view.scale });
  });
  new ResizeObserver(() => (moved ? place() : fit(LEAST_SCALE))).observe(svg);
  return {
    element: svg, zoom, fit: () => { moved = true; fit(); },
    draw(next) {
      if (next === picture) return;
      picture = next;
      edges = picture.edges.map(([, upper, route]) =>
        make("path", { class: `lnb-edge${upper === 0 && picture.nodes.length > 15 ? " faint" : ""}`, d: curve(route) }));
      nodes = picture.nodes.map((node) => boxOf(node, "lnb-node", node.intent.join(), () => dragged || choose(node.intent)));
      refill(svg, ...edges, ...nodes);
      if (!moved) fit(LEAST_SCALE);
    },
    mark(chosen, isFound) {
      const related = picture.nodes.map(({ intent }) => chosen && [within(intent, chosen), within(chosen, intent)]);
      picture.nodes.forEach(({ intent, at: [x, y], size: [w, h] }, i) => {
        const isChosen = Boolean(chosen) && related[i].every(Boolean);
        nodes[i].classList.toggle("chosen", isChosen);
        nodes[i].classList.toggle("found", isFound(intent));
        const outside = (2 * Math.abs(x - view.x) + w) * view.scale > svg.clientWidth || (2 * Math.abs(y - view.y) + h) * view.scale > svg.clientHeight;
        if (isChosen && outside && svg.clientWidth) place({ x, y });
      });
      picture.edges.forEach(([lower, upper], i) =>
        edges[i].classList.toggle("lit", Boolean(chosen) && (related[lower][0] || related[upper][1])));
    },
  };
}
