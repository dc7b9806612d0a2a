// The idiom lexicon, with a concordance for each entry.

const STATUSES = {
  known: "in the lexicon",
  variant: "a variant of an entry in the lexicon",
  new: "not in the lexicon",
  listed: "in the lexicon, and not mined from this corpus",
};

function concordance(title, lines) {
  const row = ([file, line, [left, match, right]]) => {
    const onclick = (event) => event.currentTarget.classList.toggle("whole");
    const cited = html("cite", {}, place(file, line));
    return html(
      "li",
      // Without a match to align on, the sentence is shown whole.
      match ? { ...pressable(undefined, onclick), title: place(file, line) } : { class: "whole" },
      html("span", { class: "left" }, html("span", {}, left)),
      html("span", { class: "right" }, match && html("mark", { class: "source" }, match), right),
      cited,
    );
  };
  const drawPage = (page) => html("ol", { class: "concordance" }, page.map(row));
  return lines.length > 0 && [html("h3", {}, title), paged(lines, 12, drawPage)];
}

function idiomDetails(entry) {
  const { idiom, count, status, nearest, variants, markers, markedLines, plainLines } = entry;
  const shown = [...markedLines, ...plainLines].filter(([, , [, match]]) => match).length;
  const facts = [
    ["Forms", variants?.join(" · ")],
    ["Markers", markers?.join(" · ")],
    ["Status", STATUSES[status]],
    ["Nearest entry", nearest !== idiom && nearest],
  ].filter(([, value]) => value);
  return [
    html("h2", {}, idiom),
    hint(frequency(count, "matching passage"), ", literal uses included"),
    count > 0 && html("p", { class: "links" }, link("Chart", () => openView("charts").show(entry))),
    html("dl", { class: "facts" }, facts.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])),
    concordance("With a marker", markedLines),
    concordance("Without a marker", plainLines),
    shown < count && hint(`${counted(shown, "line")} sampled of ${number(count)}.`),
    shown > 0 && hint("Choose a line for its sentence and place."),
  ];
}

function idiomsView() {
  if (!data.idioms.length) {
    const why = "They are mined where writers mark them (“the proverbial last straw”), which takes millions of words. ";
    return { node: empty("No idioms were found. ", why, "With --lexicon, a report also finds your own.") };
  }
  const confidence = {
    title: "Confidence",
    numeric: true,
    value: (entry) => entry.confidence ?? 0,
    cell: (entry) => (entry.confidence ? [meter(entry.confidence), entry.confidence.toFixed(2)] : "–"),
  };
  const status = {
    title: "Status",
    value: (entry) => entry.status,
    cell: (entry) => html("span", { class: `status ${entry.status}`, title: STATUSES[entry.status] }, entry.status),
  };
  const fields = [
    { title: "Idiom", value: (entry) => entry.idiom },
    ...(data.idioms[0].status ? [status] : []),
    confidence,
    { title: "Marked", numeric: true, value: (entry) => entry.marked },
    { title: "Matches", numeric: true, value: (entry) => entry.count },
  ];
  const detail = detailCard();
  const choose = (entry) => fill(detail, entry ? idiomDetails(entry) : empty("No idiom is chosen."));
  const lexicon = table(fields, { onChoose: (entry) => reveal(choose(entry)), sortedBy: confidence });
  const find = searcher(data.idioms, (entry) => [entry.idiom, ...(entry.variants ?? [])].join(" "));

  function draw(query) {
    const found = find(query);
    lexicon.show(found, found[0]);
    choose(found[0]);
  }

  draw("");
  return { node: columns(card(toolbar(searchBox("Search idioms and their forms", draw)), lexicon.node), detail) };
}
