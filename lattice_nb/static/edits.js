// An edit is [row, column, value] for a cell, or [group's label, new name]. The list of them is the whole history.
function applied(list, data) {
  const cells = new Map(), names = new Map();
  for (const [a, b, value] of list) {
    if (typeof a === "string") names.set(a, b);
    else cells.set(a * data.attributes.length + b, Boolean(value));
  }
  return { list, cells, names };
}

// A report keeps its edits in the browser, under the identity of its table.
function stored(id) {
  const key = `lattice_nb.edits.1.${id}`;
  return {
    load() { try { return JSON.parse(localStorage.getItem(key)) ?? []; } catch { return []; } },
    save(list) { try { localStorage.setItem(key, JSON.stringify(list)); return true; } catch { return false; } },
  };
}

// As files/writing.py does it: a spreadsheet must not take a name for a formula.
function csvFile(rows) {
  const cell = (text) => `"${(/^'*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  return new Blob(["\ufeff", ...rows.map((row) => `${row.map(cell).join()}\r\n`)], { type: "text/csv" });
}

function editsBar({ data, edits: { list, cells, names }, live, unsaved }, undo) {
  if (!list.length) return [];
  const said = [make("strong", {}, `${count(cells.size, "answer")} and ${count(names.size, "name")}. `), button("Undo", undo)];
  if (live) return [...said, " The revised run is this widget's ", make("code", {}, ".run"), "."];
  const width = data.attributes.length, files = [
    ["corrections", cells.size, () => [["object", "attribute", "value"],
      ...[...cells].map(([at, value]) => [data.objects[Math.floor(at / width)], data.attributes[at % width], value ? "yes" : "no"])]],
    ["names", names.size, () => [["group", "name"], ...names]],
  ].filter(([, size]) => size);
  const here = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "").replace(/^\/(?=\w:)/, "");
  const folder = location.protocol === "file:" ? here : "RUN", quoted = (path) => (/^[\w/.:-]+$/.test(path) ? path : `"${path}"`);
  const start = data.chance ? `revise ${quoted(folder)}` : `lattice ${quoted(`${folder}/context.csv`)}`;
  const command = `lattice-nb ${start} ${files.map(([name]) => `--${name} ${name}.csv`).join(" ")} --out ${quoted(`${folder}-revised`)}`;
  return [
    ...said, ...files.map(([name, , rows]) => button(`Download ${name}.csv`, () => download(`${name}.csv`, csvFile(rows())))),
    unsaved ? " This browser cannot keep your edits, so download them before you leave." : "",
    make("div", {}, "Then, in the folder that you saved to: ", make("code", {}, command)),
    make("div", { class: "lnb-note" }, cells.size
      ? "Your answers show in the heatmap and in the details of a cell or concept. The verdict, the groups, the diagrams, the implications and the figures below do not reflect them until you run that command."
      : "Your names show in the outline. The diagram does not reflect them until you run that command."),
  ];
}
