// A conversation's messages, each of which can be corrected, removed or given to the other speaker.

import { button, field, fill, h, select } from "../dom.js";
import { attempt, errorBox, sending, submitButton } from "../forms.js";
import { say } from "../i18n.js";

const SPEAKERS = ["user", "partner"];

export function bubble({ speaker, text }, ...more) {
  return h(`li.${speaker}`, h("span.note", say(`coach.${speaker}`)), h("span.verbatim", { dir: "auto" }, text), more);
}

/** `change` takes the conversation's changes, as the server does. An open editor outlasts each `show`. */
export function transcript(change) {
  const [list, place, spot] = [h("ol.messages", { tabindex: 0, "aria-label": say("coach.messages") }), h("div"), errorBox()];
  const swap = button(say("coach.swap"), attempt(() => confirm(say("coach.confirmSwap")) && change({ swap: true }), spot), "plain");
  const element = h("div.stack.transcript", list, h("div.row", swap), spot, place);

  function show(messages) {
    element.hidden = messages.length === 0;
    fill(list, messages.map((message, index) => bubble(message, button("✎", () => {
      fill(place, editor(message, index + 1, change, () => fill(place))).querySelector("textarea").focus();
    }, "plain.edit", { "aria-label": say("coach.edit", { number: index + 1 }), title: say("coach.edit", { number: index + 1 }) }))));
    requestAnimationFrame(() => list.scrollTo(0, list.scrollHeight));
  }

  return { element, show };
}

function editor({ speaker, text }, number, change, close) {
  const [words, spot] = [h("textarea", { dir: "auto", required: true }, text), errorBox()];
  const who = select(SPEAKERS.map((each) => [each, say(`coach.${each}`)]), speaker);
  const store = (now) => change({ message: { number, was: text, speaker: who.value, text: now } }).then(close);
  const form = h("form.card.stack", { "aria-label": say("coach.edit", { number }) },
    field(say("coach.speaker"), who),
    field(say("coach.text"), words),
    spot,
    h("div.row",
      button(say("common.remove"), attempt(() => store(""), spot), "plain"),
      h("div.row.end", button(say("common.cancel"), close), submitButton(say("common.save")))));
  return sending(form, () => store(words.value), spot);
}
