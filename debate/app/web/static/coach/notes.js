// The three notes, which the coach rewrites and the user may correct.

import { field, fill, h } from "../dom.js";
import { sending, errorBox } from "../forms.js";
import { say } from "../i18n.js";

const NAMES = ["user", "partner", "summary"];
const CHARACTERS = 500;

/** `store` takes the edited notes and gives all three as they were stored. */
export function notesPanel(stored, drafts, store) {
  const boxes = Object.fromEntries(NAMES.map((name) =>
    [name, drafts.kept(`note.${name}`, h("textarea", { maxlength: CHARACTERS, dir: "auto" }), stored[name])]));
  const [state, spot] = [h("span.note", { role: "status" }), errorBox()];

  /** A note that differs from `before` is being edited, and is left alone. */
  function show(notes, before = stored) {
    for (const name of NAMES.filter((each) => boxes[each].value === before[each])) {
      boxes[name].value = notes[name];
      drafts.set(`note.${name}`, null);
    }
    stored = notes;
  }

  async function save() {
    const edits = Object.fromEntries(NAMES.map((name) => [name, boxes[name].value]).filter(([name, text]) => text !== stored[name]));
    if (Object.keys(edits).length) show(await store(edits), { ...stored, ...edits });
  }

  const form = h("form.card.stack.notes", { "aria-label": say("notes.title"), input: () => fill(state) },
    h("div", h("h2", say("notes.title")), h("p.note", say("notes.about"))),
    NAMES.map((name) => field(say(`notes.${name}`), boxes[name])),
    spot,
    h("div.row", h("button", { type: "submit" }, say("notes.save")), state));
  sending(form, () => save().then(() => fill(state, say("notes.saved"))), spot);
  return {
    element: form,
    show,
    save,
    isEdited: () => NAMES.some((name) => boxes[name].value !== stored[name]),
    state: (name) => fill(state, name && say(`notes.${name}`)),
  };
}
