// The documents that a debate is given. They are read only when it starts.

import { ApiError } from "../api.js";
import { button, fill, h } from "../dom.js";
import { say } from "../i18n.js";

// Files cannot go into the browser's storage, so here they survive a change of language, but not a reload.
const files = [];

export function documentNames() {
  return files.map((file) => file.name);
}

export function forgetDocuments() {
  files.length = 0;
}

export function documentEditor(changed) {
  const list = h("ul.documents");
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    change() {
      files.push(...picker.files);
      picker.value = "";
      draw();
      changed();
    },
  });
  const add = button(say("start.addDocuments"), () => picker.click());

  function draw() {
    fill(list, files.map(({ name }, index) => h("li", name, button(say("common.remove"), () => {
      files.splice(index, 1);
      draw();
      changed();
      add.focus();
    }, "plain", { "aria-label": say("common.removeNamed", { name }) }))));
  }

  draw();
  return [h("p.note", say("start.documentsHint")), list, h("div", add, picker)];
}

/** Oversized uploads are refused here, since a browser may report a refused upload as a lost connection. */
export async function uploads(bodyBytes) {
  const base64Bytes = (4 / 3) * files.reduce((sum, file) => sum + file.size, 0);
  if (base64Bytes > bodyBytes) throw new ApiError(413);
  return Promise.all(files.map(async (file) => ({ name: file.name, content: await base64(file) })));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name}: ${reader.error.message}`));
    reader.readAsDataURL(file);
  });
}
