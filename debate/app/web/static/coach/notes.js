// The three notes, which the coach rewrites and the user may correct.

import { fill, h } from "../dom.js";
import { errorBox, FormError, limitedField, sending } from "../forms.js";
import { say } from "../i18n.js";

const NAMES = ["user", "partner", "summary"];
const CHARACTERS = 500;

/** `store` takes the edited notes and what they were. Like `read`, it gives all three as they are stored. */
export function notesPanel(stored, drafts, { store, read }) {
  const box = (name) => drafts.kept(`note.${name}`, h("textarea", { dir: "auto" }), stored[name]);
  const boxes = Object.fromEntries(NAMES.map((name) => [name, box(name)]));
  const [state, spot] = [h("span.note", { role: "status" }), errorBox()];
  // An unsent edit outlasts a reload, and so must the text that it began from.
  stored = Object.fromEntries(NAMES.map((name) => [name, boxes[name].value === stored[name] ? stored[name] : drafts.get("notes")?.[name] ?? stored[name]]));
  drafts.set("notes", stored);
  const edited = () => NAMES.filter((name) => boxes[name].value !== stored[name]);

  /** A note that differs from `before` is being edited, and is left alone. */
  function show(notes, before = stored) {
    for (const name of NAMES.filter((each) => boxes[each].value === before[each])) {
      boxes[name].value = notes[name];
      drafts.set(`note.${name}`, null);
    }
    drafts.set("notes", (stored = notes));
  }

  async function save() {
    const [edits, was] = [(name) => boxes[name].value, (name) => stored[name]].map((text) => Object.fromEntries(edited().map((name) => [name, text(name)])));
    if (!edited().length) return;
    try {
      show(await store(edits, was), { ...stored, ...edits });
    } catch (error) {
      if (error.code !== "note-changed") throw error;
      show(await read());
      const changed = Object.keys(was).filter((name) => was[name] !== stored[name]);
      throw new FormError(changed.map((name) => say("notes.conflict", { name: say(`notes.${name}`), text: stored[name] })).join(" "));
    }
  }

  const form = h("form.card.stack.notes", { "aria-label": say("notes.title"), input: () => fill(state) },
    h("div", h("h2", say("notes.title")), h("p.note", say("notes.about"))),
    NAMES.map((name) => limitedField(say(`notes.${name}`), boxes[name], CHARACTERS)),
    spot,
    h("div.row", h("button", { type: "submit" }, say("notes.save")), state));
  sending(form, () => save().then(() => fill(state, say("notes.saved"))), spot);
  return { element: form, show, save, isEdited: () => edited().length > 0, state: (name) => fill(state, name && say(`notes.${name}`)) };
}
