// What one seat's card shows: a finished turn, a draft under way, or nothing yet.

import { h } from "../dom.js";
import { say } from "../i18n.js";
import { withCitations } from "./evidence.js";
import { speech } from "./speech.js";

const TONES = { held: ".good", drifted: ".bad", failed: ".bad", unknown: "" };

export function spoken(seat, turn, debate) {
  const lang = debate.plan.language;
  const kept = turn.attempts[turn.kept];
  const flaws = kept?.problems.map(({ kind }) => kind) ?? [];
  const isHuman = seat.model === "human";
  const hasStatus = !isHuman && !(seat.persona && turn.status === "unknown"); // an adviser has no side to be judged on
  const words = kept && (isHuman ? h("div.verbatim", turn.text) : speech(kept.text, kept.anchor, kept.sign_off));
  return [
    heading(seat, kept?.model, hasStatus && badge(turn)),
    withCitations(h("div.words", { lang, dir: "auto" }, words, turn.error && h("p.note", say("statusMeans.failed"))), debate),
    flaws.length > 0 && h("p.note", say("turn.flagged", { problem: problems(flaws) })),
    kept?.truncated && h("p.note", say("turn.truncated")),
    rejected(turn, lang),
    kept?.removed.length > 0 && h("details",
      h("summary", say("turn.removed")),
      h("div.draft", { lang }, kept.removed.map((text) => h("p.verbatim", text)))),
  ];
}

export function drafting(seat, draft, lang) {
  const again = draft.problems.length > 0;
  return [
    heading(seat, null, h("span.badge.live", say(again ? "turn.repairing" : "turn.speaking"))),
    again && h("p.note", say("turn.rejecting", { problem: problems(draft.problems) })),
    h("div.words.drafting", { lang, dir: "auto" }, draft.text ? speech(draft.text) : h("p.note", say("turn.thinking"))),
  ];
}

/** `why` is `yours`, `waiting` or `silent`. */
export function vacant(seat, why) {
  const words = say(`turn.${why}`);
  return why === "yours" ? heading(seat, null, h("span.badge.live", words)) : [heading(seat), h("p.note", words)];
}

export function statusName(turn) {
  const status = say(`status.${turn.status}`);
  // A later draft that still drifted was not repaired.
  return turn.kept ? say(turn.status === "drifted" ? "status.redrafted" : "status.repaired", { status }) : status;
}

function heading(seat, model, mark) {
  return h("header", h("h3", seat.label), mark, h("span.note", seat.model === "human" ? say("turn.you") : model ?? seat.model));
}

function badge(turn) {
  return h(`span.badge${TONES[turn.status]}`, { title: say(`statusMeans.${turn.status}`) }, statusName(turn));
}

function rejected(turn, lang) {
  const drafts = turn.attempts.flatMap((attempt, index) => {
    if (index === turn.kept) return [];
    const problem = problems(attempt.problems.map(({ kind }) => kind)) || say("turn.noBetter");
    return h("div.draft",
      h("p.label", say("turn.draft", { number: index + 1, problem })),
      h("div.words", { lang, dir: "auto" }, speech(attempt.raw, attempt.anchor)));
  });
  return drafts.length > 0 && h("details", h("summary", say("turn.rejected", { count: drafts.length })), drafts);
}

function problems(kinds) {
  return [...new Set(kinds)].map((kind) => say(`problem.${kind}`)).join(say("common.comma"));
}
