// A speech's paragraphs, flat lists and bold. All other markup stays as it was typed.

import { h } from "../dom.js";
import { say } from "../i18n.js";

const ITEM = /^\s*(?:[-*+•]|(\d{1,3})[.)])\s+/;

/** The tool wrote `anchor`, which starts `text`, and `signOff`, which follows it. Both are set apart. */
export function speech(text, anchor = "", signOff = "") {
  const prefilled = anchor.trim() && text.startsWith(anchor.trim()) ? anchor.trim() : "";
  const blocks = [];
  let open = null;
  text.slice(prefilled.length).split("\n").forEach((line, index) => {
    const item = ITEM.exec(line);
    if (index === 0 && prefilled) {
      blocks.push((open = h("p", h("em.prefilled", { title: say("turn.prefilled") }, prefilled), bold(line))));
    } else if (!line.trim()) {
      open = null;
    } else if (item) {
      const tag = item[1] ? "ol" : "ul";
      if (open?.localName !== tag) blocks.push((open = h(tag, { start: item[1] })));
      open.append(h("li", bold(line.slice(item[0].length))));
    } else if (open?.localName === "p") {
      open.append("\n", ...bold(line));
    } else {
      blocks.push((open = h("p", bold(line))));
    }
  });
  if (signOff) blocks.at(-1)?.append(h("em.prefilled", { title: say("turn.prefilled") }, signOff));
  return blocks;
}

function bold(line) {
  return line.split(/\*\*(.+?)\*\*/).map((part, index) => (index % 2 ? h("strong", part) : part));
}
