# For advisers, who have no side. It takes the place of `rounds` when the seats are personas.
first:
  label: {en: First advice, ja: 最初の助言}
  task:
    en: Say what you would do, and give your two or three main reasons.
    ja: 自分ならどうするかと、その主な理由を二つか三つ述べてください。
then:
  - label: {en: Discussion, ja: 意見交換}
    task:
      en: Say what you take from the other advisers, where you still differ and why. If they have changed your advice, say how. Do not repeat yourself.
      ja: 他の助言者の意見から取り入れる点と、なお意見が違う点とその理由を述べてください。助言を改める場合は、どう改めるかを述べてください。同じ内容を繰り返してはいけません。
last_from: 3  # rounds
last:
  label: {en: Final advice, ja: 最終的な助言}
  task:
    en: Give your final advice in fresh words, with any condition on which you insist. Agree with the others wherever they are right.
    ja: 最終的な助言と、譲れない条件があればそれを、これまでと違う言葉で述べてください。他の助言者が正しい点には同意してください。
