// Starting a debate: the topic, and everything else folded away.

import { get, route, send } from "../api.js";
import { button, field, fill, h, select } from "../dom.js";
import { sending, submitButton, troubleSpot } from "../forms.js";
import { kept, retype } from "../memory.js";
import { modelField, modelName } from "../models.js";
import { money, phrase, say } from "../words.js";
import { documentEditor, documentNames, forgetDocuments, uploads } from "./documents.js";
import { seatEditor, seatLabel } from "./seats.js";
import { Wishes } from "./wishes.js";

export async function startView({ signal }) {
  const choices = await get(route`/choices`);
  const wishes = new Wishes(choices.defaults);
  const { values } = wishes;
  const topic = kept("topic", h("textarea", {
    "aria-label": say("start.topic"),
    placeholder: say("start.placeholder"),
    required: true,
    dir: "auto",
    // On a phone, the focus would cover the page with a keyboard.
    "data-first": matchMedia("(pointer: fine)").matches,
  }));
  const [lineup, spot, progress] = [h("div.row.lineup"), troubleSpot(), h("div", { role: "status" })];
  const gists = { seats: h("span.note"), shape: h("span.note"), documents: h("span.note"), limits: h("span.note") };
  const fold = (name, content) => h("details.fold", h("summary", say(`start.${name}`), gists[name]), h("div.stack", content));

  function summarise() {
    const comma = say("common.comma");
    fill(lineup, wishes.seats.map((seat, index) => h(`span.dot.seat-${index}`, seatLabel(seat, choices))));
    fill(gists.seats, [...new Set(wishes.seats.map((seat) => modelName(seat.model)))].join(comma));
    fill(gists.shape, say("start.roundCount", { count: Number(values.rounds) }), " · ", formatName(values.format));
    fill(gists.documents, documentNames().join(comma) || say("start.none"));
    fill(gists.limits, values.budget === "" ? say("start.noBudget") : say("start.budgetOf", { amount: money(Number(values.budget)) }));
  }

  async function start() {
    fill(progress, h("p.waiting", say("start.starting")));
    try {
      const sources = await uploads(choices.limits.body_bytes);
      const { id } = await send(route`/debates`, { topic: topic.value, ...wishes.request(), sources });
      retype(topic, "");
      // These belong to the topic. Seats, rounds and budget are likely to be wanted again.
      wishes.set({ options: "" });
      forgetDocuments();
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
    progress,
    spot,
    h("div.row.examples", { role: "group", "aria-label": say("start.examples") }, [1, 2, 3].map((n) => suggest(say(`start.example${n}`)))),
    fold("seats", seatEditor(wishes, choices, summarise)),
    fold("shape", shape(wishes, choices)),
    fold("documents", documentEditor(summarise)),
    fold("limits", limits(wishes, choices)));
  summarise();
  return h("div.page.start", h("header", h("h1", say("start.title")), h("p", say("start.about"))), sending(form, start, spot));
}

function formatName(name) {
  return phrase(`format.${name}`) ?? name;
}

function shape(wishes, choices) {
  const hint = h("p.note", { role: "status" }, phrase(`formatHint.${wishes.values.format}`));
  const format = select(choices.formats.map((name) => [name, formatName(name)]), wishes.values.format, {
    input() {
      wishes.set({ format: format.value });
      fill(hint, phrase(`formatHint.${format.value}`));
    },
  });
  const rounds = number(wishes, "rounds", { min: 1, max: choices.limits.rounds, required: true });
  return [h("div.fields", field(say("start.rounds"), rounds), field(say("start.format"), format)), hint];
}

function limits(wishes, choices) {
  const budget = number(wishes, "budget", { min: 0, step: "any", inputmode: "decimal", placeholder: say("start.noBudget") });
  const role = (name, models) => modelField(say(`start.${name}`), models, wishes.values[name], (model) => wishes.set({ [name]: model }));
  return h("div.fields",
    field(say("start.budget"), budget, say("start.budgetHint")),
    role("moderator", ["", ...choices.models]),
    role("judge", ["", ...choices.models, "off"]));
}

function number(wishes, name, attributes) {
  const input = ({ target }) => wishes.set({ [name]: target.value });
  return h("input", { type: "number", value: wishes.values[name], input, ...attributes });
}
