# Opening, rebuttal and closing. Seats speak in turn, each hearing those before it.
first:
  label: {en: Opening, ja: 立論}
  in_turn: true
  task:
    en: Give your opening speech, with your two or three strongest points.
    ja: 最も重要な論点を二つか三つ挙げて、立論してください。
then:
  - label: {en: Rebuttal, ja: 反駁}
    in_turn: true
    task:
      en: Take the others' main points one by one and answer them. Do not repeat your opening.
      ja: 他の発言者の主な論点を一つずつ取り上げて応答してください。立論を繰り返してはいけません。
last:
  label: {en: Closing, ja: 最終弁論}
  in_turn: true
  task:
    en: Give your closing speech in fresh words. Name the clash that decides the debate and say how it comes out. Bring no new argument.
    ja: 最終弁論として、勝敗を分ける争点とその帰結を、これまでと違う言葉で述べてください。新しい論点を出してはいけません。
