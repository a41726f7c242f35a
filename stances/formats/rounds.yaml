# Every seat speaks at once in every round. `brief` is the task of a side in the lean prompt of a local model.
# It is in English even for Japanese, which takes fewer tokens.
first:
  label: {en: Opening, ja: 立論}
  task:
    en: Give your opening speech, with your two or three strongest points.
    ja: 最も重要な論点を二つか三つ挙げて、立論してください。
  brief:
    en: Give your best reason and an everyday example.
    ja: Give your best reason and a concrete consequence.
then:
  - label: {en: Rebuttal, ja: 反論}
    task:
      en: Answer the strongest point that the others made last, naming it. Then add something that has not been said. Do not repeat yourself.
      ja: 直前に他の発言者が述べた最も強い論点を挙げて応答し、まだ出ていない論点を加えてください。同じ内容を繰り返してはいけません。
    brief:
      en: Start with "My opponent claims", refute that claim, and add a new reason.
      ja: Your opponent said 「{point}」. Restate that briefly, then start a sentence with 「しかし」 and give a new reason for your position.
last_from: 3  # rounds
last:
  label: {en: Closing, ja: 最終弁論}
  task:
    en: Give your closing speech in fresh words. Answer the last point made against you, name the clash that decides the debate, and say how it comes out.
    ja: 最終弁論として、直前の反論に答え、勝敗を分ける争点とその帰結を、これまでと違う言葉で述べてください。
  brief:
    en: Start with "Even if", name your opponent's latest point, and say why yours matters more.
    ja: Your opponent said 「{point}」. Restate that briefly, then start a sentence with 「しかし」 and give the strongest reason for your position.
