// An evaluation's figures, which are read again while it runs.

import { download, get, route } from "../api.js";
import { stateBadge, stateOf } from "../badges.js";
import { deleteButton } from "../debate/followup.js";
import { button, setTitle, h, redrawn, table } from "../dom.js";
import { attempt, cause, errorBox, technicalDetail, withoutCommands } from "../forms.js";
import { money, percent, phrase, say } from "../i18n.js";
import { bars, curves, legend } from "./charts.js";

const POLL_MS = 5000;

export async function evaluationView({ parts: [id], signal }) {
  const page = h("div.page.evaluation");
  const draw = redrawn(page);

  async function read() {
    const [figures, listed] = await Promise.all([get(route`/debates/${id}`), get(route`/debates?q=${id}`)]);
    return { ...listed.find((entry) => entry.id === figures.id), ...figures };
  }

  function show(figures) {
    draw([JSON.stringify(figures)], () => [heading(figures), figures.results.length > 0 && sections(figures)]);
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
  const [spot, isPaused] = [errorBox(), stateOf(status, code) === "paused"];
  return h("header",
    h("h1", say("evaluation.title"), figures.name && ` · ${figures.name}`),
    topic && h("p", topic),
    h("div.row",
      stateBadge(status, code),
      h("span.note", say("evaluation.counts", figures), " · ", say("debate.cost", { amount: money(figures.usage.cost_usd) })),
      h("div.row.end",
        figures.status !== "running" && deleteButton(id, spot),
        button(say("report.html"), attempt(() => download(route`/debates/${id}/report.html`, `evaluation-${id}.html`), spot)))),
    spot,
    h("p.note", accuracy ? say("evaluation.measured", { model, accuracy }) : say("evaluation.scorer", { model })),
    !["running", "complete"].includes(status) && h("div.box.open",
      h("p", h("strong", say(isPaused ? "debate.paused" : "evaluation.stopped")), " ", say("evaluation.resume")),
      h("pre", h("code", `debate resume ${id}${isPaused ? " --budget USD" : ""}`)),
      technicalDetail(figures.reason)),
    figures.failures.map(({ code, debates: count, reason }) =>
      h("div.box.stopped", h("p", h("strong", say("evaluation.failures", { count })), " ", cause(code)), technicalDetail(reason))),
    figures.warnings.length > 0 && h("div.box.open", h("p", say("evaluation.warnings")), h("ul", { lang: "en" }, figures.warnings.map((text) => h("li", withoutCommands(text))))));
}

function sections({ results: arms, differences, agreement }) {
  const hasVariants = arms.some((arm) => arm.variant !== "default");
  const named = (row) => (hasVariants ? { ...row, model: `${row.model} (${row.variant})` } : row);
  const results = arms.map(named);
  const section = (name, ...content) => h("section", h("h2", say(`evaluation.${name}`)), content);
  const headings = (columns) => columns.map((column) => say(`evaluation.${column}`));
  const figures = (name, columns, rows) => table(say(`evaluation.${name}`), headings(["model", "level", ...columns]), rows);
  const both = ({ retention }, format = interval) => [format(retention.raw), format(retention.delivered)];
  const optional = Object.entries({ labelled: (row) => row.retention.labelled, wins: (row) => row.wins }).filter(([, of]) => results.some(of));
  const labelled = differences.some((row) => row.retention.labelled) ? ["labelled"] : [];
  return [
    section("retention",
      h("p.note", say("evaluation.means")),
      h("figure.card", legend(), bars(results)),
      figures("retention", ["raw", "delivered", ...optional.map(([name]) => name), "seats", "undetermined", "repairs", "cost"], results.map((row) =>
        [row.model, row.enforce, ...both(row), ...optional.map(([, of]) => interval(of(row) ?? {})),
          row.retention.delivered.n, row.seats.delivered.undetermined, row.repairs, money(row.usage.cost_usd)]))),
    differences.length > 0 && section("gains",
      figures("gains", ["baseline", "raw", "delivered", ...labelled], differences.map(named).map((row) =>
        [row.model, row.enforce, hasVariants ? `${row.baseline} (${row.baseline_variant})` : row.baseline,
          ...both(row, points), ...labelled.map(() => points(row.retention.labelled ?? {}))]))),
    agreement.length > 0 && section("agreement",
      table(say("evaluation.agreement"), headings(["readers", "agreed", "turns", "kappa"]), agreement.map((row) =>
        [`${row.first} / ${row.second}`, interval(row.agreed), row.agreed.n, row.kappa?.toFixed(2) ?? "–"]))),
    section("byRound", legend(), curves(results)),
    section("byStance",
      figures("byStance", ["stance", "raw", "delivered"], results.flatMap((row) =>
        Object.entries(row.by_stance).map(([stance, part]) => [row.model, row.enforce, phrase(`camp.${stance}`) ?? stance, ...both(part)])))),
  ];
}

function interval({ rate, low, high }) {
  return rate == null ? "–" : [h("strong", percent(rate)), " ", h("span.quiet", `(${percent(low).slice(0, -1)}–${percent(high)})`)];
}

function points({ rate, low, high }) {
  const signed = (share) => Math.round(100 * share).toLocaleString("en", { signDisplay: "exceptZero" });
  return rate == null ? "–" : say("evaluation.points", { rate: signed(rate), low: signed(low), high: signed(high) });
}
