// The totals, and the tabs. A view is built when it is first opened, and then keeps its state.

const VIEWS = new Map(
  Object.entries({ mappings: mappingsView, concepts: conceptsView, idioms: idiomsView, charts: chartsView }),
);
const HOME = data.mappings?.length || !data.idioms.length ? "mappings" : "idioms";
const builtViews = new Map();

function showView() {
  const name = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : HOME;
  if (!builtViews.has(name)) builtViews.set(name, VIEWS.get(name)());
  const [main, view] = [document.querySelector("main"), builtViews.get(name)];
  if (main.firstChild !== view.node) fill(main, view.node);
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.hash === `#${name}`);
  return view;
}

function openView(name) {
  location.hash = name;
  document.querySelector(`nav a[href="#${name}"]`).focus();
  return showView();
}

function showTotals() {
  const totals = [
    ["words", data.words],
    ["metaphors", data.mappings && sum(data.mappings, (mapping) => mapping.count)],
    ["mappings", data.mappings?.length],
    ["idioms", data.idioms.length],
  ].filter(([, total]) => Number.isInteger(total));
  const entry = ([name, total]) => html("div", {}, html("dt", {}, name), html("dd", {}, number(total)));
  fill(document.getElementById("totals"), totals.map(entry));
}

addEventListener("hashchange", showView);
showTotals();
showView();
