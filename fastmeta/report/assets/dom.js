"use strict";
// The data, and the only ways in which anything enters the page. A string always becomes a text node.

const data = JSON.parse(document.getElementById("data").textContent);

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function dress(node, { style, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && (value !== false || name.startsWith("aria-"))) node.setAttribute(name, value);
  }
  // The page's policy forbids style attributes, but not this.
  for (const [name, value] of Object.entries(style ?? {})) node.style.setProperty(name, value);
  return fill(node, children);
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Redrawing replaces the focused control, so focus passes to the new one with the same `data-key`.
function redraw(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, children);
  if (key) [...node.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key)?.focus();
}

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallNumbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const number = (value) => (value < 100 ? smallNumbers : wholeNumbers).format(value);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const perMillion = (count, words = data.words) => (1e6 * count) / Math.max(words, 1);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;

// Searches ignore case and accents. Polish ł has no accent to take off.
const fold = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ł", "l").replaceAll("’", "'");

// Returns a function from a query to the items in which each of its words starts a word.
function searcher(items, textOf) {
  const words = (text) => fold(text).split(/[\s\-/()]+/).filter(Boolean);
  let texts;
  return (query) => {
    const starts = words(query).map((word) => ` ${word}`);
    if (!starts.length) return items;
    texts ??= items.map((item) => ` ${words(textOf(item)).join(" ")}`);
    return items.filter((_, at) => starts.every((start) => texts[at].includes(start)));
  };
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
