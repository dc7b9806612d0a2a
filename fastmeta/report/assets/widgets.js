// Controls that several views share.

const ROWS_A_PAGE = 18;

const empty = (...text) => html("p", { class: "empty" }, text);
const hint = (...text) => html("p", { class: "hint" }, text);
const toolbar = (...controls) => html("div", { class: "toolbar" }, controls);
const card = (...children) => html("section", { class: "card" }, children);
const detailCard = () => html("section", { class: "card detail", "aria-label": "Details", tabindex: -1 });
const columns = (...cards) => html("div", { class: "columns" }, cards);
const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
const link = (label, onclick) => button(label, onclick, { class: "link" });
const tally = (count) => html("span", { class: "tally" }, number(count));
const meter = (share) => html("span", { class: "meter" }, html("span", { style: { width: `${100 * share}%` } }));
const place = (file, line) => `${data.files[file]}:${line}`;
const frequency = (count, noun) => `${counted(count, noun)} · ${number(perMillion(count))} per million words`;

// On a narrow screen the details lie below the list, out of sight.
function reveal(detail) {
  detail.scrollTop = 0;
  if (getComputedStyle(detail).position !== "sticky") detail.focus();
}

// The attributes that make any element act as a button.
function pressable(label, action) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action(event);
  };
  return { role: "button", tabindex: 0, "aria-label": label, onclick: action, onkeydown };
}

function searchBox(label, onChange) {
  const oninput = (event) => onChange(event.target.value);
  return html("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off", oninput });
}

// `onChange` gets the position of the chosen option.
function menu(label, options, onChange) {
  const onchange = (event) => onChange(event.target.selectedIndex);
  return html("label", {}, label, html("select", { onchange }, options.map((option) => html("option", {}, option))));
}

// Only one page of `items` is ever in the document. `draw` turns it into nodes.
function paged(items, size, draw) {
  const body = html("div");
  const status = html("span", { role: "status" });
  const [previous, next] = [button("‹ Previous", () => turn(-size)), button("Next ›", () => turn(size))];
  let first = 0;

  function turn(step) {
    if (step && !(first + step >= 0 && first + step < items.length)) return;
    first += step;
    const page = items.slice(first, first + size);
    fill(body, draw(page));
    status.textContent = `${number(first + 1)}–${number(first + page.length)} of ${number(items.length)}`;
    // A truly disabled button would drop the keyboard's focus.
    previous.setAttribute("aria-disabled", first === 0);
    next.setAttribute("aria-disabled", first + size >= items.length);
  }

  turn(0);
  return html("div", {}, body, items.length > size && html("div", { class: "pager" }, previous, status, next));
}

const chipRow = (...chips) => html("div", { class: "chips" }, chips);
const pagedChips = (items, size, chip) => paged(items, size, (page) => chipRow(page.map(chip)));

// A sortable, paged table. A column has a `title`, and a `value` to sort by, a `cell` to show, or both.
// With `onChoose`, the first cell of each row is a button.
function table(fields, { onChoose, sortedBy } = {}) {
  const node = html("div");
  let [rows, chosen, order, descending] = [[], null, sortedBy, true];

  function sortBy(field) {
    descending = field === order ? !descending : Boolean(field.numeric);
    order = field;
    draw();
  }

  function heading(field) {
    const direction = field === order ? (descending ? "descending" : "ascending") : undefined;
    const title = field.value ? button(field.title, () => sortBy(field), { "data-key": field.title }) : field.title;
    return html("th", { scope: "col", class: field.numeric && "numeric", "aria-sort": direction }, title);
  }

  function choose(row, line) {
    node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    line.setAttribute("aria-current", true);
    onChoose((chosen = row));
  }

  function lineOf(row) {
    const cells = fields.map((field, at) => {
      const content = field.cell ? field.cell(row) : field.numeric ? number(field.value(row)) : field.value(row);
      const isButton = onChoose && at === 0;
      return html("td", { class: field.numeric && "numeric" }, isButton ? button(content) : content);
    });
    const onclick = onChoose && ((event) => choose(row, event.currentTarget));
    return html("tr", { onclick, "aria-current": row === chosen || undefined }, cells);
  }

  function draw() {
    const compare = order?.numeric ? (a, b) => a - b : alphabetical;
    const sign = descending ? -1 : 1;
    const sorted = order ? [...rows].sort((a, b) => sign * compare(order.value(a), order.value(b))) : rows;
    const drawPage = (page) =>
      html(
        "table",
        { class: onChoose && "choices" },
        html("thead", {}, html("tr", {}, fields.map(heading))),
        html("tbody", {}, page.map(lineOf)),
      );
    redraw(node, rows.length ? paged(sorted, ROWS_A_PAGE, drawPage) : empty("Nothing matches."));
  }

  function show(newRows, newChosen = chosen) {
    [rows, chosen] = [newRows, newChosen];
    draw();
    return node;
  }

  return { node, show };
}
