// Rates per million words, by file or metadata field. A subject is a name for some mappings or idioms.

const subjectOf = (name, parts) => ({ name, parts, count: sum(parts, (part) => part.count) });

function subjectKinds() {
  const [mappings, idioms] = [data.mappings ?? [], data.idioms.filter((entry) => entry.count)];
  return [
    { title: "Sources", parts: mappings, all: "All metaphors", nameOf: (mapping) => mapping.source },
    { title: "Targets", parts: mappings, all: "All metaphors", nameOf: (mapping) => mapping.target },
    { title: "Mappings", parts: mappings, all: "All metaphors", nameOf: mappingName },
    { title: "Idioms", parts: idioms, all: "All idioms", nameOf: (entry) => entry.idiom },
  ].filter((kind) => kind.parts.length);
}

function subjectsOf({ parts, all, nameOf }) {
  const named = [...groupBy(parts, nameOf)].map(([name, own]) => subjectOf(name, own));
  return [subjectOf(all, parts), ...named.sort((a, b) => b.count - a.count)];
}

function groupRates(subject, grouping) {
  const { names, words } = data.groupings[grouping];
  const counts = names.map(() => 0);
  for (const part of subject.parts) for (const [group, count] of part.spreads[grouping]) counts[group] += count;
  return counts.map((count, at) => ({ name: names[at], words: words[at], count, rate: perMillion(count, words[at]) }));
}

// One path for all the columns, as there can be hundreds.
function sparkline(groups) {
  const most = largest(groups.map((group) => group.rate));
  const d = groups.map(({ rate }, at) => `M${at},1v${-rate / most}h0.8V1Z`).join("");
  const frame = { viewBox: `0 0 ${groups.length} 1`, preserveAspectRatio: "none" };
  return svg("svg", { class: "sparkline", "aria-hidden": true, ...frame }, svg("path", { d }));
}

function rateChart(subject, grouping) {
  const [groups, { field }] = [groupRates(subject, grouping), data.groupings[grouping]];
  const most = largest(groups.map((group) => group.rate));
  const bar = (group) => html("span", { class: "bar" }, meter(group.rate / most), html("span", {}, number(group.rate)));
  const fields = [
    { title: field, value: (group) => group.name },
    { title: "Per million words", numeric: true, value: (group) => group.rate, cell: bar },
    { title: "Count", numeric: true, value: (group) => group.count },
    { title: "Words", numeric: true, value: (group) => group.words },
  ];
  return [
    html("h2", {}, subject.name),
    hint(frequency(subject.count, "finding")),
    table(fields).show(groups),
    groups.length > 1
      ? hint("A rate that rests on a small count says little.")
      : hint(`There is only one ${field}. To compare, give several files, or a metadata field with --by.`),
  ];
}

function chartsView() {
  const kinds = subjectKinds();
  if (!kinds.length) return { node: empty("There are no findings to chart.") };
  const detail = detailCard();
  let [grouping, chosen, find] = [0, null, null];

  const profile = { title: "Spread", cell: (subject) => sparkline(groupRates(subject, grouping)) };
  const fields = [
    { title: "Name", value: (subject) => subject.name },
    ...(data.groupings.some((each) => each.names.length > 1) ? [profile] : []),
    { title: "Count", numeric: true, value: (subject) => subject.count },
    { title: "Per million", numeric: true, value: (subject) => perMillion(subject.count) },
  ];
  const list = table(fields, { onChoose: (subject) => reveal(choose(subject)) });
  const box = searchBox("Search", () => draw());
  const kindMenu = menu("Show", kinds.map((kind) => kind.title), (at) => (load(at, ""), draw()));
  const fieldMenu = menu("by", data.groupings.map((each) => each.field), (at) => ((grouping = at), draw(chosen)));

  function choose(subject) {
    chosen = subject;
    return fill(detail, subject ? rateChart(subject, grouping) : empty("Nothing is chosen."));
  }

  function load(kind, query) {
    kinds[kind].find ??= searcher(subjectsOf(kinds[kind]), (subject) => subject.name);
    [find, box.value, kindMenu.control.selectedIndex] = [kinds[kind].find, query, kind];
  }

  function draw(wanted) {
    const found = find(box.value);
    choose(wanted ?? found[0]);
    list.show(found, chosen);
  }

  function show(part) {
    const kind = kinds.findIndex(({ title }) => title === (part.idiom ? "Idioms" : "Mappings"));
    load(kind, kinds[kind].nameOf(part));
    draw(find(box.value).findLast((subject) => subject.parts[0] === part));
  }

  load(0, "");
  draw();
  return { node: columns(card(toolbar(kindMenu, fieldMenu, box), list.node), detail), show };
}
