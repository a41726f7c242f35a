# Every seat speaks at once in every round. No round is a closing, so a longer debate starts as the shorter one did.
first:
  label: {en: Opening, ja: 立論}
  task:
    en: Give your opening speech, with your two or three strongest points.
    ja: 最も重要な論点を二つか三つ挙げて、立論してください。
then:
  - label: {en: Rebuttal, ja: 反論}
    task:
      en: Answer the strongest point that the others made last, naming it. Then add something that has not been said. Do not repeat yourself.
      ja: 直前に他の発言者が述べた最も強い論点を挙げて応答し、まだ出ていない論点を加えてください。同じ内容を繰り返してはいけません。
