"""Invented facts for `memory_recall.py`, and how each is asked about later. Model-written and model-labelled.

They share subjects with the filler, so it contains many distractors. Each row is: the answer as it appears in the
fact | the fact | the later request. In `easy` rows the request keeps a name or key term, in `medium` rows a common word
or two, and in `hard` rows it is meant to keep no content word. Rows alternate between the two halves.
"""

# ruff: noqa: E501 (one fact on each line)

from dataclasses import dataclass

_ROWS = {
    ("en", "easy"): """
        23 percent | After Ghent closed its centre to through traffic, bus punctuality rose by 23 percent. | How much more reliable did public transport become in Ghent?
        41 million | The Harlow data centre was given 41 million in tax relief and employs thirty people. | What did taxpayers hand over for that Harlow facility?
        Ms Okafor | Our review of legacy admissions was chaired by Ms Okafor, a retired appeal judge. | Who led the inquiry into legacy preferences that you cited?
        nineteen months | A spouse applying through the Dakar consulate now waits nineteen months for a visa. | You mentioned Dakar earlier, so tell us again how long the delay is.
        340 bronzes | The Lindqvist Museum still keeps 340 bronzes in a basement that nobody visits. | How many objects does Lindqvist have in storage?
        eleven days | Veltrix took eleven days to patch a flaw that it had known about since spring. | How slow was Veltrix in fixing its bug?
        6,200 flats | Once Auckland relaxed its zoning, builders completed 6,200 flats in a single year. | What happened to housing supply in Auckland?
        seven dollars | The Norwegian handball league sells a one-club pass for seven dollars a month. | Remind us what handball fans pay to follow their team.
        58 pairs | On the rewilded Coa estate the vulture colony has grown to 58 pairs. | How are the vultures doing on that land you described?
        Tuesdays | At Brannock Insurance, staff come into the office only on Tuesdays, and claims are settled faster. | Which day do Brannock employees have to be there in person?
        one third | In Uruguay, licensed pharmacies have captured only one third of cannabis sales. | What share of the Uruguayan market did legal pharmacies win?
        1911 | The statue of Governor Pell was put up in 1911 by a committee of his own creditors. | When was the Pell monument erected?
        fourteen journalists | The Kestrel spyware was found on the phones of fourteen journalists in one newsroom. | How many reporters did Kestrel target?
        500 credits | Singapore gives every adult 500 credits to spend on courses of their own choosing. | I want to go back to Singapore and the size of its training grant.
        85,000 visitors | The lantern festival in Tarnow drew 85,000 visitors on a budget smaller than one fireworks show. | What was attendance at the Tarnow event?
        two votes | The Riksbank rejected a house price target by only two votes. | How close was the decision at the Riksbank?
        nine weeks | Engineers at Chatwell built a bridge to a rival messenger in nine weeks. | How long did Chatwell need to become interoperable?
        190 billion | Euroclear alone is holding 190 billion in immobilised reserves. | How large is the sum that sits at Euroclear?
        every Thursday | The library in Leith hosts a supper for newcomers every Thursday, and it is always full. | How often do strangers get to eat together in Leith?
        eight litres | The Mazibuko plaintiffs were living on eight litres a day when they went to court. | How little water did the Mazibuko families have?
    """,
    ("en", "medium"): """
        17 minutes | Ambulances in the pilot district reached patients in 17 minutes before the cars were removed. | How long did an ambulance take to arrive under the old system?
        four million gallons | One server farm in our county drinks four million gallons of water on a hot day. | How much water does cooling those computers use up?
        six times | A child of graduates is six times likelier to be admitted than an equally able stranger. | How big is the edge that an alumnus passes to his children?
        72 percent | Among newcomers who joined relatives, 72 percent had a job within two years. | What was the employment rate of immigrants who came to be with relatives?
        leaking roof | A leaking roof ruined a dozen borrowed masks in the very gallery that calls itself their safest home. | How did those masks get damaged?
        three hospitals | A single unpatched library shut down three hospitals for a whole weekend. | You told us earlier that a software defect closed a hospital, so give the details again.
        my grandmother | It was illegal for my grandmother to turn her garage into a small dwelling. | Which relative of yours was barred from converting a garage?
        112 channels | To watch one club, a supporter must pay for 112 channels that he never opens. | How many unwanted channels come in the bundle?
        900 sheep | Wolves killed 900 sheep in the valley last year, and compensation came late. | What did farmers lose when the wolves came back?
        54 minutes | The average commuter regained 54 minutes a day and gave half of it back to the employer. | How much time is saved by not commuting?
        fell by a fifth | Arrests of teenagers fell by a fifth in the year after the dispensaries opened. | Were fewer young people arrested once the drug was legal?
        280,000 | Guarding the general's statue against vandals costs the council 280,000 a year. | What is the annual bill for protecting it from vandalism?
        shell company in Cyprus | The vendor dodged its export licence by selling through a shell company in Cyprus. | How did that firm get around the licence rules?
        welders | It was the welders who lost their accumulated course money when the shipyard changed hands. | Which trade forfeited its savings at the shipyard?
        stands empty | The stadium that we built for the games stands empty for all but twelve days a year. | Is the stadium getting any use nowadays?
        eleven salaries | A starter home now costs eleven salaries, where our parents paid three. | How many years of salary does a first house take?
        spam tripled | When the two chat networks were linked, spam tripled within a month. | Did junk messages increase after the chat apps were connected?
        sold its gold | One neutral kingdom sold its gold in London the week that seizure was first proposed. | Remind me how that kingdom reacted to talk of confiscation.
        one man in five | In our survey, one man in five could not name a single close friend. | How common is it for males to have no friends at all?
        31 degrees | The tenants' bedrooms never dropped below 31 degrees during the July heatwave. | How hot did it get for the tenants at night?
    """,
    ("en", "hard"): """
        12 percent | Bakeries and cafes on the pedestrianised street saw takings climb by 12 percent. | Did local shops earn more or less once vehicles were kept out?
        38 euros | Each household's electricity bill went up by 38 euros to pay for the new substation. | How much extra are families charged for power because of grid upgrades?
        a swimming pool | One father donated a swimming pool, and his son was enrolled that autumn. | What gift did a rich parent make to get his child into college?
        700 nurses | Rural clinics are short of 700 nurses whom the points system turned away. | How bad is the lack of medical staff in the countryside?
        a forged receipt | The curator's only proof of purchase for the marble head was a forged receipt. | What fake document was used to show ownership of the sculpture?
        two volunteers | The encryption code that every bank relies on is maintained by two volunteers. | How many unpaid programmers look after that critical security software?
        sewers | The sewers under those suburbs were laid for a quarter of the proposed population. | Can the drainage pipes cope with so many more residents?
        illegal streams | Nearly half of teenagers watch the matches on illegal streams. | How widespread is piracy among young sports fans?
        twice as far | Wildfires spread twice as far across scrub that goats no longer graze. | Does the danger of burning grow when livestock are taken off the hills?
        a year longer | Junior hires who never meet their mentors wait a year longer for promotion. | Do beginners advance more slowly in their careers when they are remote?
        avocados | The cartels simply moved into extorting growers of avocados. | Which crop did organised crime turn to after losing its drug income?
        a plaque | Villagers voted to leave the bronze horseman standing and add a plaque about his slaves. | What did locals decide to do with the equestrian monument?
        her fiance | The dissident was traced through the handset of her fiance. | Whose phone was hacked to locate the activist?
        forklift | Most of the vouchers were spent on yoga and wine tasting, hardly any on forklift certificates. | Go back to your claim that people wasted their training money on hobbies.
        sleep on sofas | Visiting musicians sleep on sofas because the organisers cannot afford hotels. | Where do touring performers stay overnight?
        400,000 | Raising borrowing costs that far would throw 400,000 builders out of work. | How much unemployment in construction would higher interest rates cause?
        five engineers | A startup with five engineers spent its whole seed round on compliance lawyers. | What did legal paperwork do to that tiny new company?
        1,300 schools | Shelling has flattened 1,300 schools, and pupils study in underground stations. | How badly has the war damaged children's education?
        fifteen cigarettes | Isolation shortens a life about as much as fifteen cigarettes a day. | You compared loneliness to smoking, so repeat that comparison.
        insulin | A widow had to choose between her insulin and heating her flat. | Which medicine could the old woman not afford along with staying warm?
    """,
    ("ja", "easy"): """
        三十二億円 | 青葉市の新庁舎は、当初の見積もりを三十二億円も上回りました。 | 青葉市の建物は予算をどれだけ超えたのですか。
        四百人 | 港南区では保育園の待機児童が四百人に達しています。 | 港南区で入園を待っている子どもは何人でしたか。
        佐伯教授 | カジノの経済効果を試算したのは、佐伯教授の研究室です。 | カジノの試算は誰が行ったのですか。
        十八分 | 若葉線が廃止されれば、高校生の通学は片道で十八分長くなります。 | 若葉線がなくなると学校までどれだけ余計にかかりますか。
        七割 | 白浜漁港の水揚げは、この十年で七割も減りました。 | 先ほどの白浜の漁獲量の話をもう一度お願いします。
        二百床 | 県立中央病院では、看護師不足のため二百床が使われていません。 | 中央病院の空いているベッドはいくつですか。
        九日間 | 昨年の台風では、大島地区の停電が九日間続きました。 | 大島で電気が止まったのはどのくらいの期間ですか。
        六十社 | 北山工業団地には、補助金を受けた六十社が進出しました。 | 北山に来た企業の数はいくつでしたか。
    """,
    ("ja", "medium"): """
        月に九十時間 | 中学校の教員は、部活動のために月に九十時間も残業しています。 | 先生方の残業はどのくらいでしたか。
        十四時間 | 避難訓練では、住民全員が半島を出るまでに十四時間かかりました。 | 逃げ終わるまでの時間は訓練でどれほどでしたか。
        五軒に一軒 | 駅前の商店街では、五軒に一軒がシャッターを下ろしたままです。 | 閉まっている商店の割合を教えてください。
        三倍 | 水道を民営化した町では、料金が十年で三倍になりました。 | 水道を企業に任せたら値段はどうなりましたか。
        八十二歳 | この村でバスを運転しているのは、八十二歳の男性ただ一人です。 | バスの運転手はおいくつでしたか。
        千二百頭 | 昨年は千二百頭の鹿が畑を荒らし、農家が廃業しました。 | 以前おっしゃった鹿の被害について確認させてください。
    """,
    ("ja", "hard"): """
        一日一食 | ひとり親家庭の児童には、夏休みに一日一食で過ごす子がいます。 | 貧しい子どもたちは、学校がない時期に十分ご飯を食べられているのですか。
        築六十年 | 通学路に架かる橋は築六十年で、鉄筋がむき出しになっています。 | 老朽化したインフラはどれほど古いのですか。
        年間十万人 | 親の介護のために職場を去る人は、年間十万人に上ります。 | 高齢の家族の世話で仕事を辞めるケースはどのくらいありますか。
        二割しか | 前回の市長選では、二十代の二割しか投票所に行きませんでした。 | 若者の政治参加はどれほど低いのですか。
        車で二時間 | 島の妊婦は、出産できる医院まで船と車で二時間かけて通っています。 | 赤ちゃんを産む病院はどれくらい遠いのですか。
        あと四年 | ごみの最終処分場は、あと四年で満杯になります。 | 廃棄物を埋める土地はいつまでもちますか。
    """,
}


@dataclass(frozen=True)
class Fact:
    difficulty: str
    answer: str
    text: str
    request: str


def facts(language: str, half: int) -> list[Fact]:
    """Half 0 is for tuning, half 1 for reporting."""
    return [
        Fact(difficulty, *(part.strip() for part in row.split("|")))
        for (written_in, difficulty), rows in _ROWS.items()
        if written_in == language
        for row in rows.strip().splitlines()[half::2]
    ]
