// The picture of mappings: sources on the left, targets on the right, and a ribbon for each mapping.

const FLOW = { width: 680, label: 168, bar: 7, row: 15, gap: 7, ribbons: 400, thickest: 84, colours: 8, letters: 17 };

// Mappings that share a domain come together, so that unconnected parts of the picture never cross.
function byConnection(mappings) {
  const ordered = new Set();
  const visit = (mapping) => {
    if (ordered.has(mapping)) return;
    ordered.add(mapping);
    mappings.filter((other) => other.source === mapping.source || other.target === mapping.target).forEach(visit);
  };
  mappings.forEach(visit);
  return [...ordered];
}

function flowNodes(mappings, side) {
  return [...groupBy(mappings, (mapping) => mapping[side])].map(([name, own]) => ({ name, own, side }));
}

const placesOf = (nodes) => new Map(nodes.flatMap((node, at) => node.own.map((mapping) => [mapping, at])));

// Each side in turn moves to the mean place of its partners, which undoes most crossings.
function untangle(sources, targets) {
  for (const [moving, fixed] of Array(6).fill([[targets, sources], [sources, targets]]).flat()) {
    const places = placesOf(fixed);
    const centre = (node) => sum(node.own, (mapping) => places.get(mapping)) / node.own.length;
    moving.sort((a, b) => centre(a) - centre(b));
  }
}

// Sets each node's `top`, and returns the middle of each ribbon's end on this side.
function stack(nodes, partners, thickness, height) {
  const places = placesOf(partners);
  const spare = (height - sum(nodes, (node) => Math.max(node.size, FLOW.row))) / nodes.length;
  const ends = new Map();
  let y = spare / 2;
  for (const node of nodes) {
    const room = Math.max(node.size, FLOW.row);
    let edge = (node.top = y + (room - node.size) / 2);
    for (const mapping of node.own.sort((a, b) => places.get(a) - places.get(b))) {
      ends.set(mapping, edge + thickness(mapping) / 2);
      edge += thickness(mapping);
    }
    y += room + spare;
  }
  return ends;
}

function flowPicture(mappings, { chosen, onMapping, onDomain }) {
  const [sources, targets] = ["source", "target"].map((side) => flowNodes(byConnection(mappings), side));
  const counts = mappings.map((mapping) => mapping.count);
  const scale = Math.min(FLOW.ribbons / sum(counts, Number), FLOW.thickest / largest(counts));
  const thickness = (mapping) => Math.max(2, scale * mapping.count);
  for (const node of [...sources, ...targets]) node.size = sum(node.own, thickness);
  untangle(sources, targets);
  const needed = (nodes) => sum(nodes, (node) => Math.max(node.size, FLOW.row) + FLOW.gap);
  const height = Math.max(needed(sources), needed(targets), 60);
  const [starts, ends] = [stack(sources, targets, thickness, height), stack(targets, sources, thickness, height)];
  const colours = new Map(sources.map((node, at) => [node.name, `var(--hue-${at % FLOW.colours})`]));
  const [left, right, middle] = [FLOW.label + FLOW.bar, FLOW.width - FLOW.label - FLOW.bar, FLOW.width / 2];
  const ribbons = new Map(mappings.map((mapping) => [mapping, ribbon(mapping)]));

  function ribbon(mapping) {
    const [from, to, half] = [starts.get(mapping), ends.get(mapping), thickness(mapping) / 2];
    const curve = (x, a, b) => `C${middle},${a} ${middle},${b} ${x},${b}`;
    const [upper, lower] = [curve(right, from - half, to - half), curve(left, to + half, from + half)];
    const d = `M${left},${from - half}${upper}v${2 * half}${lower}Z`;
    const label = `${mappingName(mapping)}: ${counted(mapping.count, "finding")}`;
    const choose = () => {
      for (const [other, node] of ribbons) node.setAttribute("aria-pressed", other === mapping);
      onMapping(mapping);
    };
    const attributes = { ...pressable(label, choose), "aria-pressed": mapping === chosen };
    const style = { "--hue": colours.get(mapping.source) };
    return svg("path", { class: "ribbon", d, style, ...attributes }, svg("title", {}, label));
  }

  function domain({ name, own, side, top, size }) {
    const isSource = side === "source";
    const light = (isOn) => () => own.forEach((mapping) => ribbons.get(mapping).classList.toggle("lit", isOn));
    const letters = [...name];
    const shown = letters.length > FLOW.letters ? `${letters.slice(0, FLOW.letters - 1).join("")}…` : name;
    const label = `All mappings ${isSource ? "from" : "onto"} ${name}`;
    return svg(
      "g",
      {
        class: `domain ${side}`,
        style: { "--hue": isSource ? colours.get(name) : "var(--muted)" },
        onmouseenter: light(true),
        onmouseleave: light(false),
        ...pressable(label, () => onDomain(side, name)),
      },
      svg("title", {}, label),
      svg("rect", { x: isSource ? FLOW.label : right, y: top, width: FLOW.bar, height: size, rx: 1.5 }),
      svg(
        "text",
        { x: isSource ? FLOW.label - 8 : right + FLOW.bar + 8, y: top + size / 2 },
        shown,
        svg("tspan", { dx: 6 }, number(sum(own, (mapping) => mapping.count))),
      ),
    );
  }

  const frame = { class: "flow", viewBox: `0 0 ${FLOW.width} ${height}`, role: "group", "aria-label": "Mappings" };
  return svg("svg", frame, [...ribbons.values()], sources.map(domain), targets.map(domain));
}
