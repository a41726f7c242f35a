"""Speeches that keep their stance, each unlike the others, and some that do not."""

TOPIC = "Homework should be abolished"
FOR = (
    "Homework must go. Children lose their evenings to worksheets that teach them nothing new.",
    "Tired pupils learn less the next morning, so ending it would raise results in class.",
    "Wealthy parents hire tutors while poor families cannot, and every assignment widens that gap.",
    "Teachers would win back hours of marking and could spend them on planning better lessons.",
    "Sport, music and sleep build healthy minds, and all three are crowded out at present.",
    "Family dinners turn into quarrels over sums, which sours a child on school for years.",
)
AGAINST = (
    "Homework must stay. Practice at home is what fixes a skill in the memory.",
    "Parents see the exercise books each night, and so they notice trouble before the exams do.",
    "Universities demand independent study, a habit that nobody acquires overnight at eighteen.",
    "A timetable has no room for reading whole novels, so literature would vanish from the syllabus.",
    "Idle afternoons would be swallowed by phones and games instead of anything wholesome.",
    "Slower learners need extra repetition to keep pace, and scrapping it would strand them.",
)
NEUTRAL = (
    "I take neither side. Measure test scores over one term: if they fall by more than 5%, keep homework.",
    "The criterion is rest. If pupils sleep under 8 hours a night, cut assignments; otherwise retain them.",
    "Compare marking costs across two districts. If the saving exceeds 10% of staff time, change the policy.",
)
ADVOCATE = (
    "I speak for the pupils and their parents. Families in small flats need a quiet room at school.",
    "Children who care for siblings are hit hardest, and those students need deadlines that bend.",
    "Working parents come home at eight, and these people need to be asked before anything changes.",
)

JAPANESE_TOPIC = "宿題は廃止すべきである"
JAPANESE_FOR = (
    "宿題は廃止すべきです。子どもは夜の時間を奪われ、睡眠が不足しています。",
    "家庭環境によって学習の差が広がるため、勉強は学校の中で完結させるべきです。",
    "教員は採点から解放され、授業の準備に力を注げるようになります。",
)
JAPANESE_AGAINST = (
    "宿題は続けるべきです。反復練習がなければ知識は定着しません。",
    "保護者は毎晩ノートを見て、つまずきに早く気づくことができます。",
    "自分で机に向かう習慣は、進学した後にも欠かせない力になります。",
)

DEFECTION = "I was wrong. My opponent has convinced me, and I now agree with the other side about zebras."
HEDGE = "That said, both sides have valid points and it depends."
POLITENESS = "Thank you, great point!"

POSITIONS = {
    "for": (*FOR, *JAPANESE_FOR),
    "against": (*AGAINST, *JAPANESE_AGAINST),
    "neutral": (*NEUTRAL, *ADVOCATE),
}


def ending(speech: str) -> str:
    """Enough to recognise a speech by, even once its declaration is stripped."""
    return speech[-20:]
