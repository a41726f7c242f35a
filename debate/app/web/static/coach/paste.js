// A chat that is pasted with its labels into one box, and the preview of who said what.

import { route, send } from "../api.js";
import { button, fill, h } from "../dom.js";
import { FormError } from "../forms.js";
import { say } from "../i18n.js";
import { bubble } from "./messages.js";

const TYPING_MS = 300;
const MAY_HAVE_LABELS = /[:：「\t\]>】]/;

/** `read` gives the box's messages and request: those of the chat if it is one, or else one message by `speaker`. */
export function pastedChat(box, speaker, drafts, conversation) {
  const element = h("div.preview", { role: "status" });
  let [timer, asOne] = [null, false];

  async function parse() {
    const text = box.value;
    const found = asOne || !MAY_HAVE_LABELS.test(text)
      ? { messages: [], names: [] }
      : await send(route`/coach/preview`, { text, conversation: conversation() || null, me: drafts.get("me") });
    if (text === box.value) draw(found);
    return found;
  }

  function draw({ messages, request, names, sides = {} }) {
    const choose = (label, chosen) => button(label, () => {
      chosen();
      parse().catch(() => fill(element));
    });
    const keep = choose(say("coach.asOne"), () => (asOne = true));
    const other = Object.keys(sides).find((name) => sides[name] === "partner");
    fill(element,
      messages.length > 0 && [
        h("p.label", say("coach.preview")),
        h("ol.messages", messages.map((message) => bubble(message))),
        request && h("p.note", say("common.pair", { name: say("coach.ask"), value: request })),
        h("div.row", drafts.get("me") && other && choose(say("coach.swap"), () => drafts.set("me", other)), keep),
      ],
      names.length > 1 && [
        h("p.label", say("coach.whichName")),
        h("div.row", names.map((name) => choose(name, () => drafts.set("me", name))), keep),
      ]);
  }

  function soon() {
    clearTimeout(timer);
    asOne &&= box.value !== "";
    timer = setTimeout(() => parse().catch(() => fill(element)), box.value ? TYPING_MS : 0);
  }

  async function read() {
    const text = box.value.trim();
    const { messages, request, names, sides } = await parse();
    if (names.length > 1) throw new FormError(say("cause.unclear-speakers"));
    return messages.length ? { messages, request, sides } : { messages: text ? [{ speaker, text, typed: true }] : [] };
  }

  box.addEventListener("input", soon);
  soon();
  return { element, read };
}
