// The page's language, and its phrases, dates and figures.

import { preferences } from "./storage.js";
import en from "./wording/en.js";
import ja from "./wording/ja.js";

const WORDING = { en, ja };

export function language() {
  const wanted = [preferences.get("language"), ...navigator.languages.map((tag) => tag.slice(0, 2).toLowerCase())];
  return wanted.find((code) => Object.hasOwn(WORDING, code)) ?? "en";
}

/** The phrase `section.name`, or undefined. Names may come from the server, which can know more of them. */
export function phrase(key) {
  const [, section, name] = /^(\w+)\.(.*)/s.exec(key);
  const phrases = WORDING[language()][section];
  return Object.hasOwn(phrases, name) ? phrases[name] : undefined;
}

export function say(key, values = {}) {
  const text = (values.count === 1 && phrase(`${key}_one`)) || (phrase(key) ?? key.split(".")[1]);
  return text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function money(usd) {
  if (usd == null) return say("common.unknown");
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function percent(share) {
  if (share == null) return "–";
  // 99.6% must not pass for all, nor 0.4% for none.
  const nearEdge = (share > 0 && share < 0.01) || (share > 0.99 && share < 1);
  return `${nearEdge ? Math.min(Math.max(Math.round(1000 * share), 1), 999) / 10 : Math.round(100 * share)}%`;
}

export function moment(time) {
  return new Date(time).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" });
}
