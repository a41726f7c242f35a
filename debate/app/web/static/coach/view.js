// The coach: a conversation and the advice on it, with the notes and the other conversations beside them.

import { ApiError, get, route, send, stream } from "../api.js";
import { button, setTitle, fill, h } from "../dom.js";
import { attempt, errorBox, FormError, noticeList } from "../forms.js";
import { moment, say } from "../i18n.js";
import { DraftScope } from "../storage.js";
import { adviceCard } from "./advice.js";
import { composer } from "./composer.js";
import { transcript } from "./messages.js";
import { notesPanel } from "./notes.js";

const BLANK = { conversation: "", messages: [], notes: { user: "", partner: "", summary: "" }, advice: null };
const TITLE_CHARACTERS = 100;

export async function coachView({ parts: [opened = ""], query, signal }) {
  const read = (name) => Promise.all([name ? get(route`/conversations/${name}`) : BLANK, get(route`/conversations`)]);
  const [choices, first] = await Promise.all([get(route`/choices`), read(opened)]);
  let [current, listed] = first;
  const [advice, others] = [h("div"), h("div.stack")];
  const drafts = opened ? new DraftScope("coach", current.conversation) : unnamedDrafts(query, signal);
  const messages = transcript(change);
  let [noting, asking] = [new AbortController(), Promise.resolve()];
  signal.addEventListener("abort", () => noting.abort());

  async function change(changes) {
    // These may change the name or the sides, which the advice under way depends on.
    if (changes.name || changes.swap || changes.message?.number === 1) await asking.catch(() => {}).then(() => noting.abort());
    await refresh((await send(route`/conversations/${current.conversation}`, changes, "PATCH")).conversation);
    if (changes.swap) notes.show(current.notes);
  }

  async function refresh(name) {
    drafts.rename("coach", name);
    [current, listed] = await read(name);
    if (signal.aborted) return;
    history.replaceState(null, "", address(name));
    draw();
  }

  const notes = notesPanel(current.notes, drafts, {
    async store(edits, was) {
      // Not named after the note, which is private and would stay in the address.
      if (!current.conversation) await refresh((await send(route`/conversations`, { title: say("coach.fresh") })).conversation);
      await change({ notes: edits, was });
      return current.notes;
    },
    read: () => refresh(current.conversation).then(() => current.notes),
  });

  async function ask(stretch, cancel, retrying) {
    if (!stretch.messages.length && !(stretch.request && current.messages.length)) throw new FormError(say("coach.needsText"));
    const named = title(stretch.messages[0]?.text ?? "");
    if (!current.conversation && notes.isEdited()) await refresh((await send(route`/conversations`, { title: named })).conversation);
    await notes.save();
    noting.abort();
    noting = cancel;
    const where = current.conversation ? { conversation: current.conversation, existing: true } : { title: named };
    const lines = stream(route`/coach/stream`, { ...stretch, ...where }, cancel.signal);
    const { conversation } = await awaitAdvice(lines, retrying).catch((error) => {
      draw(); // without the parts that came
      throw error;
    });
    await refresh(conversation);
    advice.firstChild?.focus();
    awaitNotes(lines, cancel.signal);
  }

  /** The embedded model writes part by part. */
  async function awaitAdvice(lines, retrying) {
    const words = h("p.drafting", { dir: "auto" });
    for (let line, part = {}, isFirst = true; (line = (await lines.next()).value);) {
      if (line.type === "advice") return line;
      if (line.type === "preview") words.append(line.text);
      else fill(words);
      if (line.type === "retry") retrying(line.text);
      else if (line.type === "part") part = line;
      if (line.type === "part" || (line.type === "preview" && isFirst)) {
        fill(advice, adviceCard(part, words));
        if (isFirst) advice.scrollIntoView({ block: "nearest" });
        isFirst = false;
      }
    }
    throw new ApiError(0);
  }

  async function awaitNotes(lines, cancelled) {
    notes.state("updating");
    let state = "unchanged";
    try {
      for await (const line of lines) {
        if (line.type !== "notes") continue;
        notes.show(line.notes);
        advice.append(noticeList(line.coded_notices) || "");
        if (!line.coded_notices.some(({ code }) => code === "notes-unchanged")) state = null;
      }
    } catch {
      // The advice stands, and the next request brings the notes up to date.
    }
    notes.state(cancelled.aborted ? null : state);
  }

  function draw() {
    setTitle(current.conversation || say("coach.title"));
    messages.show(current.messages);
    fill(advice, current.advice && adviceCard(current.advice));
    fill(others, conversations(listed, current.conversation, drafts, change));
  }

  draw();
  const form = composer(drafts, choices.models, () => current.conversation, (...given) => (asking = ask(...given)));
  return h("div.page.coach",
    h("header", h("h1", say("coach.title")), h("p.quiet", say("coach.about"))),
    h("div.coach-columns", h("div.stack.exchange", messages.element, form, advice), h("aside.stack", notes.element, others)));
}

/** A conversation that has no name yet gets an id in the address, so that its drafts are its own and survive a reload. */
function unnamedDrafts(query, signal) {
  const id = query.get("draft") ?? Math.random().toString(36).slice(2, 10);
  if (!signal.aborted) history.replaceState(null, "", `#/coach?${new URLSearchParams({ draft: id })}`);
  return new DraftScope("unnamed", id);
}

function address(name) {
  return `#/coach/${encodeURIComponent(name)}`;
}

function title(text) {
  return [...text].slice(0, TITLE_CHARACTERS).join("").trim() || say("coach.fresh");
}

function conversations(listed, name, drafts, change) {
  const spot = errorBox();
  const erase = attempt(async () => {
    if (!confirm(say("coach.confirm"))) return;
    const { erased } = await send(route`/conversations/${name}`, undefined, "DELETE");
    if (!erased) alert(say("followUp.notErased"));
    drafts.clear();
    location.replace("#/coach");
  }, spot);
  const rename = attempt(async () => {
    const chosen = prompt(say("coach.newName"), name)?.trim();
    if (chosen) await change({ name: chosen });
  }, spot);
  return listed.length > 0 && [
    h("nav", { "aria-label": say("coach.conversations") },
      h("h2", say("coach.conversations")),
      h("ul.entries.conversations", listed.map(({ conversation, updated }) =>
        h("li", h("a", { href: address(conversation), "aria-current": conversation === name && "page" },
          h("strong", conversation), h("span.note", moment(updated))))))),
    name && h("div.row", h("a.button", { href: "#/coach" }, say("coach.fresh")),
      button(say("coach.rename"), rename, "plain"), button(say("coach.erase"), erase, "plain")),
    spot,
  ];
}
