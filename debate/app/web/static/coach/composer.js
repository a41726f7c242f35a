// The form for new messages: one box for each speaker, so that no labels are needed.

import { button, field, fill, h } from "../dom.js";
import { errorBox, limitedField, sending, submitButton, technicalDetail, timed } from "../forms.js";
import { dropSent } from "../storage.js";
import { modelField } from "../models.js";
import { say } from "../i18n.js";
import { pastedChat } from "./paste.js";

/** `ask` takes the request's fields, its AbortController and a listener for retries. The text stays unless it succeeds. */
export function composer(drafts, models, conversation, ask) {
  const box = (name) => drafts.kept(name, h("textarea", { placeholder: say(`coach.${name}Placeholder`), dir: "auto" }));
  const boxes = { user: box("user"), partner: box("partner"), ask: box("ask") };
  const chats = ["user", "partner"].map((speaker) => pastedChat(boxes[speaker], speaker, drafts, conversation));
  const theyBegan = h("input", { type: "checkbox", checked: drafts.get("theyBegan"), input: () => drafts.set("theyBegan", theyBegan.checked) });
  const [progress, retries, spot] = [h("span", { role: "status" }), h("div.retries", { role: "status" }), errorBox()];
  let [model, asking] = [drafts.get("model") ?? "", null];
  const cancel = button(say("common.cancel"), () => asking.abort(), "", { hidden: true });

  const form = h("form.card.stack.composer",
    h("div.fields", field(say("coach.user"), boxes.user), field(say("coach.partner"), boxes.partner)),
    chats.map((chat) => chat.element),
    h("details", { open: boxes.ask.value !== "" || model !== "" },
      h("summary", say("coach.more")),
      h("div.stack",
        limitedField(say("coach.ask"), boxes.ask, 2000),
        modelField(say("coach.model"), ["", ...models], model, (chosen) => drafts.set("model", (model = chosen))))),
    spot,
    retries,
    h("div.row", h("label.check", theyBegan, say("coach.theyBegan")), h("div.row.end", progress, cancel, submitButton(say("coach.go")))));

  return sending(form, async () => {
    const sent = Object.fromEntries(Object.entries(boxes).map(([name, { value }]) => [name, value]));
    const parts = await Promise.all((theyBegan.checked ? chats.toReversed() : chats).map((chat) => chat.read()));
    const request = [...parts.map((part) => part.request), sent.ask.trim()].filter(Boolean).join(" ");
    const sides = Object.assign({}, ...parts.map((part) => part.sides));
    const stretch = { sides, messages: parts.flatMap((part) => part.messages), request: request || null, model: model || null };
    let count = 0;
    const retrying = (text) => fill(retries, h("p.note", say("common.retrying", { number: ++count })), technicalDetail(text));
    [asking, cancel.hidden] = [new AbortController(), false];
    try {
      await timed(progress, say("coach.thinking"), () => ask(stretch, asking, retrying));
    } catch (error) {
      if (asking.signal.aborted) return;
      throw error;
    } finally {
      cancel.hidden = true;
      fill(retries);
    }
    drafts.set("me", null); // the conversation knows the names now
    for (const name in boxes) dropSent(boxes[name], sent[name]);
  }, spot);
}
