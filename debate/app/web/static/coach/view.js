// The coach: a conversation and the advice on it, with the notes and the other conversations beside them.

import { ApiError, get, route, send, stream } from "../api.js";
import { button, setTitle, fill, h } from "../dom.js";
import { attempt, errorBox, FormError, technicalDetail } from "../forms.js";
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
  const [messages, advice, others] = [h("div"), h("div"), h("div.stack")];
  const drafts = opened ? new DraftScope("coach", current.conversation) : unnamedDrafts(query, signal);
  const change = async (changes) => refresh((await send(route`/conversations/${current.conversation}`, changes, "PATCH")).conversation);
  let noting = new AbortController();
  signal.addEventListener("abort", () => noting.abort());

  async function refresh(name) {
    drafts.rename("coach", name);
    [current, listed] = await read(name);
    if (signal.aborted) return;
    history.replaceState(null, "", address(name));
    draw();
  }

  const notes = notesPanel(current.notes, drafts, async (edits) => {
    if (!current.conversation) await refresh((await send(route`/conversations`, { title: title(Object.values(edits).join(" ")) })).conversation);
    await change({ notes: edits });
    return current.notes;
  });

  async function ask(stretch, cancel, retrying) {
    if (!stretch.messages.length && !(stretch.request && current.messages.length)) throw new FormError(say("coach.needsText"));
    const named = title(stretch.messages[0]?.text ?? "");
    if (!current.conversation && notes.isEdited()) await refresh((await send(route`/conversations`, { title: named })).conversation);
    await notes.save();
    noting.abort();
    noting = cancel;
    const lines = stream(route`/coach/stream`, { ...stretch, conversation: current.conversation || null, title: named }, cancel.signal);
    let line;
    while ((line = (await lines.next()).value)?.type === "retry") retrying(line.text);
    if (!line) throw new ApiError(0);
    await refresh(line.conversation);
    advice.firstChild?.focus();
    awaitNotes(lines, cancel.signal);
  }

  async function awaitNotes(lines, cancelled) {
    notes.state("updating");
    let state = "unchanged";
    try {
      for await (const line of lines) {
        if (line.type !== "notes") continue;
        notes.show(line.notes);
        advice.append(technicalDetail(line.notices.join(" ")));
        state = null;
      }
    } catch {
      // The advice stands, and the next request brings the notes up to date.
    }
    notes.state(cancelled.aborted ? null : state);
  }

  function draw() {
    setTitle(current.conversation || say("coach.title"));
    fill(messages, current.messages.length > 0 && transcript(current.messages, (message) => change({ message })));
    fill(advice, current.advice && adviceCard(current.advice));
    fill(others, conversations(listed, current.conversation, drafts));
    requestAnimationFrame(() => messages.querySelector("ol")?.scrollTo(0, messages.querySelector("ol").scrollHeight));
  }

  draw();
  const form = composer(drafts, choices.models, () => current.conversation, ask);
  return h("div.page.coach",
    h("header", h("h1", say("coach.title")), h("p.quiet", say("coach.about"))),
    h("div.coach-columns", h("div.stack.exchange", messages, form, advice), h("aside.stack", notes.element, others)));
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

function conversations(listed, name, drafts) {
  const spot = errorBox();
  const erase = attempt(async () => {
    if (!confirm(say("coach.confirm"))) return;
    const { erased } = await send(route`/conversations/${name}`, undefined, "DELETE");
    if (!erased) alert(say("followUp.notErased"));
    drafts.clear();
    location.replace("#/coach");
  }, spot);
  return listed.length > 0 && [
    h("nav", { "aria-label": say("coach.conversations") },
      h("h2", say("coach.conversations")),
      h("ul.entries.conversations", listed.map(({ conversation, updated }) =>
        h("li", h("a", { href: address(conversation), "aria-current": conversation === name && "page" },
          h("strong", conversation), h("span.note", moment(updated))))))),
    name && h("div.row", h("a.button", { href: "#/coach" }, say("coach.fresh")), button(say("coach.erase"), erase, "plain")),
    spot,
  ];
}
