// The bar at the top: navigation, the language and the theme.

import { button, fill, h } from "./dom.js";
import { preferences } from "./storage.js";
import { language, say } from "./i18n.js";

const PLACES = { start: "#/", history: "#/history", coach: "#/coach" };
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** `redraw` shows the current view again, in another language. */
export function drawHeader(place, redraw) {
  const other = language() === "ja" ? "en" : "ja";
  const translate = async () => {
    preferences.set("language", other);
    await redraw();
    document.getElementById("language").focus({ preventScroll: true });
  };
  document.documentElement.lang = language();
  fill(document.getElementById("site-header"),
    button(say("nav.skip"), () => document.getElementById("view").focus(), "skip"),
    h("div.bar",
      h("a.brand", { href: "#/" }, h("img", { src: "/static/icon.svg", alt: "", width: 24, height: 24 }), "debate"),
      h("nav.tabs", { "aria-label": say("nav.label") }, Object.entries(PLACES).map(([name, href]) =>
        h("a", { href, "aria-current": name === place && "page" }, say(`nav.${name}`)))),
      h("div.switches",
        button({ en: "English", ja: "日本語" }[other], translate, "plain", { id: "language", lang: other }),
        themeSwitch())));
}

function themeSwitch() {
  const system = () => (systemIsDark.matches ? "dark" : "light");
  const opposite = () => ((preferences.get("theme") ?? system()) === "dark" ? "light" : "dark");
  const control = button("", () => {
    // Choosing what the system shows anyway goes back to following it.
    preferences.set("theme", opposite() === system() ? null : opposite());
    apply();
  }, "plain");
  const apply = () => {
    document.documentElement.dataset.theme = preferences.get("theme") ?? "system";
    control.textContent = say(`nav.${opposite()}`);
  };
  systemIsDark.onchange = apply;
  apply();
  return control;
}
