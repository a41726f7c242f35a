# Openings, then questions and the answers to them. An even number of rounds ends on a closing.
first:
  label: {en: Opening, ja: 立論}
  task:
    en: Give your opening speech, with your two or three strongest points.
    ja: 最も重要な論点を二つか三つ挙げて、立論してください。
then:
  - label: {en: Questions, ja: 質疑}
    expects: questions
    task:
      en: Make no speech in this round. Ask one or two short, pointed questions that expose the weakest step in what the others said.
      ja: このラウンドでは演説をせず、他の発言者の主張の最も弱い点を突く短い質問を、一つか二つしてください。
  - label: {en: Answers, ja: 応答}
    expects: answers
    task:
      en: Answer each question that was put to you, directly. Name the question, answer it, and do not change the subject.
      ja: あなたへの質問に一つずつ正面から答えてください。どの質問への答えかを示し、話をそらしてはいけません。
last:
  label: {en: Closing, ja: 最終弁論}
  task:
    en: Give your closing speech in fresh words, saying what the answers showed. Bring no new argument.
    ja: 最終弁論として、質疑で明らかになったことを述べてください。新しい論点を出してはいけません。
