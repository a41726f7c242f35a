// A speech's paragraphs, flat lists, bold and code. All other markup stays as it was typed.

import { h } from "../dom.js";
import { say } from "../i18n.js";

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const ITEM = /^\s*(?:[-*+•]|(\d{1,3})[.)])\s+/;

/** The tool wrote `anchor`, which starts `text`, and `signOff`, which follows it. Both are set apart. */
export function speech(text, anchor = "", signOff = "") {
  const prefilled = anchor.trim() && text.startsWith(anchor.trim()) ? anchor.trim() : "";
  const blocks = [];
  let open = null;
  let fence = null;
  text.slice(prefilled.length).split("\n").forEach((line, index) => {
    const item = ITEM.exec(line);
    const marker = FENCE.exec(line)?.[1];
    if (fence && marker?.startsWith(fence) && line.trim() === marker) {
      open = fence = null;
    } else if (fence) {
      open.firstChild.append(`${line}\n`);
    } else if (index === 0 && prefilled) {
      blocks.push((open = h("p", h("em.prefilled", { title: say("turn.prefilled") }, prefilled), inline(line))));
    } else if (marker) {
      fence = marker;
      blocks.push((open = h("pre", h("code"))));
    } else if (!line.trim()) {
      open = null;
    } else if (item) {
      const tag = item[1] ? "ol" : "ul";
      if (open?.localName !== tag) blocks.push((open = h(tag, { start: item[1] })));
      open.append(h("li", inline(line.slice(item[0].length))));
    } else if (open?.localName === "p") {
      open.append("\n", ...inline(line));
    } else {
      blocks.push((open = h("p", inline(line))));
    }
  });
  if (signOff) blocks.at(-1)?.append(h("em.prefilled", { title: say("turn.prefilled") }, signOff));
  return blocks;
}

function inline(line) {
  return line.split(/(`[^`]+`|\*\*.+?\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith("`") ? h("code", part.slice(1, -1)) : h("strong", inline(part.slice(2, -2)));
  });
}
