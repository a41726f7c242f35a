// Choosing the evidence for a debate or an extension: documents, and web search.

import { ApiError } from "./api.js";
import { button, fill, h } from "./dom.js";
import { FormError } from "./forms.js";
import { say } from "./i18n.js";
import { drafts } from "./storage.js";

// Files cannot go into the browser's storage. They survive a change of language here, and after a reload only their
// names are left, to tell the user.
const chosen = new Map();

export function documentPicker(key, changed = () => {}) {
  const files = chosen.get(key) ?? chosen.set(key, []).get(key);
  const [list, warning] = [h("ul.documents"), h("div", { role: "status" })];
  const names = () => files.map((file) => file.name);
  let lost = (drafts.get(`documents.${key}`) ?? []).filter((name) => !names().includes(name));
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    change() {
      files.push(...picker.files);
      picker.value = "";
      update();
    },
  });
  const add = button(say("start.addDocuments"), () => picker.click());

  function update() {
    lost = lost.filter((name) => !names().includes(name));
    drafts.set(`documents.${key}`, [...names(), ...lost]);
    draw();
    changed();
  }

  function forget() {
    files.length = lost.length = 0;
    update();
  }

  function draw() {
    const dismiss = () => {
      lost = [];
      update();
    };
    fill(warning, lost.length > 0 && h("div.box.open.row",
      h("p", say("start.documentsLost", { names: lost.join(say("common.comma")) })),
      button(say("start.addAgain"), () => picker.click()), button(say("start.withoutThem"), dismiss, "plain")));
    fill(list, files.map(({ name }, index) => h("li", name, button(say("common.remove"), () => {
      files.splice(index, 1);
      update();
      add.focus();
    }, "plain", { "aria-label": say("common.removeNamed", { name }) }))));
  }

  /** Oversized uploads are refused here, since a browser may report a refused upload as a lost connection. */
  async function uploads(bodyBytes) {
    if (lost.length) throw new FormError(say("start.chooseFirst"));
    const base64Bytes = (4 / 3) * files.reduce((sum, file) => sum + file.size, 0);
    if (base64Bytes > bodyBytes) throw new ApiError(413);
    return Promise.all(files.map(async (file) => ({ name: file.name, content: await base64(file) })));
  }

  draw();
  const element = [h("p.note", say("start.documentsHint")), list, h("div", add, picker)];
  return { element, warning, names, uploads, forget, hasLost: () => lost.length > 0 };
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name}: ${reader.error.message}`));
    reader.readAsDataURL(file);
  });
}

/** The switch for web search. `changed` receives whether it is on. */
export function webSwitch(checked, isPossible, changed) {
  const box = h("input", { type: "checkbox", checked, disabled: !isPossible, input: () => changed(box.checked) });
  return h("div.field", h("label.check", box, say("start.web")), h("p.note", say(isPossible ? "start.webHint" : "cause.no-search")));
}
