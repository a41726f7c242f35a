// What a finished debate offers: its checked claims, questions, more rounds, export and deletion.

import { download, get, route, send } from "../api.js";
import { documentPicker, webSwitch } from "../documents.js";
import { button, field, fill, h, redrawn, select } from "../dom.js";
import { attempt, errorBox, limitedField, sending, submitButton, timed } from "../forms.js";
import { say } from "../i18n.js";
import { replacements } from "../models.js";
import { DraftScope, dropSent } from "../storage.js";
import { budgetField } from "./controls.js";
import { passage, withCitations } from "./evidence.js";
import { speech } from "./speech.js";

const CLAIM_TONES = { contradicted: ".bad", unsupported: ".warning", unchecked: "", derived: ".good", supported: ".good" };
const FORMATS = ["docx", "html", "md", "json"];

export function followUp(debate, reconnect) {
  const drafts = new DraftScope("debate", debate.plan.id);
  const [claims, answers] = [h("div"), h("div.stack")];
  const [drawClaims, drawAnswers] = [claims, answers].map(redrawn);
  const fold = (name, content) => h("details.fold", h("summary", say(`followUp.${name}`)), h("div.stack", content));
  const finished = h("div", fold("ask", [answers, question(debate, drafts, reconnect)]), fold("extend", extension(debate, drafts, reconnect)));
  const element = h("div.follow-up", claims, finished, fold("export", exporting(debate.plan.id, drafts)));

  function update() {
    element.hidden = debate.running;
    finished.hidden = debate.status !== "complete";
    drawClaims([debate.claims], () => debate.claims.length > 0 && (debate.plan.sources.length > 0 || debate.evidence.size > 0) && withCitations(claimList(debate), debate));
    drawAnswers([debate.answers.length], () => debate.answers.map(({ question, answer, agent }) => h("div.card.answer",
      h("h3", { dir: "auto" }, question),
      h("p.note", agent ? debate.seat(agent).label : say("start.moderator")),
      withCitations(h("div.words", { dir: "auto" }, speech(answer)), debate))));
  }

  return { element, update };
}

function claimList(debate) {
  const order = Object.keys(CLAIM_TONES);
  const rank = (claim) => (claim.false_citation ? 0.5 : order.indexOf(claim.status)); // right after the contradicted
  const claims = [...Map.groupBy(debate.claims.toSorted((one, other) => rank(one) - rank(other)), ({ text }) => text).values()];
  const speaker = ({ agent, round }) => (agent === "moderator" ? say("start.moderator") : say("common.turn", { seat: debate.seat(agent).label, round }));
  return h("details.fold", { open: rank(claims[0][0]) < 1 },
    h("summary", say("followUp.claims"), h("span.note", claims.length)),
    h("ul.claims", claims.map(([claim, ...repeats]) => h("li",
      h(`span.badge${CLAIM_TONES[claim.status]}`, say(`claim.${claim.status}`)), " ",
      h("span", { dir: "auto" }, claim.text), " ",
      h("span.note", [...new Set([claim, ...repeats].map(speaker))].join(" · ")),
      claim.calculation && h("p.note", say("claim.calculation", { text: claim.calculation })),
      claim.false_citation && h("p.note", say("claim.falseCitation", { text: claim.false_citation })),
      claim.quote && quoted(debate, claim)))));
}

function quoted(debate, { place, quote }) {
  if (/^E\d+\b/.test(place) || !/\S/.test(place ?? "")) return h("p.note", [place, quote].filter(Boolean).join(" · "));
  const content = h("div");
  const toggle = async () => fill(content, await passage(debate.plan.id, place, quote));
  return h("details", { toggle }, h("summary", place), content);
}

function question(debate, drafts, reconnect) {
  const words = drafts.kept("question", h("textarea", { required: true, dir: "auto", placeholder: say("followUp.example") }));
  const seats = debate.plan.seats.filter(({ model }) => model !== "human").map(({ agent, label }) => [agent, label]);
  const who = select([["", say("start.moderator")], ...seats], "");
  const [progress, spot, budget] = [h("span", { role: "status" }), errorBox(), budgetField(debate)];
  const models = replacements();
  who.addEventListener("input", models.clear);
  const form = h("form.stack",
    limitedField(say("followUp.question"), words, 2000),
    spot,
    h("div.row.resuming", field(say("followUp.who"), who), budget.element, models.element, h("div.row.end", progress, submitButton(say("followUp.send")))));
  return sending(form, async () => {
    const asked = { question: words.value, seat: who.value || null, model: models.value()[0]?.new, budget: budget.value() };
    await timed(progress, say("turn.thinking"), () => send(route`/debates/${debate.plan.id}/questions`, asked)).catch(offering(models));
    dropSent(words, asked.question);
    reconnect();
  }, spot);
}

/** Passes an error on, and offers to replace the model that it names. */
function offering(models) {
  return (error) => {
    if (error.facts?.model) models.offer([error.facts.model]);
    throw error;
  };
}

function extension(debate, drafts, reconnect) {
  const { id } = debate.plan;
  const note = drafts.kept("note", h("textarea", { dir: "auto" }));
  const rounds = h("input", { type: "number", min: 1, value: 1, required: true });
  const [budget, models] = [budgetField(debate), replacements()];
  const [documents, web, spot] = [documentPicker(`extend.${id}`), h("div"), errorBox()];
  const offerSearch = ({ search }) => fill(web, webSwitch(drafts.get("web"), search, (on) => drafts.set("web", on)));
  get(route`/choices`).then(offerSearch, () => {}); // sending says if the server cannot be reached
  const form = h("form.stack",
    limitedField(say("followUp.note"), note, 4000),
    documents.element,
    documents.warning,
    web,
    spot,
    h("div.row.resuming",
      field(say("followUp.rounds"), rounds),
      budget.element,
      models.element,
      h("div.end", submitButton(say("followUp.go")))));
  return sending(form, async () => {
    const sources = await documents.uploads((await get(route`/choices`)).limits.body_bytes);
    const added = { rounds: Number(rounds.value), note: note.value, sources, web: web.querySelector("input")?.checked, budget: budget.value() };
    // A complete debate only takes the new model from this, and does not run.
    if (models.value().length) await send(route`/debates/${id}/resume`, { replace: models.value() }).then(models.clear);
    await send(route`/debates/${id}/extend`, added).catch(offering(models));
    dropSent(note, added.note);
    documents.forget();
    reconnect();
  }, spot);
}

function exporting(id, drafts) {
  const [brief, spot] = [h("input", { type: "checkbox" }), errorBox()];
  const save = (suffix) => attempt(() =>
    download(route`/debates/${id}/export.${suffix}?brief=${brief.checked}`, `${brief.checked ? "brief" : "debate"}-${id}.${suffix}`), spot);
  return [
    h("div.row", FORMATS.map((suffix) => button(say(`followUp.${suffix}`), save(suffix))), h("label.check", brief, say("followUp.brief"))),
    h("div", deleteButton(id, spot, drafts)),
    spot,
  ];
}

export function deleteButton(id, spot, drafts) {
  return button(say("followUp.delete"), attempt(async () => {
    if (!confirm(say("followUp.confirm"))) return;
    const { erased } = await send(route`/debates/${id}`, undefined, "DELETE");
    if (!erased) alert(say("followUp.notErased"));
    drafts?.clear();
    location.replace("#/history");
  }, spot), "plain");
}
