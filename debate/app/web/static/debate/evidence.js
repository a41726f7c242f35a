// What the models looked up, and citations that open it: a passage, a query with its result, or a web page.

import { get, route } from "../api.js";
import { button, fill, h, table } from "../dom.js";
import { errorText } from "../forms.js";
import { say } from "../i18n.js";

const ID = String.raw`(?<![A-Za-z])E\d{1,4}(?!\d)`;
const SPAN = String.raw`\d+(?:[-–]\d+)?`;
const PLACE = String.raw`(?:sheet '[^']*', )?(?:(?:lines?|rows?|slides?|pages?|pp?\.|¶) ?${SPAN}|(?:clause|section|§) ?\w+(?:\.\w+)*|${SPAN} ?(?:ページ|行目))`;
const CELL_BORDER = /(?<!\\)\|/;

export function lookupList(debate, lookups) {
  return h("ul.lookups", lookups.map(({ action, text, found }) => h("li",
    say(`lookup.${action}`), " ", h("code", text),
    found.map(({ id, failed }) => [" ", citation(failed ? say("lookup.failed") : id, () => evidenceView(debate.evidence.get(id)))]))));
}

/** Turns the citations in the text of `element` into links, and returns it. Code and links stay as they are. */
export function withCitations(element, debate) {
  const names = debate.plan.sources.flatMap((name) => [name, name.split("/").at(-1), name.replace(/(?<=.)\.\w+$/, "")]);
  const files = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pattern = new RegExp(`(${ID}${files && `|(?<![A-Za-z0-9])(?:${files})[,、] ?${PLACE}`})`);
  const [walker, nodes] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("a, button, code, summary")) nodes.push(walker.currentNode);
  for (const node of nodes.filter(({ data }) => pattern.test(data))) {
    node.replaceWith(...node.data.split(pattern).map((text, index) => {
      if (debate.evidence.has(text) && index % 2) return citation(text, () => evidenceView(debate.evidence.get(text)));
      const isPlace = index % 2 && !/^E\d+$/.test(text);
      return isPlace ? citation(text, async () => [h("h2", text), await passage(debate.plan.id, text)]) : text;
    }));
  }
  return element;
}

/** The text at a place of the documents, with `quote` marked. */
export async function passage(id, place, quote = "") {
  try {
    const { text } = await get(route`/debates/${id}/passage?place=${place}&quote=${quote}`);
    const at = quote ? text.replace(/\s/g, " ").indexOf(quote) : -1;
    return h("blockquote.verbatim", { dir: "auto" }, at < 0 ? text : [text.slice(0, at), h("mark", quote), text.slice(at + quote.length)]);
  } catch (error) {
    return error.status === 404 ? h("p.box.stopped", say("lookup.nowhere")) : errorText(error);
  }
}

/** A link to another site. Any other kind of address stays text. */
export function webLink(href, ...children) {
  return /^https?:\/\//i.test(href) ? h("a", { href, target: "_blank", rel: "noopener noreferrer nofollow" }, children) : h("span", children);
}

function citation(label, content) {
  return button(label, async () => {
    const dialog = h("dialog.card.source", { "aria-label": label, close: () => dialog.remove(), click: ({ target }) => target === dialog && dialog.close() },
      h("div.stack", await content(), h("div.row", button(say("common.close"), () => dialog.close(), "end"))));
    document.getElementById("view").append(dialog);
    dialog.showModal();
  }, "citation", { "aria-haspopup": "dialog" });
}

function evidenceView({ id, kind, request, text, place, failed, title }) {
  return [
    h("h2", [id, kind === "web" ? title : place].filter(Boolean).join(" · ")),
    kind === "web" && place && h("p", webLink(place, place)),
    h("div", h("p.label", say(`lookup.${kind === "passage" ? "search" : kind}`)), h("pre", h("code", request))),
    failed ? h("p.box.stopped", text) : /^\|/m.test(text) ? grid(id, text) : h("blockquote.verbatim", { dir: "auto" }, text),
  ];
}

/** `text` holds a Markdown table that code wrote, and may have remarks around it. */
function grid(label, text) {
  const { true: rows, false: remarks = [] } = Object.groupBy(text.split("\n").filter(Boolean), (line) => line.startsWith("|"));
  const [head, rule, ...body] = rows.map((line) => line.split(CELL_BORDER).slice(1, -1).map((cell) => cell.replaceAll("\\|", "|").trim()));
  if (!rule?.every((cell) => /^-+$/.test(cell))) return h("blockquote.verbatim", { dir: "auto" }, text);
  return h("div", table(label, head, body), remarks.map((line) => h("p.note", line)));
}
