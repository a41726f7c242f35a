// The form for new messages: one box for each speaker, so that no labels are needed.

import { field, fill, h } from "../dom.js";
import { sending, submitButton, errorBox } from "../forms.js";
import { kept, retype } from "../storage.js";
import { modelField } from "../models.js";
import { say } from "../i18n.js";

/** `ask` takes the request's fields. The text stays in the boxes unless it succeeds. */
export function composer(key, models, ask) {
  const box = (name, attributes) =>
    kept(`${key}.${name}`, h("textarea", { placeholder: say(`coach.${name}Placeholder`), dir: "auto", ...attributes }));
  const boxes = { user: box("user"), partner: box("partner"), ask: box("ask", { maxlength: 2000 }) };
  const theyBegan = h("input", { type: "checkbox" });
  const [progress, spot] = [h("span", { role: "status" }), errorBox()];
  let model = "";

  const form = h("form.card.stack.composer",
    h("div.fields", field(say("coach.user"), boxes.user), field(say("coach.partner"), boxes.partner)),
    h("details", { open: boxes.ask.value !== "" },
      h("summary", say("coach.more")),
      h("div.stack",
        field(say("coach.ask"), boxes.ask),
        modelField(say("coach.model"), ["", ...models], model, (chosen) => (model = chosen)))),
    spot,
    h("div.row", h("label.check", theyBegan, say("coach.theyBegan")), h("div.row.end", progress, submitButton(say("coach.go")))));

  return sending(form, async () => {
    const sent = Object.fromEntries(Object.entries(boxes).map(([name, { value }]) => [name, value]));
    const order = theyBegan.checked ? ["partner", "user"] : ["user", "partner"];
    const messages = order.map((speaker) => ({ speaker, text: sent[speaker].trim() })).filter(({ text }) => text);
    fill(progress, h("span.waiting", say("coach.thinking")));
    try {
      await ask({ messages, request: sent.ask.trim() || null, model: model || null });
    } finally {
      fill(progress);
    }
    // What was typed during the wait has not been sent.
    for (const name in boxes) if (boxes[name].value === sent[name]) retype(boxes[name], "");
  }, spot);
}
