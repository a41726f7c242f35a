// An evaluation's figures, which are read again while it runs.

import { download, get, route } from "../api.js";
import { stateBadge, stateOf } from "../badges.js";
import { deleteButton } from "../debate/followup.js";
import { button, setTitle, h, redrawn } from "../dom.js";
import { attempt, cause, errorBox, noticeList, technicalDetail } from "../forms.js";
import { money, percent, say } from "../i18n.js";
import { accuracySections } from "./accuracy.js";
import { headToHead } from "./figures.js";
import { retentionSections } from "./retention.js";

const POLL_MS = 5000;

export async function evaluationView({ parts: [id], signal }) {
  const page = h("div.page.evaluation");
  const draw = redrawn(page);

  async function read() {
    const [figures, listed] = await Promise.all([get(route`/debates/${id}`), get(route`/debates?q=${id}`)]);
    return { ...listed.find((entry) => entry.id === figures.id), ...figures };
  }

  function show(figures) {
    const sections = figures.measure === "accuracy" ? accuracySections : retentionSections;
    draw([JSON.stringify(figures)], () => [heading(figures), figures.results.length > 0 && sections(figures), headToHead(figures)]);
    // If a request fails, the last figures stay until the next one.
    if (figures.status === "running") setTimeout(async () => signal.aborted || show(await read().catch(() => figures)), POLL_MS);
  }

  const figures = await read();
  if (figures.results) show(figures);
  else location.replace(`#/debates/${figures.id}`);
  setTitle(say("evaluation.title"));
  return page;
}

function heading(figures) {
  const { id, topic, status, code, scorer: model, scorer_accuracy: measured } = figures;
  const accuracy = Object.entries(measured ?? {}).map(([name, each]) => `${percent(each.accuracy)} (${name})`).join(say("common.comma"));
  const warnings = figures.warnings.map((text, at) => figures.coded_warnings[at] ?? { text });
  const [spot, isPaused] = [errorBox(), stateOf(status, code) === "paused"];
  return h("header",
    h("h1", say("evaluation.title"), figures.name && ` · ${figures.name}`),
    topic && h("p", topic),
    h("div.row",
      stateBadge(status, code),
      h("span.note", say(model ? "evaluation.counts" : "evaluation.caseCounts", figures), " · ", say("debate.cost", { amount: money(figures.usage.cost_usd) })),
      h("div.row.end",
        figures.status !== "running" && deleteButton(id, spot),
        button(say("report.html"), attempt(() => download(route`/debates/${id}/report.html`, `evaluation-${id}.html`), spot)))),
    spot,
    model && h("p.note", accuracy ? say("evaluation.measured", { model, accuracy }) : say("evaluation.scorer", { model })),
    !["running", "complete"].includes(status) && h("div.box.open",
      h("p", h("strong", say(isPaused ? "debate.paused" : "evaluation.stopped")), " ", say("evaluation.resume")),
      h("pre", h("code", `debate resume ${id}${isPaused ? " --budget USD" : ""}`)),
      technicalDetail(figures.reason)),
    figures.failures.map(({ code, debates: count, reason }) =>
      h("div.box.stopped", h("p", h("strong", say(model ? "evaluation.failures" : "evaluation.caseFailures", { count })), " ", cause(code)), technicalDetail(reason))),
    warnings.length > 0 && h("div.box.open", h("p", say("evaluation.warnings")), noticeList(warnings)));
}
