// Elements are built here and nowhere else. A string child becomes a text node, so no text is ever read as markup.

let fields = 0;

/** `h("a.button", {href}, "Text")`. The attributes are optional, and a function among them is a listener: `{click: f}`. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function build(element, classes, rest) {
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replaces the children. Lists are flattened, and `false`, `null` and `""` are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

export function button(label, click, kind = "", attributes = {}) {
  return h(`button${kind && "."}${kind}`, { type: "button", click, ...attributes }, label);
}

export function field(label, control, hint) {
  control.id ||= `field-${++fields}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h("div.field", h("label", { for: control.id }, label), control, hint && h("p.note", { id: `${control.id}-hint` }, hint));
}

/** `choices` are pairs of value and label. */
export function select(choices, chosen, attributes = {}) {
  return h("select", attributes, choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
}

export function table(label, head, rows) {
  // A table that scrolls sideways must be reachable by keyboard.
  return h("div.table", { tabindex: 0, role: "region", "aria-label": label },
    h("table",
      h("thead", h("tr", head.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", rows.map((row) => h("tr", row.map((cell, index) => h("td", { "data-label": head[index] }, h("span", cell))))))));
}

/** Announces to a screen reader something that appeared away from the focus. */
export function announce(text) {
  const log = document.getElementById("announcer");
  log.append(h("p", text));
  if (log.childElementCount > 8) log.firstElementChild.remove();
}

export function setTitle(text) {
  document.title = text ? `${text} · debate` : "debate";
}

/** A function that refills `element` only when its `inputs` change, so that open folds, focus and selection stay. */
export function redrawn(element) {
  let last;
  return (inputs, content) => {
    if (last && inputs.every((input, index) => input === last[index])) return;
    last = inputs;
    fill(element, content());
  };
}
