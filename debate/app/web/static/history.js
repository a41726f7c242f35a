// Every debate and evaluation, those of the command line too.

import { get, route } from "./api.js";
import { stateBadge } from "./badges.js";
import { button, setTitle, fill, h } from "./dom.js";
import { errorText } from "./forms.js";
import { moment, say } from "./i18n.js";

const PAGE = 50;
const TYPING_MS = 150;

export async function historyView({ query, signal }) {
  const [results, count] = [h("div"), h("p.unseen", { role: "status" })];
  const box = h("input", {
    type: "search",
    value: query.get("q"),
    "aria-label": say("history.search"),
    placeholder: say("history.search"),
    // Half-converted Japanese would match nothing.
    input: (event) => event.isComposing || soon(),
    compositionend: soon,
  });
  let timer;

  function soon() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted) return;
      history.replaceState(null, "", box.value ? `#/history?${new URLSearchParams({ q: box.value })}` : "#/history");
      search().catch((error) => fill(results, errorText(error)));
    }, TYPING_MS);
  }

  async function search() {
    const words = box.value;
    const found = await get(route`/debates?q=${words}`);
    if (words !== box.value) return;
    fill(count, say("history.found", { count: found.length }));
    fill(results, found.length ? listing(found) : nothing(words));
  }

  setTitle(say("history.title"));
  await search();
  return h("div.page", h("h1", say("history.title")), h("div.searching", { role: "search" }, box), count, results);
}

function nothing(words) {
  if (words) return h("p.empty", say("history.nothing"));
  return h("div.empty", h("p", say("history.empty")), h("a.button.primary", { href: "#/" }, say("nav.start")));
}

function listing(found) {
  const list = h("ul.entries", found.slice(0, history.state?.shown ?? PAGE).map(entry));
  // Back returns to this entry of the browser's history, and main.js scrolls to the place.
  list.addEventListener("click", () => history.replaceState({ shown: list.childElementCount, scroll: scrollY }, ""));
  const more = button(say("history.more"), () => {
    const next = found.slice(list.childElementCount, list.childElementCount + PAGE).map(entry);
    list.append(...next);
    next[0].firstChild.focus();
    more.hidden = list.childElementCount === found.length;
  }, "plain", { hidden: found.length <= list.childElementCount });
  return [list, more];
}

function entry({ id, kind, status, topic, created, name, code }) {
  return h("li", h("a", { href: `#/${kind}s/${id}` },
    h("strong", { dir: "auto" }, topic),
    h("span.note", say(`history.${kind}`), name && [" ", h("b", name)], " · ", h("time", { datetime: created }, moment(created))),
    stateBadge(status, code)));
}
