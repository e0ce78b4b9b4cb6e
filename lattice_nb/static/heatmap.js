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
    if (!state.data) return;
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
      if (state.edits.cells.has(g * columns.length + m)) {
        pen.strokeStyle = "#009e73"; pen.lineWidth = 3; pen.strokeRect(x + 1, y + 1, CELL - 3, CELL - 3);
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
  return { element, canvas, paint, reveal: (g) => { element.scrollTop = CELL * (state.data.order[0].indexOf(g) - 3); } };
}
