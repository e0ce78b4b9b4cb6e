function conceptPanel({ data, context, step, asked }, chosen, choose) {
  const extent = context.extent(chosen);
  const node = data.steps[step].nodes.find(({ intent }) => intent.join() === chosen.join());
  const links = (title, intents, sign, differing) => [
    make("h4", {}, `${title} (${intents.length})`),
    ...intents.map((intent) => [intent, context.extent(intent).length]).sort((a, b) => b[1] - a[1]).map(([intent, size]) =>
      button(size ? `${sign} ${words(differing(intent), data.attributes)} (${size})` : "the empty concept", () => choose(intent))),
  ];
  return [
    make("h3", {}, `A concept of ${count(extent.length, "object")}`),
    node?.name ? make("p", {}, `Suggested name (the model's guess): ${node.name}`) : "",
    node?.confidence != null ? make("p", {}, `Expect about ${Math.round(100 * node.confidence)}% of it to be right.`) : "",
    make("h4", {}, "Attributes"), make("p", {}, words(extent.length ? chosen : asked, data.attributes)),
    make("h4", {}, "Objects"), make("p", { style: "max-height:14em;overflow:auto" }, words(extent, data.objects)),
    ...links("More general", context.upper(chosen), "−", (intent) => chosen.filter((m) => !intent.includes(m))),
    ...links("More specific", context.lower(chosen), "+", (intent) => intent.filter((m) => !chosen.includes(m))),
    node ? "" : button("Back to the whole diagram", () => choose(null)),
  ];
}

function cellPanel({ data, context, step, cell: [g, m], strength, chance, logProb, edits, editable }, edit) {
  const at = g * data.attributes.length + m, crossed = context.has(g, m);
  const yours = edits.cells.has(at) || strength?.[at] > 1 || chance?.[at] === 0;
  const parts = [make("h3", {}, `${data.objects[g]} × ${data.attributes[m]}`), textOf(data, g), make("p", {}, `${crossed ? "A cross" : "Not a cross"}${yours ? ", by your own answer" : ""}.`)];
  if (editable) parts.push(button(crossed ? "Remove this cross" : "Make this a cross", () => edit([g, m, !crossed]), { "data-key": "flip" }));
  if (strength && !yours) {
    parts.push(make("p", {}, `It stands at ${strength[at].toFixed(3)}, against a threshold of ${data.steps[step].threshold.toFixed(3)}.`));
    parts.push(make("p", {}, `Confidence that it is as shown: ${Math.min(99, Math.round(100 * (crossed ? chance[at] : 1 - chance[at])))}%.`));
  }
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

// What a query finds: the words to mark, and what can be opened, the best first. Commas or plus signs join several words.
function searched(query, { data, context }, choose, groups) {
  const find = (names, term) => range(names.length).filter((i) => term && plain(names[i]).includes(term))
    .sort((a, b) => names[a].length - names[b].length);
  const whole = plain(query), terms = query.split(/[,+&]/).map(plain).filter(Boolean), listed = data.taxonomy?.groups ?? [];
  const matches = [find(data.objects, whole), find(data.attributes, whole)], groupNames = listed.map((group) => groups.nameOf(group));
  const results = [
    ...matches[1].map((m) => ["Attributes", data.attributes[m], () => choose([m])]),
    ...matches[0].map((g) => ["Objects", data.objects[g], () => choose(context.intent([g]))]),
    ...find(groupNames, whole).map((i) => ["Groups", groupNames[i], () => groups.reveal(listed[i])]),
  ];
  const exact = results.find(([kind, name]) => kind !== "Groups" && plain(name) === whole);
  for (const [side, names] of terms.length > 1 && !exact ? [data.objects, data.attributes].entries() : []) {
    const each = terms.map((term) => find(names, term)[0]);
    if (each.includes(undefined)) continue;
    matches[side] = each;
    results.unshift(["Together", words(each, names), () => choose(side ? each : context.intent(each))]);
  }
  return { matches, results, best: exact ?? results.find(([kind, name]) => kind === "Together" || plain(name) === whole) ?? results[0] };
}

function searchPanel({ results }) {
  return [make("h3", {}, `${count(results.length, "result")}`), ...["Together", "Attributes", "Objects", "Groups"].flatMap((title) => {
    const found = results.filter(([kind]) => kind === title).slice(0, 40);
    return found.length ? [make("h4", {}, title), ...found.map(([, name, open]) => button(name, open))] : [];
  })];
}

function rulesList({ data, step }, choose) {
  const { rules, rulesNote } = data.steps[step];
  return [make("p", { class: "lnb-note" }, rulesNote), ...rules.map(([premise, conclusion, support, odd]) => make("div", {},
    button(`${premise.length ? words(premise, data.attributes) : "(anything)"} → ${words(conclusion, data.attributes)}`, () => choose([...premise, ...conclusion])),
    make("span", { class: "lnb-note" }, ` ${count(support, "object")}${odd ? `, except ${odd}` : ""}`)))];
}

const HELP = [
  "A box holds the objects that have its bold attributes and those of every box above it.",
  "Click a concept, or a cell of the heatmap. Drag or use the arrow keys to pan, and hold Ctrl to zoom with the wheel.",
  "In the heatmap, yellow is likely and dark blue unlikely. A dot is a cross, and a green frame is your answer.",
  "Search for several attributes at once with commas, and press Enter.",
];
