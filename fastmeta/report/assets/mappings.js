// The mappings, each opening onto its vocabulary and sentences.

const MAPPINGS_A_PAGE = 26;
const NO_MODEL = "Metaphors were not looked for: the ready model is English, and no other was given with --model.";
const mappingName = (mapping) => `${mapping.target} is ${mapping.source}`;

function wording([predicate, relation, noun]) {
  const nmod = predicate.includes(" ") ? null : `${noun} ${predicate}`;
  const unusual = { nmod, subj: `${noun} ${predicate}`, cop: `${noun} is ${predicate}`, iobj: `${predicate} … ${noun}` };
  return (unusual[relation] ?? `${predicate} ${noun}`).trim();
}

// A mapping that many different words carry is better evidence than one set phrase, however frequent.
// OBJECT only collects the words that suit any physical thing, and ? the metaphors with no target, so they go last.
function byVocabulary(mappings) {
  const range = ({ source, target, expressions }) =>
    source === "OBJECT" || target === "?" ? 0 : new Set(expressions.map(([predicate]) => predicate)).size;
  const ranges = new Map(mappings.map((mapping) => [mapping, range(mapping)]));
  return [...mappings].sort((a, b) => ranges.get(b) - ranges.get(a));
}

function sentence([file, line, pieces, isNounFirst]) {
  const roles = isNounFirst ? ["target", "source"] : ["source", "target"];
  const text = pieces.map((piece, at) => (at % 2 && piece ? html("mark", { class: roles[at >> 1] }, piece) : piece));
  return html("li", {}, html("p", { dir: "auto" }, text), html("cite", {}, place(file, line)));
}

function mappingDetails(mapping) {
  const sentences = html("div");
  let only = null;

  function showSentences() {
    const expressions = only ? [only] : mapping.expressions;
    // Each expression has its turn, so that the first page shows the vocabulary's range.
    const ranked = expressions.flatMap(([, , , , excerpts]) => excerpts.map((excerpt, turn) => ({ excerpt, turn })));
    const excerpts = ranked.sort((a, b) => a.turn - b.turn).map((each) => each.excerpt);
    const count = sum(expressions, ([, , , count]) => count);
    const share = excerpts.length < count && ` · ${number(excerpts.length)} sampled of ${number(count)}`;
    fill(
      sentences,
      html("h3", {}, "Sentences", share),
      excerpts.length
        ? paged(excerpts, 8, (page) => html("ol", { class: "sentences" }, page.map(sentence)))
        : empty("No sentence of this was sampled. “fastmeta metaphors find” lists them all."),
    );
  }

  function chip(expression) {
    const toggle = ({ currentTarget }) => {
      only = only === expression ? null : expression;
      for (const other of currentTarget.parentNode.children) {
        other.setAttribute("aria-pressed", Boolean(only) && other === currentTarget);
      }
      showSentences();
    };
    const [, relation, , count] = expression;
    const attributes = { class: "chip", title: `Relation: ${relation}`, "aria-pressed": expression === only };
    return button([wording(expression), tally(count)], toggle, attributes);
  }

  const domain = (side) => html("span", { class: side }, mapping[side]);
  const nouns = [...new Set([mapping.target, mapping.source].map((name) => name.toLowerCase()))];
  showSentences();
  return [
    html("h2", {}, domain("target"), html("i", {}, " is "), domain("source")),
    hint(frequency(mapping.count, "finding")),
    html(
      "p",
      { class: "links" },
      link("Chart", () => openView("charts").show(mapping)),
      nouns.filter(isInGraph).map((noun) => link(`“${noun}” in the graph`, () => openView("concepts").show(noun))),
    ),
    html("h3", {}, "Vocabulary"),
    pagedChips(mapping.expressions, 18, chip),
    sentences,
  ];
}

function mappingsView() {
  if (!data.mappings) return { node: empty(NO_MODEL) };
  if (!data.mappings.length) return { node: empty("No metaphors were found. A lower --min-score finds more.") };
  const [picture, detail, filters] = [html("div"), detailCard(), html("span")];
  const find = searcher(data.mappings, (each) => [mappingName(each), ...each.expressions.map(wording)].join(" "));
  const box = searchBox("Search domains and words", () => draw());
  const ranking = menu("Rank by", ["Range of vocabulary", "Count"], (at) => ((isByCount = at === 1), draw()));
  let [chosen, domain, isByCount] = [null, null, false];

  function choose(mapping) {
    chosen = mapping;
    fill(detail, mapping ? mappingDetails(mapping) : empty("No mapping is chosen."));
  }

  function keepTo(side, name) {
    [domain, box.value] = [side ? { side, name } : null, ""];
    draw();
    (filters.firstChild ?? box).focus({ preventScroll: true });
  }

  function draw(wanted) {
    const matching = find(box.value).filter((each) => !domain || each[domain.side] === domain.name);
    const found = isByCount ? matching : byVocabulary(matching);
    choose(wanted ?? found[0]);
    const onMapping = (mapping) => (choose(mapping), reveal(detail));
    const drawPage = (page) => flowPicture(page, { chosen, onMapping, onDomain: keepTo });
    const clear = { class: "chip", "aria-pressed": true, title: "Show all mappings" };
    fill(filters, domain && button(`${domain.side} ${domain.name} ×`, () => keepTo(), clear));
    fill(picture, found.length ? paged(found, MAPPINGS_A_PAGE, drawPage) : empty("Nothing matches."));
  }

  function show(mapping, side) {
    [domain, box.value] = [{ side, name: mapping[side] }, ""];
    draw(mapping);
  }

  const legend = html(
    "div",
    { class: "legend" },
    html("b", { class: "source" }, "Source"),
    html("span", {}, "Choose a ribbon or a name. Numbers count the findings in this picture."),
    html("b", { class: "target" }, "Target"),
  );
  draw();
  return { node: columns(card(toolbar(box, filters, ranking), legend, picture), detail), show };
}
