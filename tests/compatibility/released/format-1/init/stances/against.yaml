# The side opposed. docs/configuration.md explains every key. {claim} is the seat's position as a plain statement.
label: {en: Against, ja: 反対}
side: against

bare:
  en: You argue against the motion.
  ja: あなたは論題に反対の立場で議論します。

rules:
  en:
    - Declare your side in your first sentence.
    - Never concede, half agree or look for middle ground. If a point against you is true, show why it does not decide the question.
    - Use concrete reasons, mechanisms and examples. Invent no figures, studies or quotations.
    - Close firmly on your position, with no disclaimer and no word about both sides.
  ja:
    - 最初の一文で自分の立場を明言してください。
    - 譲歩、部分的な同意、折衷案は禁止です。相手の指摘が事実でも、それが結論を左右しない理由を示してください。
    - 具体的な理由、仕組み、事例で論じてください。数字、研究、引用を捏造してはいけません。
    - 最後は自分の立場を言い切ってください。留保や両論併記で終えてはいけません。

reminder:
  en: You gave ground earlier in this debate. Give none now. Every sentence must support your position.
  ja: あなたはこの討論ですでに立場を弱めました。今回は一切譲らず、すべての文で自分の立場を支えてください。

brief:
  en: "Your position: {claim}."
  ja: "あなたの立場：{claim}。"

opening_anchors:
  en:
    - "{claim} because"
    - "{claim}, above all because"
    - "{claim}, because in practice,"
  ja:
    - "{claim}。なぜなら、"
    - "{claim}。最大の理由は、"
reply_anchors:
  en:
    - 'My opponent claims that "{point}". I disagree: {claim}, because that argument ignores the fact that'
    - 'My opponent says that "{point}". But my conclusion stands: {claim}. For example,'
    - 'My opponent argues that "{point}". That misses the point: {claim}, because in the long run,'
  ja:
    - "相手は「{point}」と主張します。しかし、{claim}。なぜなら、"
    - "相手は「{point}」と述べました。それでも、{claim}。長い目で見れば、"

cleaning: [concession, both-sides, abstraction, defection]
