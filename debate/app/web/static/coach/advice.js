// The coach's advice, for a conversation or for a person's seat in a debate.

import { announce, button, h } from "../dom.js";
import { say } from "../i18n.js";

export function adviceCard(advice, draft) {
  const part = (name, content) => h(`div.${name}`, h("h3", say(`coach.${name}`)), content);
  const list = (name) => advice[name]?.length > 0 && part(name, h("ul", advice[name].map((text) => h("li", text))));
  return h("section.card.stack.advice", { "aria-label": say("coach.advice"), tabindex: -1 },
    h("div.row",
      h("h2", say("coach.advice")),
      advice.score != null && h("span.score.end", say("coach.score"), " ", h("strong", advice.score), say("coach.outOf"))),
    advice.answer && part("answer", h("p.verbatim", advice.answer)),
    (list("strengths") || list("improvements")) && h("div.fields", list("strengths"), list("improvements")),
    advice.intent && part("intent", h("p", advice.intent)),
    advice.replies?.length > 0 && h("div.stack", h("h3", say("coach.replies")), advice.replies.map(reply)),
    advice.caveat && h("p.note", advice.caveat),
    draft);
}

function reply({ approach, reasoning, example }) {
  const words = h("blockquote.verbatim", { dir: "auto" }, example);
  const copy = button(say("coach.copy"), async () => {
    try {
      await navigator.clipboard.writeText(example);
      copy.textContent = say("coach.copied");
    } catch {
      // Over plain HTTP on another machine there is no clipboard, so the reader copies the selection.
      getSelection().selectAllChildren(words);
      copy.textContent = say("coach.selected");
    }
    announce(copy.textContent);
  }, "plain", { blur: () => (copy.textContent = say("coach.copy")) });
  return h("div.reply", h("div.row", h("h4", approach), copy), reasoning && h("p.note", reasoning), words);
}
