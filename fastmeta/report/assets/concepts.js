// A noun's cluster at each level of the concept graph.

const [NOUNS_A_LEVEL, STAYERS_A_LEVEL] = [12, 4];
const nounNumbers = new Map(data.graph?.nouns.map((noun, at) => [noun, at]));
const isInGraph = (noun) => nounNumbers.has(noun);

// From the finest level up: the noun's fellows there, split by whether they were with it on the level below.
function ancestry(node) {
  let below = new Set();
  return data.graph.levels.map((clusters, at) => {
    const members = [...clusters.keys()].filter((other) => clusters[other] === clusters[node]);
    const fellows = members.filter((other) => other !== node);
    const [stayed, joined] = [fellows.filter((each) => below.has(each)), fellows.filter((each) => !below.has(each))];
    below = new Set(fellows);
    return { level: at + 1, size: members.length, stayed, joined };
  });
}

function nounMappings(noun) {
  const name = noun.toUpperCase();
  const roles = {
    source: data.mappings.filter((each) => each.source === name),
    target: data.mappings.filter((each) => each.target === name || each.expressions.some(([, , own]) => own === noun)),
  };
  return Object.entries(roles).map(([side, mappings]) => {
    const open = (mapping) => () => openView("mappings").show(mapping, side);
    const chip = (mapping) => button([mappingName(mapping), tally(mapping.count)], open(mapping), { class: "chip" });
    return [
      html("h3", {}, `As a ${side} in this corpus`),
      mappings.length ? pagedChips(mappings, 20, chip) : hint("Not found."),
    ];
  });
}

function conceptsView() {
  if (!data.graph) return { node: empty(NO_MODEL) };
  const { nouns, standIns, levels } = data.graph;
  const [ladder, suggestions, detail] = [html("div", { tabindex: -1 }), chipRow(), detailCard()];
  const find = searcher(nouns, (noun) => noun);
  const box = searchBox("Look up a noun", suggest);

  function nounChip(noun, kind = "") {
    return button(noun, () => (show(noun), ladder.focus({ preventScroll: true })), { class: `chip ${kind}` });
  }

  function suggest(query) {
    const wanted = query.trim().toLowerCase();
    const found = wanted ? find(wanted) : [];
    const others = found.filter((noun) => noun !== wanted).slice(0, 8);
    const isUnknown = wanted && !found.length;
    fill(suggestions, isUnknown ? hint("The model has no such noun.") : others.map((noun) => nounChip(noun)));
    if (isInGraph(wanted)) draw(wanted);
  }

  function rung({ level, size, stayed, joined }) {
    const chips = (numbers, kind) => numbers.map((at) => ({ noun: nouns[at], kind }));
    const chip = ({ noun, kind }) => nounChip(noun, kind);
    const all = [...chips(stayed, "plain"), ...chips(joined, "joined")];
    const stayers = Math.min(stayed.length, Math.max(STAYERS_A_LEVEL, NOUNS_A_LEVEL - joined.length));
    const some = [...all.slice(0, stayers), ...all.slice(stayed.length, stayed.length + NOUNS_A_LEVEL - stayers)];
    const cell = html("div");
    const expand = () => fill(cell, pagedChips(all, 100, chip)).querySelector("button").focus();
    const more = all.length > some.length && link(`${number(all.length - some.length)} more`, expand);
    fill(cell, all.length ? chipRow(some.map(chip), more) : hint("Alone in its cluster."));
    const share = Math.log(size + 1) / Math.log(levels[0].length + 1);
    return html(
      "li",
      { style: { "--share": share } },
      html("div", { class: "level" }, html("b", {}, `Level ${level}`), counted(size, "noun")),
      html("span", { class: "disc" }),
      cell,
    );
  }

  function draw(noun) {
    const [own, standIn] = [nounNumbers.get(noun), standIns[nounNumbers.get(noun)]];
    const drawRungs = (page) => html("ol", { class: "ladder" }, page.map(rung));
    fill(ladder, paged(ancestry(standIn), 10, drawRungs));
    fill(
      detail,
      html("h2", {}, noun),
      hint(
        `The model clusters ${counted(levels[0].length, "noun")} by the words they went with in its training text, `,
        `in ${counted(levels.length, "level")} from fine to coarse. Clusters overlap, so a noun can leave again.`,
      ),
      standIn !== own && hint(`“${noun}” is too rare for the graph. It takes the place of “${nouns[standIn]}”.`),
      nounMappings(noun),
    );
  }

  function show(noun) {
    box.value = noun;
    fill(suggestions);
    draw(noun);
  }

  show(byVocabulary(data.mappings).map((mapping) => mapping.target.toLowerCase()).find(isInGraph) ?? nouns[0]);
  const key = html("span", { class: "hint" }, html("span", { class: "chip joined" }, "tinted"), " joins at that level");
  return { node: columns(card(toolbar(box, key), suggestions, ladder), detail), show };
}
