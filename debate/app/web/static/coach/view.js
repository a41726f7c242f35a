// The coach: a conversation and the advice on it, with the notes and the other conversations beside them.

import { get, route, send } from "../api.js";
import { button, setTitle, fill, h } from "../dom.js";
import { attempt, errorBox } from "../forms.js";
import { moment, say } from "../i18n.js";
import { adviceCard } from "./advice.js";
import { composer } from "./composer.js";
import { notesPanel } from "./notes.js";

const BLANK = { conversation: "", messages: [], notes: { user: "", partner: "", summary: "" }, advice: null };
const NAME_CHARACTERS = 36;

export async function coachView({ parts: [opened = ""], signal }) {
  const read = (name) => Promise.all([name ? get(route`/conversations/${name}`) : BLANK, get(route`/conversations`)]);
  const [choices, first] = await Promise.all([get(route`/choices`), read(opened)]);
  let [current, listed] = first;
  let name = current.conversation;
  const [messages, advice, others] = [h("div"), h("div"), h("div.stack")];

  async function refresh(stored) {
    name = stored;
    [current, listed] = await read(name);
    if (signal.aborted) return;
    history.replaceState(null, "", address(name));
    draw();
  }

  const notes = notesPanel(current.notes, `coach.${opened}`, async (edits) => {
    name ||= unusedName(Object.values(edits).join(" "), listed);
    await refresh((await send(route`/conversations/${name}`, { notes: edits }, "PATCH")).conversation);
    return current.notes;
  });

  const form = composer(`coach.${opened}`, choices.models, async (stretch) => {
    if (!stretch.messages.length && !(stretch.request && current.messages.length)) throw new Error(say("coach.needsText"));
    name ||= unusedName(stretch.messages[0].text, listed);
    await notes.save();
    const { conversation, notices } = await send(route`/coach`, { ...stretch, conversation: name });
    await refresh(conversation);
    notes.show(current.notes);
    advice.append(...notices.map((text) => h("p.note", text)));
    advice.firstChild?.focus();
  });

  function draw() {
    setTitle(name || say("coach.title"));
    fill(messages, current.messages.length > 0 && transcript(current.messages));
    fill(advice, current.advice && adviceCard(current.advice));
    fill(others, listed.length > 0 && conversations(listed, current.conversation));
    requestAnimationFrame(() => messages.firstChild?.scrollTo(0, messages.firstChild.scrollHeight));
  }

  draw();
  return h("div.page.coach",
    h("header", h("h1", say("coach.title")), h("p.quiet", say("coach.about"))),
    h("div.coach-columns", h("div.stack.exchange", messages, form, advice), h("aside.stack", notes.element, others)));
}

function address(name) {
  return `#/coach/${encodeURIComponent(name)}`;
}

/** A conversation is named for its first words, which are easier to find again than a generated name. */
function unusedName(text, listed) {
  const words = [...text.replace(/\s+/g, " ").replace(/^[. ]+/, "")];
  const start = words.slice(0, NAME_CHARACTERS).join("").trim() + (words.length > NAME_CHARACTERS ? "…" : "") || say("coach.fresh");
  let name = start;
  for (let number = 2; listed.some(({ conversation }) => conversation === name); number++) name = `${start} (${number})`;
  return name;
}

function transcript(messages) {
  return h("ol.messages", { tabindex: 0, "aria-label": say("coach.messages") }, messages.map(({ speaker, text }) =>
    h(`li.${speaker}`, h("span.note", say(`coach.${speaker}`)), h("span.verbatim", { dir: "auto" }, text))));
}

function conversations(listed, name) {
  const spot = errorBox();
  const erase = attempt(async () => {
    if (!confirm(say("coach.confirm"))) return;
    await send(route`/conversations/${name}`, undefined, "DELETE");
    location.hash = "#/coach";
  }, spot);
  return [
    h("nav", { "aria-label": say("coach.conversations") },
      h("h2", say("coach.conversations")),
      h("ul.entries.conversations", listed.map(({ conversation, updated }) =>
        h("li", h("a", { href: address(conversation), "aria-current": conversation === name && "page" },
          h("strong", conversation), h("span.note", moment(updated))))))),
    name && h("div.row", h("a.button", { href: "#/coach" }, say("coach.fresh")), button(say("coach.erase"), erase, "plain")),
    spot,
  ];
}
