// What the form holds, and the request that it makes.

import { drafts } from "../storage.js";

export const MIN_SEATS = 2;
export const MAX_SEATS = 4;

export class StartForm {
  constructor(defaults) {
    this.defaults = defaults;
    this.values = {
      seats: defaults.seats.slice(0, defaults.agents).map(seatOf),
      rounds: defaults.rounds,
      format: defaults.format,
      options: "",
      advisers: "",
      context: "",
      web: false,
      words: "",
      budget: "",
      moderator: "",
      judge: "",
      ...drafts.get("start"),
    };
  }

  set(changes) {
    // Only what was changed is kept, so that the rest follows the server's defaults.
    drafts.set("start", { ...drafts.get("start"), ...changes });
    Object.assign(this.values, changes);
  }

  get options() {
    return lines(this.values.options);
  }

  get advisers() {
    return this.comparing ? [] : lines(this.values.advisers);
  }

  /** Two or more advisers take the place of the stances. A single one joins them. */
  get isPanel() {
    return this.advisers.length >= MIN_SEATS;
  }

  get comparing() {
    return this.options.length >= MIN_SEATS && this.options.length <= MAX_SEATS;
  }

  /** With options, there is one seat for each, whatever stances were chosen. */
  get seats() {
    if (this.isPanel) return this.advisers.map((line, index) => ({ adviser: line.split(/[:：]/)[0].trim(), model: this.#seatAt(index).model }));
    if (!this.comparing) return this.values.seats;
    return this.options.map((option, index) => ({ stance: "for", option, model: this.#seatAt(index).model }));
  }

  changeSeat(index, changes) {
    const seats = Array.from({ length: Math.max(index + 1, this.values.seats.length) }, (_, place) => this.#seatAt(place));
    this.set({ seats: seats.with(index, { ...seats[index], ...changes }) });
  }

  addSeat() {
    const { seats } = this.values;
    const free = this.defaults.seats.map(seatOf).find(({ stance }) => !seats.some((seat) => seat.stance === stance));
    this.set({ seats: [...seats, free ?? this.#seatAt(seats.length)] });
  }

  removeSeat(index) {
    this.set({ seats: this.values.seats.toSpliced(index, 1) });
  }

  request() {
    const { rounds, format, budget, moderator, judge, context, web, words } = this.values;
    return {
      agents: this.seats.map(({ adviser, stance = adviser, model }) => (model ? `${stance}=${model}` : stance)),
      personas: this.advisers,
      context,
      web,
      words: words === "" ? null : Number(words),
      rounds: Number(rounds),
      format,
      options: this.options,
      budget: budget === "" ? null : Number(budget),
      moderator: moderator || null,
      judge: judge || null,
    };
  }

  #seatAt(index) {
    return this.values.seats[index] ?? seatOf(this.defaults.seats[index % this.defaults.seats.length]);
  }
}

function lines(text) {
  return text.split("\n").map((line) => line.trim()).filter(Boolean);
}

function seatOf(written) {
  const [stance, ...model] = written.split("=");
  return { stance: stance.trim(), model: model.join("=").trim() };
}
