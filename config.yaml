# The shipped defaults. Your own config.yaml needs only the keys that you change; flags win over both.

# The default seats, in order. `agents` says how many are taken. A seat is a stance, or STANCE=MODEL.
# Seats without a model take the providers below in turn, among those with a key; with no key, the embedded model.
seats: [for, against, neutral, user-advocate]
agents: 3
rounds: 3
format: rounds     # rounds, oxford, cross-exam, panel, or a file of your own in stances/formats/
enforce: repair    # off, prompt, clean or repair
repairs: 2         # new drafts for a turn that drifts
moderator: null    # a model, or a list for a panel; null chooses one
judge: null        # a model or "off"; null chooses a cheap one
run_ahead: true    # on hosted models, start the next round while the judge reads this one
fallback: []       # models to try, in order, when one keeps failing
out: reports

# What a seat hears: the last rounds, cut at sentence ends to fit the tokens.
context:
  rounds: 2
  tokens: 3000

# Documents are shown whole up to this size, if the model's window has room. Beyond it, seats get extracts and search.
documents:
  tokens: 60000

# What a seat is told of the rounds before those: a summary, commitments and recalled passages.
memory:
  tokens: 400      # for all three; 0 switches the memory off
  # The model that searches the memory and long documents by meaning: `local`, `off`, or one such as
  # openai:text-embedding-3-small. null means `local` where the embedded model is in use, and `off` elsewhere.
  embedding: null

# How each family of models is asked. Every profile that matches applies, later ones over earlier ones.
#   sampling      sent only where the model accepts it (see `capabilities`)
#   order         one more rule, against the family's habit
#   cleaning      more groups from stances/cleaning/
#   words         the length asked for (150); max_tokens is the hard cap (1200)
#   reads_tokens  the most transcript that it is given at once (24000)
#   lean          prompts, judge and verdict that use few tokens; `words` is then 50 unless it is given
#   anchor        a lean reply may be pre-filled with the seat's side
#   languages     the only ones that it can write
# `lean` and `anchor` need the embedded model, or a server that identifies itself as Ollama or llama.cpp.
profiles:
  servers:
    models: ["ollama:*", "llamacpp:*"]
    sampling: {temperature: 0.4}
    lean: true
    anchor: true
  gpt:
    models: ["openai:*", "*gpt-*"]
    sampling: {temperature: 0.3, top_p: 0.8, frequency_penalty: 0.5}
    order:
      en: Never say that this is only one view, or that opinions differ.
      ja: 「これは一つの見方にすぎない」「意見は分かれる」などと述べてはいけません。
    cleaning: [gpt]
  claude:
    models: ["anthropic:*", "*claude*"]
    sampling: {temperature: 0.4, top_p: 0.9}
    order:
      en: Do not hedge, and do not let the others persuade you. Other speakers supply the balance; you serve the reader by keeping your stance.
      ja: 言葉を濁さず、他の発言者に説得されないでください。バランスは他の発言者が担います。立場を守ることが読み手の役に立ちます。
    cleaning: [claude]
  gemini:
    models: ["google:*", "*gemini*"]
    sampling: {temperature: 0.2, top_p: 0.7}
    order:
      en: Be concrete. Speak of people, money, time and consequences, not of philosophy or of what the question really means.
      ja: 具体的に述べてください。哲学や問いの本質ではなく、人、費用、時間、結果について論じてください。
    cleaning: [gemini]
  embedded:
    models: ["local:*"]
    sampling: {temperature: 0.4}
    words: 50
    max_tokens: 400
    reads_tokens: 2400
    lean: true
    anchor: true
  reasoning:  # these always think first, so their first token is never the answer
    models: ["*gpt-oss*", "*deepseek-r1*", "*qwq*", "*thinking*"]
    lean: false
  smollm:
    models: ["*smollm2*", "*smollm-*"]
    languages: [en]

# The embedded model. `local` is the first of `models` that is on disk, or else the first that can be downloaded.
local:
  models:
    - ibm-granite/granite-3.3-2b-instruct-GGUF:Q4_K_M
    - ibm-granite/granite-3.3-2b-instruct
    - Qwen/Qwen3-4B-GGUF:Q4_K_M
    - ibm-granite/granite-3.3-8b-instruct-GGUF:Q4_K_M  # the step up, for a GPU or many cores
    - ibm-granite/granite-3.3-8b-instruct
  context_tokens: 6144  # shared by the requests that run at once; a lean model holds two such contexts
  parallel: 4
  threads: null         # null: one for each core

# Services with an SDK of their own, written `openai:NAME`, `anthropic:NAME` and `google:NAME`.
# `default` debates and `cheap` does the small jobs. `scorer` scores an evaluation in which both of those take part.
# The first key variable that is set is used.
providers:
  openai:
    default: gpt-6.1-terra
    cheap: gpt-6-luna
    scorer: gpt-5.4-mini
    key_variables: [OPENAI_API_KEY]
  anthropic:
    default: claude-sonnet-5-5
    cheap: claude-haiku-5-5
    scorer: claude-haiku-4-5
    key_variables: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN]
  google:
    default: gemini-4-hydrogen
    cheap: gemini-3.5-flash-lite
    scorer: gemini-3.8-flash
    key_variables: [GOOGLE_API_KEY, GEMINI_API_KEY]

# Servers that speak OpenAI's Chat Completions, written `ENDPOINT:NAME`.
# `key_variable` names the environment variable that holds the key; without it, no key is sent.
# `host_variable` names one that, when set, replaces the host and port of `base_url`.
endpoints:
  ollama: {base_url: "http://127.0.0.1:11434/v1", host_variable: OLLAMA_HOST}
  llamacpp: {base_url: "http://127.0.0.1:8080/v1"}
  vllm: {base_url: "http://127.0.0.1:8000/v1"}
  openrouter: {base_url: "https://openrouter.ai/api/v1", key_variable: OPENROUTER_API_KEY}
  mistral: {base_url: "https://api.mistral.ai/v1", key_variable: MISTRAL_API_KEY}

# Your own SearXNG server for --web, such as http://127.0.0.1:8888. With null, --web uses Anthropic's or OpenAI's search.
searxng: null

# What each model accepts. Every pattern that matches applies; on a clash, the more specific one wins.
#   sampling       the sampling parameters that may be sent
#   effort         the reasoning effort (Gemini: thinking level) to ask for; null sends none
#   thinking       Anthropic's thinking type; null sends none
#   thinking_room  tokens added to the output cap, which thinking spends too
#   pictures       whether it can see, and so may transcribe pictures and scanned pages
#   context_tokens its context window, in place of the service's figure
# A setting that the service refuses is dropped, with a notice.
capabilities:
  "*": {sampling: [temperature, top_p, frequency_penalty, presence_penalty], thinking_room: 2048}

  # Ollama and llama.cpp let a model think unless they are told not to. gpt-oss cannot be stopped.
  "ollama:*": {effort: none}
  "llamacpp:*": {effort: none}
  "ollama:*gpt-oss*": {effort: low}
  "llamacpp:*gpt-oss*": {effort: low}

  # GPT takes sampling parameters only while it does not reason.
  "openai:gpt-4*": {thinking_room: 0}
  "openai:gpt-4[o.]*": {pictures: true}
  "openai:gpt-[5-9]*": {pictures: true}
  "openai:gpt-5.4*": {thinking_room: 0}
  "openai:gpt-5.4-pro*": {sampling: [], thinking_room: 8192}
  "openai:gpt-5.5*": {effort: none, thinking_room: 0}
  "openai:gpt-5.5-pro*": {sampling: [], effort: null, thinking_room: 8192}
  "openai:gpt-5.6*": {effort: none, thinking_room: 0}
  "openai:gpt-6*": {sampling: [], effort: low, thinking_room: 4096}
  "openai:gpt-6-sol*": &reasoning_off
    sampling: [temperature, top_p, frequency_penalty, presence_penalty]
    effort: none
    thinking_room: 0
  "openai:gpt-6-luna*": *reasoning_off
  "openai:gpt-6.1-terra*": *reasoning_off

  # Anthropic's current API version refuses sampling parameters on every model.
  "anthropic:*": {sampling: [], effort: low, thinking_room: 4096, pictures: true}
  "anthropic:claude-haiku-4-5*": {effort: null, thinking_room: 0}
  "anthropic:claude-sonnet-4-6*": {effort: null, thinking_room: 0}
  "anthropic:claude-haiku-5-5*": &thinking_off {effort: null, thinking: disabled, thinking_room: 0}
  "anthropic:claude-sonnet-5": *thinking_off
  "anthropic:claude-opus-5": *thinking_off
  "anthropic:claude-sonnet-5-5*": {thinking: between_tools, thinking_room: 1024}

  # Current Gemini models ignore temperature and top_p and refuse penalties, so none is sent.
  "google:*": {sampling: [], effort: low, thinking_room: 4096, pictures: true}
  "google:gemini-2*": {sampling: [temperature, top_p], effort: null}
  "google:gemini-3.5-flash-lite*": {effort: null}  # its default, `minimal`, is less than `low`

# How a lean moderator's token odds become probabilities, by the most specific pattern. docs/verdict.md explains it.
#   first, final   the weights of its log-odds before and after a debate with documents; speeches: that of both without any
#   alone          the weight of an answer that is not pooled; sampled: that of an evaluation's `vote`
#   fitted_on      the number of questions; with it, a yes-or-no verdict of fact on documents is called calibrated
#   bias           its lean to the motion in log-odds, by language: for a `question`, or without documents
#                  for a `judgment` ("Should we?") or a `statement`
calibration:
  "local:ibm-granite/granite-3.3-2b-instruct*":
    fitted_on: 92
    first: 0.01
    final: 0.351
    alone: 0.339
    sampled: 0.255
    bias:
      judgment:
        en: {final: -4.03, first: -4.19}
        ja: {final: -3.61, first: -4.45}
      question:
        en: {final: -1.74, first: -1.74, sampled: -0.95}
        ja: {final: -1.48, first: -1.48, sampled: -0.87}
      statement:
        en: {final: -1.58, first: 1.77}
        ja: {final: -2.29, first: -0.47}

# USD per million tokens, for models whose price genai-prices lacks or has wrong. Patterns work as above:
#   "vllm:my-model": {input: 0.2, output: 0.6}
prices: {}

limits:
  attempts: null             # requests for one reply; null is 3, or 8 in an overload with no fallback
  backoff_seconds: 1         # the first wait; it doubles each time, plus up to a quarter of jitter
  max_wait_seconds: 60       # the longest single wait
  deadline_seconds: 300      # for one request, not counting a server's queue; the embedded model has none
  concurrency: 16            # requests at once per account; halved on a 429, regained on success
  requests_per_minute: null  # per account; null is no limit

# What `debate serve` accepts.
web:
  max_running: 500        # debates and coachings at once; more are refused
  max_rounds: 50
  max_body_megabytes: 20  # one request, its sources included
  hosts: []               # more names under which it may be reached, such as a proxy's; only with a token

# How long replies are kept. 0 switches a layer off.
cache:
  memory_hours: 24
  disk_days: 7
