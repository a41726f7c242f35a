// A debate's state, built from the server's messages. Nothing here touches the page.

export class Debate {
  plan = null;
  status = "running";
  reason = null;
  /** The code of the error that stopped it. */
  code = null;
  /** The model that the error names. */
  failedModel = null;
  /** Whether the latest turn that was judged has no judgment, because the judge failed. */
  judgeFails = false;
  /** The speeches that were answered from the cache, and those that were not. */
  speeches = { cached: 0, sent: 0 };
  claims = [];
  /** The results of research, by their ids. */
  evidence = new Map();
  /** When a debate on a local model is expected to end, or null. */
  endsAt = null;
  /** Whether the seats' options came from the models. */
  hasProposals = false;
  answers = [];
  /** When the server last sent anything. */
  heardAt = Date.now();
  motion = null;
  verdict = null;
  /** The `waiting` message, while a person is to speak. */
  humanTurn = null;
  /** Null if any call's price is unknown. */
  cost = 0;
  /** By their text. */
  notices = new Map();
  /** The retry or the download that holds it up. */
  note = null;
  /** By agent. */
  drafts = new Map();
  /** The last round that has begun. */
  round = 0;
  /** Whether anything was seen live, and not only read from the log. */
  witnessed = false;
  #turns = new Map();
  #lookups = new Map();

  turn(round, agent) {
    return this.#turns.get(`${round} ${agent}`);
  }

  /** What a seat, or the moderator (null), looked up before this round. */
  lookups(round, agent) {
    return this.#lookups.get(`${round} ${agent}`);
  }

  seat(agent) {
    return this.plan.seats.find((seat) => seat.agent === agent);
  }

  get models() {
    const { seats, moderators, judge } = this.plan;
    return [...new Set([...seats.map((seat) => seat.model), ...moderators, judge])].filter((model) => model && model !== "human");
  }

  get running() {
    return this.status === "running";
  }

  get prefilled() {
    return [...this.#turns.values()].some((turn) => turn.attempts[turn.kept]?.anchor);
  }

  get isReplay() {
    return this.status === "complete" && this.speeches.cached > 0 && this.speeches.sent === 0;
  }

  isHeard(round) {
    return this.plan.seats.every(({ agent }) => this.turn(round, agent)?.text);
  }

  apply(message) {
    this.heardAt = Date.now();
    switch (message.type) {
      case "plan":
        this.plan = message;
        this.#forgetLive(); // the server sends it again on every connection
        break;
      case "changed":
        [this.reason, this.code, this.failedModel] = [message.reason, message.code, message.model];
      // falls through
      case "end":
        this.status = message.status;
        this.#forgetLive();
        break;
      case "options":
        [this.plan, this.hasProposals] = [message.plan, true];
        break;
      case "asked":
      case "evidence":
        this.#research(message);
        break;
      case "motion":
      case "verdict":
        this[message.type] = message;
        break;
      case "claims":
        this.claims = message.claims;
        break;
      case "answered":
        this.answers.push(message);
        break;
      case "extended":
        this.plan = message.plan;
        this.verdict = { ...this.verdict, outdated: true };
        break;
      case "analysed":
        this.verdict = { ...this.verdict, summary: message.summary, lacks_analysis: false };
        break;
      case "turn":
        this.#turns.set(`${message.round} ${message.agent}`, message);
        this.drafts.delete(message.agent);
        if (this.humanTurn?.agent === message.agent) this.humanTurn = null;
        this.note = null;
        this.judgeFails = message.attempts[message.kept]?.reading?.failed ?? this.judgeFails;
        this.round = Math.max(this.round, message.round);
        break;
      case "draft":
        this.drafts.set(message.agent, { ...message, text: "" });
        this.#witness(message.round);
        break;
      case "preview": {
        const draft = this.drafts.get(message.agent);
        if (draft) this.drafts.set(message.agent, { ...draft, text: draft.text + message.text });
        break;
      }
      case "waiting":
        this.humanTurn = message;
        this.#witness(message.round);
        break;
      case "called":
        if (message.purpose === "speech" && !message.call.error) this.speeches[message.call.cached ? "cached" : "sent"]++;
        break;
      case "progress":
        this.cost = message.cost_usd;
        this.endsAt = message.seconds_left && Date.now() + 1000 * message.seconds_left;
        break;
      case "note":
      case "notice":
        if (["retry", "download"].includes(message.code)) this.note = message;
        else this.notices.set(message.text, message);
        break;
    }
  }

  #research({ inquiry: { round, agent, question }, lookups = [], evidence = [] }) {
    for (const each of evidence) this.evidence.set(each.id, each);
    if (question) return;
    const found = (lookup) => evidence.filter((each) => each.request === lookup.text);
    const earlier = (this.lookups(round, agent) ?? []).map((lookup) => (lookup.found.length ? lookup : { ...lookup, found: found(lookup) }));
    this.#lookups.set(`${round} ${agent}`, [...earlier, ...lookups.map((lookup) => ({ ...lookup, found: [] }))]);
    if (agent) this.round = Math.max(this.round, round);
  }

  #witness(round) {
    this.witnessed = true;
    this.round = Math.max(this.round, round);
  }

  #forgetLive() {
    this.drafts.clear();
    this.humanTurn = this.note = null;
  }
}
