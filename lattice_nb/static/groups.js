// The taxonomy: a diagram, and an outline in which a group can be renamed and its members corrected.
function groupsView(state, edit) {
  const svg = make("svg", { role: "group", "aria-label": "Taxonomy diagram" }), outline = make("div", { class: "lnb-outline" });
  const caption = make("p", { class: "lnb-note" }), opened = new Set();
  let member = null, drawn = null; // `member` is [group's label, object]
  const nameOf = (group) => state.edits.names.get(group.key) ?? group.name;
  const exception = (group, [g, wrong]) =>
    `${state.data.objects[g]} (${wrong.map((m) => `${group.lacks.includes(m) ? "" : "not: "}${state.data.attributes[m]}`).join(", ")})`;

  function reveal(group) {
    opened.add(group.key);
    paint();
    const entry = outline.children[state.data.taxonomy.groups.indexOf(group)];
    entry.scrollIntoView({ block: "center" });
    entry.querySelector("button").focus();
  }

  function rename(group, input) {
    const name = input.value.trim().replace(/\s+/g, " ");
    const taken = state.data.taxonomy.groups.some((other) => other !== group && nameOf(other) === name);
    input.setCustomValidity(taken ? "Another group has this name." : "");
    if (input.reportValidity() && name && name !== nameOf(group)) setTimeout(() => edit([group.key, name]));
  }

  function details(group) {
    const { objects, attributes } = state.data, odd = new Map(group.exceptions);
    const chips = group.objects.slice(0, 300).map((g) => button(odd.has(g) ? exception(group, [g, odd.get(g)]) : objects[g], () => {
      member = [group.key, g];
      paint();
    }, { class: odd.has(g) ? "odd" : "", "data-key": `${group.key} ${g}`, "aria-pressed": member?.[0] === group.key && member[1] === g }));
    const first = [...group.attributes, ...group.lacks], order = [...first, ...range(attributes.length).filter((m) => !first.includes(m))];
    const row = member?.[0] === group.key && state.editable
      ? order.map((m) => make("div", {}, ...answerButtons(state, member[1], m, edit), ` ${objects[member[1]]}: ${attributes[m]}`)) : [];
    return make("div", { class: "lnb-members" },
      make("p", {}, `Typically: ${words(group.attributes, attributes)}.`, group.parents.length ? ` Within: ${group.parents.join("; ")}.` : ""),
      make("div", {}, ...chips, group.objects.length > 300 ? ` and ${group.objects.length - 300} more` : ""),
      member?.[0] === group.key ? textOf(state.data, member[1]) : "", make("div", { class: "lnb-row" }, ...row));
  }

  function entry(group) {
    const { objects } = state.data, open = opened.has(group.key), own = state.edits.names.has(group.key), odd = group.exceptions.map((one) => exception(group, one));
    const toggle = () => { opened[open ? "delete" : "add"](group.key); paint(); };
    const input = make("input", {
      value: nameOf(group), size: Math.min(60, nameOf(group).length + 2), "aria-label": `Name of ${group.label}`, "data-key": `name ${group.key}`,
      "data-lm-suppress-shortcuts": true, onchange: () => rename(group, input),
    });
    const about = [
      group.by === "model" && !own ? "the model's suggestion" : "", nameOf(group) === group.label ? "" : group.label,
      `${count(group.objects.length, "object")}: ${words(group.objects.slice(0, 4), objects)}${group.objects.length > 4 ? ", …" : ""}`,
      odd.length ? `${count(odd.length, "exception")}: ${odd.slice(0, 2).join(", ")}${odd.length > 2 ? ", …" : ""}` : "",
    ];
    return make("div", { class: "lnb-group", style: `margin-left:${26 * group.depth}px` },
      button(open ? "▾" : "▸", toggle, { "aria-label": `Members of ${group.label}`, "aria-expanded": open, "data-key": `open ${group.key}` }),
      input, make("span", { class: "lnb-note" }, about.filter(Boolean).join(" · ")), open ? details(group) : "");
  }

  function paint() {
    const { groups, picture } = state.data.taxonomy;
    if (picture !== drawn) {
      const [w, h] = (drawn = picture).size;
      svg.setAttribute("viewBox", `-6 -6 ${w + 12} ${h + 12}`);
      svg.style.cssText = `width:100%;min-width:${LEAST_SCALE * (w + 12)}px;max-width:${1.5 * (w + 12)}px`;
      refill(svg, ...picture.edges.map(([, , route]) => make("path", { class: "lnb-edge", d: curve(route) })), ...picture.nodes.map((node, i) => {
        const group = groups.find(({ box }) => box === i);
        return boxOf(node, `lnb-box${group && group.by !== "table" ? " named" : ""}`, `box ${i}`, () => group && reveal(group));
      }));
      caption.replaceChildren(`${picture.caption} `, ...["svg", "png"].map((kind) =>
        button(kind.toUpperCase(), () => savePicture(svg, "taxonomy", kind), { "aria-label": `Save the taxonomy as ${kind.toUpperCase()}` })));
    }
    refill(outline, ...groups.map(entry));
  }
  const help = make("p", { class: "lnb-note" }, "Click a name to change it: a group that you name is kept through every revision. Open a group for its members, with the exceptions in orange, and click a member for its cells.");
  return { element: make("div", {}, make("div", { class: "lnb-scrolls" }, svg), caption, outline, help), paint, reveal, nameOf };
}
