// Starting a debate: the topic, and everything else folded away.

import { get, route, send } from "../api.js";
import { button, field, fill, h, select } from "../dom.js";
import { errorBox, limitedField, sending, submitButton } from "../forms.js";
import { kept, retype } from "../storage.js";
import { modelField, modelName } from "../models.js";
import { money, phrase, say } from "../i18n.js";
import { documentPicker, webSwitch } from "../documents.js";
import { estimate } from "./estimate.js";
import { seatEditor, seatLabel } from "./seats.js";
import { StartForm } from "./form.js";

export async function startView({ signal }) {
  const choices = await get(route`/choices`);
  const inputs = new StartForm(choices.defaults);
  const { values } = inputs;
  values.web &&= Boolean(choices.search);
  const topic = kept("topic", h("textarea", {
    "aria-label": say("start.topic"),
    placeholder: say("start.placeholder"),
    required: true,
    dir: "auto",
    // On a phone, the focus would cover the page with a keyboard.
    "data-first": matchMedia("(pointer: fine)").matches,
  }));
  const [lineup, spot, progress] = [h("div.row.lineup"), errorBox(), h("div", { role: "status" })];
  const gists = { seats: h("span.note"), shape: h("span.note"), documents: h("span.note"), limits: h("span.note") };
  const documents = documentPicker("start", summarise);
  const context = h("textarea", { dir: "auto", input: () => inputs.set({ context: context.value }) }, values.context);
  const request = async () => ({ topic: topic.value, ...inputs.request(), sources: await documents.uploads(choices.limits.body_bytes) });
  const expected = estimate(request, () => !signal.aborted && topic.value.trim() && form.matches(":valid") && !documents.hasLost());
  const fold = (name, content) => h("details.fold", h("summary", say(`start.${name}`), gists[name]), h("div.stack", content));

  function summarise() {
    const comma = say("common.comma");
    fill(lineup, inputs.seats.map((seat, index) => h(`span.dot.seat-${index}`, seatLabel(seat, choices))));
    fill(gists.seats, [...new Set(inputs.seats.map((seat) => modelName(seat.model)))].join(comma));
    fill(gists.shape, say("start.roundCount", { count: Number(values.rounds) }), " · ", formatName(values.format));
    fill(gists.documents, [values.context && say("start.context"), ...documents.names(), values.web && say("lookup.web")].filter(Boolean).join(comma) || say("start.none"));
    fill(gists.limits, values.budget === "" ? say("start.noBudget") : say("start.budgetOf", { amount: money(Number(values.budget)) }));
    expected.soon(documents.names());
  }

  async function start() {
    expected.dropError();
    fill(progress, h("p.waiting", say("start.starting")));
    try {
      const { id } = await send(route`/debates`, await request());
      retype(topic, "");
      // These belong to the topic. Seats, rounds and budget are likely to be wanted again.
      inputs.set({ options: "", context: "", web: false });
      documents.forget();
      if (!signal.aborted) location.hash = `#/debates/${id}`;
    } finally {
      fill(progress);
    }
  }

  const suggest = (text) => button(text, () => {
    retype(topic, text);
    topic.focus();
  });
  const form = h("form", { input: summarise },
    h("div.card.asking", topic, h("div.row", lineup, submitButton(say("start.go")))),
    documents.warning,
    expected.element,
    progress,
    spot,
    h("div.row.examples", { role: "group", "aria-label": say("start.examples") }, [1, 2, 3].map((n) => suggest(say(`start.example${n}`)))),
    fold("seats", seatEditor(inputs, choices, summarise)),
    fold("shape", shape(inputs, choices)),
    fold("documents", [
      limitedField(say("start.context"), context, 4000, say("start.contextHint")),
      documents.element,
      webSwitch(values.web, choices.search, (web) => inputs.set({ web })),
    ]),
    fold("limits", limits(inputs, choices)));
  summarise();
  return h("div.page.start", h("header", h("h1", say("start.title")), h("p", say("start.about"))), sending(form, start, spot));
}

function formatName(name) {
  return phrase(`format.${name}`) ?? name;
}

function shape(inputs, choices) {
  const hint = h("p.note", { role: "status" }, phrase(`formatHint.${inputs.values.format}`));
  const format = select(choices.formats.map((name) => [name, formatName(name)]), inputs.values.format, {
    input() {
      inputs.set({ format: format.value });
      fill(hint, phrase(`formatHint.${format.value}`));
    },
  });
  const rounds = number(inputs, "rounds", { min: 1, max: choices.limits.rounds, required: true });
  const words = number(inputs, "words", { min: 10, max: 2000, placeholder: say("model.automatic") });
  return [h("div.fields", field(say("start.rounds"), rounds), field(say("start.format"), format), field(say("start.words"), words)), hint];
}

function limits(inputs, choices) {
  const budget = number(inputs, "budget", { min: 0, step: "any", inputmode: "decimal", placeholder: say("start.noBudget") });
  const role = (name, models) => modelField(say(`start.${name}`), models, inputs.values[name], (model) => inputs.set({ [name]: model }));
  return h("div.fields",
    field(say("start.budget"), budget, say("start.budgetHint")),
    role("moderator", ["", ...choices.models]),
    role("judge", ["", ...choices.models, "off"]));
}

function number(inputs, name, attributes) {
  const input = ({ target }) => inputs.set({ [name]: target.value });
  return h("input", { type: "number", value: inputs.values[name], input, ...attributes });
}
