// The server's HTML report, shown within the page. It is rebuilt from a short list of tags, and its text as text.

import { getText, route } from "../api.js";
import { h } from "../dom.js";
import { say } from "../i18n.js";
import { webLink } from "./evidence.js";

const TAGS = new Set("section div p span strong em code pre br h2 h3 h4 ul ol li table thead tbody tr th td details summary".split(" "));
const ATTRIBUTES = ["id", "class", "dir", "scope", "start"];

export async function report({ id, language }) {
  const page = await getText(route`/debates/${id}/report.html`);
  // Even parsing the report's inline stylesheet would break the page's security policy.
  const body = page.slice(page.indexOf("<main>"), page.lastIndexOf("</main>"));
  const parsed = new DOMParser().parseFromString(body, "text/html");
  const sections = [...parsed.querySelectorAll("main > section")];
  return h("div.report",
    h("aside.stack",
      h("a.button", { href: route`/debates/${id}/report.html`, download: `debate-${id}.html` }, say("report.html")),
      h("a.button", { href: route`/debates/${id}/report.md`, download: true }, say("report.markdown")),
      h("nav", { "aria-label": say("report.contents") }, sections.map((section) => link(section.id, {}, section.querySelector("h2").textContent)))),
    sections.length ? h("div", { lang: language }, sections.map(rebuilt)) : h("p.empty", say("report.none")));
}

function rebuilt(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.textContent;
  const attributes = Object.fromEntries(ATTRIBUTES.map((name) => [name, node.getAttribute(name)]));
  const children = [...node.childNodes].map(rebuilt);
  if (node.localName === "td") {
    const label = node.closest("table").rows[0].cells[node.cellIndex].textContent;
    return h("td", { "data-label": label }, h("span", children));
  }
  if (node.localName !== "a") return h(TAGS.has(node.localName) ? node.localName : "span", attributes, children);
  const href = node.getAttribute("href");
  return href.startsWith("#") ? link(href.slice(1), attributes, children) : webLink(href, children);
}

function link(id, attributes, children) {
  return h("a", { ...attributes, href: location.hash, click: (event) => jump(event, id) }, children);
}

/** The `#` of the address names the view, so a link within the report has to move the reader itself. */
function jump(event, id) {
  event.preventDefault();
  const target = document.getElementById(id);
  if (!target) return;
  history.pushState(null, "", location.href); // so that Back returns to the link
  target.closest("details")?.setAttribute("open", "");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}
