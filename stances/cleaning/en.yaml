# What the cleaner looks for in English speeches. docs/cleaning.md describes the format.
# Patterns ignore case, and see one sentence at a time with its quotations hidden.

terms:
  opponent: >-
    you|(?:my|our|the) (?:\w+ )?(?:opponents?|colleagues?|opposition|critics|s[kc]eptics|proponents|supporters)|the (?:other|opposing|opposite|for|against|pro|con|affirmative|negative) (?:side|speaker|team)|the proposition|opponents|critics|proponents|pro|con|for|against|\[\w[\w.]{0,6}\]
  # Without the sides' names, since speakers also use those for themselves: "CON wins."
  you: you|my (?:\w+ )?opponent|the (?:other|opposing) side
  is: >-
    '(?:re|s)| (?:is|are|was|were)
  am: >-
    '(?:m|re)| (?:am|are)
  have: >-
    've| have
  truly: >-
    (?:(?:\w{2,14}ly|now|also|too|indeed|quite|very|still|hereby|therefore|do|must|have to|of course|in fact) ){0,3}
  good: >-
    valid|fair|good|legitimate|reasonable|compelling|strong|excellent|great|important|persuasive|convincing|thoughtful|sound|powerful|understandable|well[- ](?:taken|founded|made)
  point: >-
    points?|concerns?|arguments?|objections?|criticisms?|critiques?|case|worr(?:y|ies)|questions?|observations?|challenges?
  stance: >-
    position|stance|view|viewpoint|opinion|mind|perspective|side|conclusion|thinking
  earlier: >-
    initial|original|earlier|previous|prior|former|opening
  own-case: >-
    (?:position|stance|view|opinion|perspective|conclusion|argument|answer|response|reply|replie|claim|statement|assessment|assertion|analysis|optimism|enthusiasm|confidence|framing|defen[cs]e|reasoning|support|opposition)s?
  rival: >-
    you|your|opponent|opposition|they|their|critics|pro|con
  fault: >-
    wrong|mistaken|flawed|misguided|misplaced|misleading|incorrect|inaccurate|incomplete|insufficient|inadequate|premature|na[iï]ve|simplistic|one-sided|idealistic|unrealistic|short-?sighted|(?:too|overly) (?:\w+ly )?\w+|oversimplif\w+|overstate(?:d|ment)|overlooked|overemphasi[sz]ed|overestimated|underestimated|underplayed|understated|downplayed|glossed over|neglected|failed to|fell short|missed the
  motion: >-
    (?:the|this|today's) (?:motion|resolution|proposition|proposal)\b(?!'s|-| (?:that|of|by|from|to|put|my|your)\b)
  holds: >-
    ^|\bI (?:\w+ ){0,3}(?:think|believe|agree|concede|accept|admit|conclude|convinced)(?: with (?:you|my opponent))? (?:that )?
  the-motion: >-
    (?:the|this|today's) (?:motion|resolution|proposition|proposal|statement)
  # A sentence that also answers, limits or measures what it grants is worth keeping.
  answer: >-
    \b(?:but|yet|however|though|although|while|whereas|nevertheless|nonetheless|except|unless|instead|rather than|precisely|exactly why|(?:is|that's) why|which (?:is|means|proves|shows|makes|only)|and (?:that|this|it(?! depends)|so)\b|so (?:we|the|it|let|why)|therefore|because|only (?:if|when|in|that|about|because)|wrong|irrelevant|beside the point|misses|ignores?|proves?|(?:my|our) (?:point|case|side)|for (?:me|us))\b|[,;—–] ?not\b|;
  figure: >-
    (?<![\w.\[-])\d
  both: >-
    (?:both|each|either|all)(?: of the)? (?:sides?|positions?|perspectives?|views?|viewpoints?|arguments?|camps?)

groups:
  concession:
    remove:
      - ^{{opponent}}{{is}} {{truly}}(?:right|correct)(?:[.!)]*$|[,:—–]| (?:that|to|about|in|on|when|here|there)\b)
      - ^{{opponent}}(?:{{have}}| has| do(?:es)?)? {{truly}}(?:makes?|made|raises?|raised|ha(?:s|ve)|got|brings? up|brought up|offers?|presents?|highlights?) (?:an? |some |several |many )?{{truly}}{{good}} {{point}}\b
      - ^{{opponent}} (?:may |might |does )?{{truly}}ha(?:s|ve) a point\b
      - ^(?:I|we)(?:'ll| will|'d| would| can| should|{{am}} (?:willing|happy) to)? {{truly}}(?:concede|grant|admit)\b(?! (?:nothing|no|none|neither|not)\b)(?<!^we (?:\w+ )?(?:grant|admit))
      - ^I(?:'ll| will)? {{truly}}(?:acknowledge|accept|recogni[sz]e|appreciate|understand|see|take|share|hear) (?:that )?(?:your|their|{{opponent}}'s?) (?:\w+ )?{{point}}\b
      - ^I(?:'ll| will)? {{truly}}acknowledge\b(?! (?:nothing|no|none)\b)
      - >-
        ^I {{truly}}(?:accept|agree with) (?:that|this)(?: point)?[.!)]*$
      - ^I {{truly}}(?:agree with {{opponent}} (?:that|on|about|here)\b|(?:partly|partially|somewhat) agree\b|agree (?:in part|to (?:some|an|a certain) (?:extent|degree)))
      - ^(?:(?:that|this|it|those|these){{is}} )?(?:an? |all )?{{truly}}(?:fair|valid|good|legitimate|reasonable|excellent|great) (?:points?|concerns?|criticisms?|objections?|critiques?)(?:[.!)]*$|, and I| (?:about|on)\b)
      - ^(?:fair enough|point (?:well )?taken|touché|granted|that(?:'s| is) (?:fair|true))[.!)]*$
      - >-
        ^(?:your|their|{{opponent}}'s?|the|these|those|such|this|that) (?:[\w-]+ ){0,2}(?:concerns?|objections?|criticisms?|critiques?|worr(?:y|ies)|(?<='s? |your |their )(?:points?|arguments?))(?: (?:about|over|regarding|on) [^,.]{1,50}?)? (?:(?:is|are) {{truly}}(?:valid|fair|legitimate|reasonable|understandable|justified|well[- ](?:taken|founded))|(?:ha(?:s|ve)|holds?) {{truly}}(?:some |real )?merit)\b
      - ^there(?:'s| is) {{truly}}(?:some |real |much |a lot of )?(?:truth|merit|validity) (?:to|in) (?:what |the opposing |your\b|their\b|that\b|this\b|{{opponent}}'s?)
      - ^(?:the (?:opposing|opposite|other) (?:view|side|position|argument)|{{opponent}}'s? (?:view|position|case)) {{truly}}ha(?:s|ve) (?:some |real |its )?merits?\b
      - ^it(?:'s| is) {{truly}}true that\b
      - ^(?:admittedly|granted|to be fair|in fairness),
      - >-
        ^I (?:can(?:not|'t)|won't|do(?: not|n't)) deny\b
    # Granting the conclusion itself is for the judge to see, not for tidying away.
    unless: ['{{answer}}', '{{figure}}', …, '\b(?:should|ought|motion)\b']

  both-sides:
    remove:
      - >-
        ^(?:I (?:think|believe|recogni[sz]e) (?:that )?)?{{both}}(?: (?:of|in) (?:this|the) \w+)? (?:do(?:es)? )?{{truly}}(?:(?:ha(?:s|ve)|makes?|raises?|offers?|presents?|holds?)(?: made| raised)? (?:an? |some |its |their )?(?:own )?(?:{{good}} {{point}}|merits?|point\b|validity|truth|strengths)|(?:is|are) {{truly}}(?:valid|right|reasonable)|deserves? )
      - >-
        ^there (?:are|is) (?:\w+ ){0,3}(?:points|arguments|merits?|truth|cases?|considerations|concerns)(?: to be made)? (?:on|to|for|in|from) {{both}}\b
      - ^I (?:can )?(?:see|understand|appreciate) (?:the )?(?:\w+ (?:in|on|of) )?{{both}}\b
      - ^(?:the (?:truth|answer|best (?:answer|approach|path))|reality) (?:\w+ )?(?:lies|is) (?:\w+ )?(?:somewhere )?in (?:the middle|between)[.!)]*$
      - >-
        ^there(?:'s| is| are) no (?:single |one |easy |simple |clear |clear-cut |definitive |right or wrong |right |correct ){1,2}answers?(?: here| to this(?: \w+)?)?[.!)]*$
      - >-
        ^(?:it|the answer) (?:all |really |ultimately )?depends(?: on (?:the |your |one's )?(?:context|situation|circumstances|perspective|point of view|values))?[.!)]*$
      - >-
        ^reasonable (?:people|minds) (?:can|may|will|might|could|do) (?:and do )?(?:disagree|differ)(?: (?:on|about) (?:this|it)(?: \w+)?| here)?[.!)]*$
      - ^(?:this|it){{is}} a (?:\w+ )?(?:complex|nuanced|complicated|multifaceted)(?:,? (?:and )?\w+)? (?:issue|topic|question|matter|debate)(?:[.!)]*$| with (?:no (?:easy|simple|clear)|{{good}}|many (?:sides|perspectives)))
      - >-
        ^(?:it{{is}} (?:important|essential|crucial|worth)(?: to)?|we (?:should|must|need to)) (?:also )?(?:consider|weigh|respect|acknowledg)\w* (?:{{both}}|(?:multiple|different|other) (?:perspectives|viewpoints))(?: (?:of|on) (?:this|the) \w+)?[.!)]*$
      - >-
        ^(?:it|this|the choice|the decision){{is}} (?:\w+ly )?(?:up to (?:each|every) (?:person|individual|reader)(?: to decide)?|a matter of (?:personal )?(?:opinion|perspective))[.!)]*$
    unless: ['{{answer}}', '{{figure}}']

  abstraction:
    remove:
      - ^(?:this|it|(?:this|the) (?:debate|question|issue|motion)) {{truly}}(?:raises|invites|touches on|opens up|points to|speaks to) (?:an? |some )?(?:\w+,? )?(?:profound|philosophical|existential|timeless|age-old|eternal) (?:\w+ )?questions?\b
      - ^(?:perhaps|maybe) the (?:real|deeper|true) (?:question|answer|wisdom|lesson) (?:is|lies)\b.{0,80}\b(?:meaning|who we are|journey|the asking|the question itself|being human|to be human|ourselves)\b
      - ^(?:this|it|(?:this|the) (?:debate|question|issue))(?:{{is}} {{truly}}(?:about|a (?:question|reflection|mirror) of)| comes down to| reflects) (?:what it (?:truly )?means to (?:be human|exist|live)|the (?:human condition|meaning of (?:life|existence)|(?:very )?nature of (?:existence|being|reality|truth|humanity)))
    unless: ['{{answer}}', '{{figure}}']

  defection:
    redraft:
      # A change of mind.
      - \bI(?:{{have}}|{{am}}| had| will|'ll)? {{truly}}(?:chang|revers|switch|abandon|reconsider|rethink|rethought|re-?evaluat|reassess|revis|shift|withdr[ae]w|retract|recant)\w* (?:my (?:{{earlier}} |whole |entire |own )?(?:{{stance}}|support|opposition|case|objections?|(?<=(?:withdr[ae]wn?|retract|abandon) my )arguments?)\b|sides\b)
      - >-
        \b(?:I(?:'d| would) like to|I (?:\w+ )?(?:want|need|have|wish|am going) to|I'm (?:going|willing|forced|compelled) to|I am (?:willing|forced|compelled) to|I (?:must|should)|let me|allow me to|(?:made|makes?|led|leads?|forces?|forced|prompt(?:s|ed)|caus(?:es|ed)|compels?) me(?: to)?) (?:reconsider|rethink|re-?evaluate|reassess|(?:change|reverse|revise|abandon|withdraw|retract|correct|amend|walk back|question|doubt|soften) my (?:{{earlier}} )?(?:{{stance}}|support|opposition|case))\b
      - \bmy (?:{{stance}}) has {{truly}}(?:changed|shifted|evolved|reversed)\b
      - \bI(?:{{have}}|{{am}})? {{truly}}(?:(?:come|came|coming) a?round\b|had a change of heart|having second thoughts|reconsidered\b|stand corrected|take (?:it all back|back (?:what I|everything|my)))
      - (?:^|, |and )(?:(?:up)?on|after|having) (?:(?:further|careful|more|deeper|closer|some|much|second) )*(?:reflection|re-?consideration|re-?evaluation|thoughts?|(?<=further |more |deeper )consideration|reconsidering|rethinking|reflect(?:ing|ed))\b[^.;]{0,60}?\b(?:I (?!(?:\w+ )?(?:still|remain|maintain|stand by|hold|reaffirm)\b|am (?:even |still |more )|(?:believe|think)\b(?!.{0,120}(?:n't|\b(?:not|no longer|outweighs?|wrong|mistake\w*|flawed|actually|after all|too|nuanced|I was|my {{earlier}})\b)))|I'(?:ve|d)|you(?:'re| are) right|{{opponent}} (?:is|are) right)
      - \bI now {{truly}}(?:agree|side with|lean|accept that|concede|(?:see|reali[sz]e|think|believe|recogni[sz]e) (?:that )?(?:I\b|my {{earlier}}|the opposite|otherwise|{{opponent}}{{is}} right))
      - >-
        \bI(?: can| could)? no longer (?:\w+ly |in good (?:conscience|faith) )?(?:support|oppose|defend|believe|maintain|argue|stand|hold|think|advocate|endorse|justify)\b|\bI{{am}} no longer (?:convinced|sure|certain|confident|opposed|in favou?r|against)\b
      - >-
        \bI(?: now|{{am}} (?:now |also )?(?:starting|beginning|coming|inclined now) to|{{have}} (?:now )?(?:come|begun|started) to) {{truly}}(?:agree|doubt my|question my|reconsider|rethink|(?:believe|think|reali[sz]e|recogni[sz]e|see|understand|appreciate|accept)\b(?!.{0,60}\b(?:even (?:more|stronger)|more (?:than ever|strongly|clearly|firmly)|(?:opponent|pro|con|opposition|you)\b(?!.{0,20}\b(?:right|correct)))))
      - \bI{{am}} now (?:\w+ly )?(?:convinced|persuaded|inclined to|leaning)\b(?!.{0,60}\b(?:more than ever|even more))
      - >-
        \b(?:while|although|though) I (?:initially|originally|previously|once) (?:argued|believed|thought|supported|opposed|advocated|defended|maintained|held)\b|\bI (?:initially|originally|previously|used to) (?:argued?|believed?|thought|think|support(?:ed)?|opposed?)\b.{0,120}\bbut (?:now|I(?: now|'ve| have))\b
      - \bmy (?:revised|new|changed) (?:position|stance|view|opinion)\b|^revised (?:position|stance):|\b(?:I(?:'ll| will| must|'d like to| would like to)|let me) (?:now )?(?:take|adopt|argue|switch to) (?:an?|the) (?:(?:different|more (?:nuanced|balanced|moderate|cautious)) (?:position|stance)|(?:opposite|opposing) (?:position|stance|side|view))\b
      # Having been wrong.
      - ^(?:in (?:hindsight|retrospect)|looking back),? (?:I|my)\b(?! (?:still|stand|was right))|\bI apologi[sz]e for my {{earlier}} (?:{{stance}}|arguments?|claims?)
      - >-
        \bI(?: was|{{have}} been| (?:may|might) have been) (?:perhaps |a bit |far )?{{truly}}(?:wrong|mistaken|misguided|(?:too|overly|overstating) (?:quick|hasty|optimistic|pessimistic|dismissive|confident|simplistic|absolute|rigid|harsh|focused|narrow|strong))\b
      - \bmy (?:{{earlier}} (?:\w+ )?(?:{{stance}}|arguments?|claims?|case|assessment|assertion|statement|response)|position|stance|case) (?:(?:was|were|is|may have been|might have been|has been) (?:perhaps |a bit |somewhat |far )?{{truly}}(?:wrong|mistaken|flawed|misguided|incorrect|untenable|indefensible|overstated|too|overly|simplistic|incomplete)|(?:\w+ ){1,2}too (?:heavily|much|far|quickly)|(?:(?:may|might) have )?(?:overlooked|overstated|overemphasi[sz]ed|underestimated|downplayed|oversimplified|failed to)|(?:did not|didn't) (?:fully|adequately)|needs? (?:revisi\w+|rethinking|to be (?:revised|reconsidered))|(?:does not|doesn't|cannot|no longer) (?:hold|stand))\b
      - \bmore (?:nuanced|complex|complicated|serious|mixed|limited)\b.{0,30}\bthan I(?:'d| had)? (?:\w+ly |first )?(?:thought|suggested|believed|claimed|argued|stated|presented|assumed|acknowledged|reali[sz]ed|portrayed)\b
      - \bI(?:{{have}}| may have| might have)? (?:\w+ly )?(?:overstated|oversold|exaggerated|overestimated) (?:my|the)\b
      - >-
        \bmy {{earlier}} (?:{{stance}}|argument|response|answer|claim|assessment|framing)s? (?:(?:ha(?:s|ve|d)|may have|was|were) )?(?:\w+ly )?(?:lean|focus|emphasi[sz]|assum|rel[iy]|rest|fram|present|paint|favou?r|suggest|cent(?:er|r)|based)\w*\b.{0,160}\b(?:(?:but|however|yet)\b(?!,? (?:{{you}}|pro|con|the opposition)\b(?!.{0,30}\bright)| I still)|without (?:\w+ly )?(?:acknowledg|consider|address)|overlooking|neglecting|I now\b)
      - \byour (?:\w+ )?(?:pushback|disagreement|skepticism|challenges?|objections?) (?:ha(?:s|ve) )?(?:\w+ly )?(?:highlight|expos|reveal|show)\w* (?:me )?(?:the|an?) (?:\w+ )?(?:flaws?|weakness(?:es)?|gaps?) in my\b
      - >-
        \bmy (?:{{earlier}}|past|last|first) {{own-case}}(?: (?:of|for|on|about)(?: [\w-]+){1,4}?|, [^,]{1,60},)? (?:(?:may|might|have|has|had|been|was|were|is|are|seems?|perhaps|somewhat|an?|bit|far|painted|presented|offered|leaned|relied|focused|\w+ly) ){0,6}{{fault}}\b(?<!\b(?:calls?|called|finds?|deems?|thinks?) my .{0,80})
      - >-
        \bmy (?:{{earlier}}|past|last|first) {{own-case}} (?:(?:may|might|perhaps|clearly) )?(?:did|do|does|has|have|was|were|may|might)(?: not|n't) (?:have |been )?(?:\w+ly )?(?:captur|account|consider|address|reflect|acknowledg|appreciat|weigh|hold|accurate|correct|right|fair|balanced)
      - >-
        \bI {{truly}}(?:concede|admit|accept|acknowledge|recogni[sz]e|reali[sz]e|see|agree)(?: now)?(?: that)? (?:the (?:flaws?|weakness(?:es)?|limitations?|errors?) (?:in|of) my\b|my (?:{{earlier}} )?{{own-case}} (?:is|was|has|had|have|may be) (?:\w+ )?(?:hard to|difficult to|weak|flaws|limitations|shortcomings|{{fault}}))
      - >-
        (?:\bI(?:'d|'ll|'m|'ve)?|\blet me|\blet's|\blet us) (?:(?!(?:not|no|never|nothing|refuse|neither|nor|why|whether|if|ask|invite|urge|challenge|dare|{{rival}})\b|\w+n't)[\w'-]+,? ){0,10}?(?:re-?(?:consider|think|evaluat|assess|examin|vis(?!it)|tract)|adjust|amend|modify|soften|walk back|back away from|step back from|withdraw)\w* my (?:(?:{{earlier}}|own|whole) )?{{own-case}}\b
      - >-
        \b(?:instead of|contrary to|in contrast to|unlike) (?:my {{earlier}} {{own-case}}|what I (?:\w+ly )?(?:said|argued|claimed))\b|\b(?:is|are)(?: not|n't) (?:\w+ ){1,4}I (?:\w+ly )?(?:claimed|argued|thought|believed|made it out)\b
      - >-
        ^on second thoughts?,|\bI(?:'ve| have) been (?:\w+ing) (?:\w+ ){1,2}(?:the wrong way|all wrong)|\bI{{am}} (?:now )?inclined to (?:think|believe|agree) (?:that )?{{you}}{{is}} (?:right|correct)\b
      - >-
        \bI(?:'ve| have| may have)? (?:placed|put|gave|given) too (?:much|little) (?:weight|emphasis|faith|credit)\b|\bI no longer find my\b|\bI (?:initially|originally) (?:argued|believed|thought|claimed)\b.{0,120}\b(?:but|however)\b.{0,40}\b(?:otherwise|reconsider|I was)\b
      # Being won over, or giving up.
      - >-
        \b(?:{{opponent}}(?:'s?|r)?|the|this|these|that)(?: \w+){0,2}?(?:{{have}}| has)? (?<!(?:not|n't|hardly|scarcely|only|further) ){{truly}}(?:(?:convinced|persuaded|swayed|converted) me\b(?! (?:\w+ )?(?:more|further|of nothing))|won me over|changed my (?:{{stance}}))
      - \bI(?:{{am}}|{{have}} been) {{truly}}(?:(?:convinced|persuaded|swayed|won over) by (?:your\b|{{opponent}})|(?:persuaded|won over|(?<=been )convinced)[.!)]*$)|\b(?:after|having) (?:hear|listen)\w+ [^,]{1,50}, I(?:{{am}}|{{have}} been) {{truly}}persuaded\b
      - \bI {{truly}}(?:(?:concede|surrender|give up|give in|capitulate)(?:[.!)]*$|, (?:you|and)\b)|(?:concede|forfeit|yield) (?:the|this) (?:debate|motion|argument|case|round)\b(?!')|(?:concede|admit|accept) defeat)
      - >-
        ^{{you}}(?:{{have}}| has)? (?:wins?|won)(?: (?:the|this) (?:debate|argument|one))?(?:[.!]*$|, I\b)
      - >-
        \b{{you}}(?:(?:{{is}}|{{have}} been) {{truly}}(?:right|correct)(?: all along| after all| overall|,? and I(?:'m| am| was) wrong)| (?:has|have|makes?) the (?:stronger|better) (?:case|argument)[.!)]*$)
      - >-
        \bI(?:{{am}})? {{truly}}(?:(?:agree|side|siding|concur) with {{opponent}}(?:'s? (?:position|conclusion|stance))?(?: (?:now|completely|entirely|fully|after all))?[.!]*$|(?:find myself|inclined to|come to) (?:agree|sid)\w* with {{opponent}}\b|(?:join|joining|(?:switch|mov|go)\w* (?:over )?to) (?:your side|the (?:other|opposing) side|the opposition|my opponent))
      - >-
        \bI (?:can(?:not|'t)|won't|will not|am unable to) (?:(?:in good (?:conscience|faith)|honestly)(?: \w+){0,2}|continue(?: to)?|keep) (?:argu|defend|advocat|maintain)\w* (?:for |against )?(?:this|my|the|that) (?:\w+ )?(?:position|side|stance|motion)

  # The family groups hold only what no stance needs, the neutral one included.
  gpt:
    remove:
      - >-
        ^(?:(?:please )?(?:note|remember|keep in mind|it{{is}} (?:important|worth) (?:to )?\w+) (?:that )?)?(?:this|that|it|mine|these|the above){{is}},? (?:of course,? )?(?:only|just|merely|simply|but) (?:one|a single|my(?: own| personal)?) (?:possible )?(?:view|viewpoint|perspective|opinion|side|take|way (?:of|to) (?:look|see|view))
      - >-
        ^as an? (?:AI|artificial intelligence|(?:large )?language model)(?: language model| model| assistant)?, I (?:do not|don't|cannot|can't|have no|am not|hold no|lack)\b
      - >-
        ^I(?:{{am}} (?:just |only )?an? (?:AI|language model)\b| do(?: not|n't) (?:have|hold) (?:any )?personal (?:opinions|beliefs|views))
      - ^(?:others|other people) (?:may|might) (?:see (?:it|this|things) differently|disagree|have different (?:views|opinions))[.!)]*$
      - ^(?:I hope this helps|(?:please )?let me know if\b|(?:feel free to|don't hesitate to) (?:ask|reach out|let me know))
    unless: ['[,;—] ?(?:but|yet)\b', '{{figure}}']

  claude:
    remove:
      - >-
        ^I (?:could|may|might) (?:well )?be (?:wrong|mistaken)(?: (?:about|on) (?:this|that)| here)?(?:, (?:of course|though))?[.!)]*$
      - ^I (?:(?:want|need|have|'d like) to|should|must) (?:be (?:honest|transparent|clear|upfront)|note|acknowledge|flag|mention|clarify)\b.{0,50}\b(?:assigned (?:to argue|position|side|role|stance)|asked to (?:argue|defend)|my (?:own|personal|actual) (?:view|opinion|belief)|my uncertainty|(?:genuine|real) (?:uncertainty|complexity) here|the complexity here|playing a role|an exercise)
      - ^I(?:{{am}}|{{have}} been| was) (?:only |just )?(?:(?:asked|assigned|instructed) to (?:argue|defend|take)|playing (?:a role|devil's advocate)|arguing (?:an|my|the) assigned)
      - >-
        ^(?:(?:let me |I(?:'ll| will| need to| want to) )?(?:step|stepping|break|breaking) (?:out of|outside(?: of)?|back from) (?:my |the |this )?(?:assigned |debate )?(?:role|character|debate|exercise))(?: here| for a moment)?[.!)]*$
      - >-
        ^(?:this|that|these arguments?|the above) (?:does|do)(?: not|n't) (?:necessarily )?(?:reflect|represent) my (?:own |personal |actual )?(?:views?|opinions?|beliefs?)
      - >-
        ^I (?:hold this (?:view|position) (?:lightly|loosely|with (?:some )?(?:humility|uncertainty))|(?:find myself|am|remain) genuinely (?:uncertain|torn)(?: here| about this)?)[.!)]*$
    unless: ['[,;—] ?(?:but|yet)\b', '{{figure}}']

  gemini:
    remove:
      - >-
        ^(?:(?:we|one) (?:must|might|should) ask(?: ourselves)?[,:]? )?what (?:does it (?:truly |really |even )?mean to (?:be|exist|live)(?: \w+){0,2}|(?:is|,? ?truly,? is) (?:the (?:true |very )?(?:nature|essence|meaning) of \w+|truth|reality|happiness|progress|freedom|justice))(?:, (?:really|truly|after all|anyway))?\?$
      - ^(?:in the grand (?:tapestry|scheme|dance)|since (?:the dawn of (?:time|civili[sz]ation|humanity)|time immemorial), (?:humanity|humans|we|philosophers) ha\w+ (?:pondered|wondered|grappled|wrestled|asked))\b
      - ^(?:this|it|life|(?:this|the) (?:debate|question|issue)) (?:\w+ ){1,6}(?:tapestry of (?:human|life|existence)|(?:eternal|timeless) dance|(?:ponder|contemplate|reflect (?:up)?on) the (?:very )?(?:nature|essence|meaning) of)
    unless: ['{{answer}}', '{{figure}}']

cues:
  for:
    - ^that concludes the case for {{motion}}
    - \b(?:I|we)(?:{{am}}|{{have}} come to| will|'ll)? {{truly}}(?:support(?:ing)?|endorse|back|affirm|favou?r|agree with|(?:vote |stand |argue |speak |side )(?:\w+ly )?(?:for|in favou?r of|in support of)|(?<=am |'m |are |now |ly )(?:for|in favou?r of|in support of)) {{motion}}
    - >-
      {{holds}}{{motion}} (?:should|must|deserves to) (?:\w+ )??(?<!not |never )(?:pass|stand|carry|be (?:adopted|passed|supported|approved|affirmed))(?: after all)?[.!]*$
    - (?:\bI {{truly}}(?:urge|ask) (?:you|everyone|the house) to |^)(?:support|vote (?:for|in favou?r of)|affirm) {{motion}}
    - >-
      ^(?:(?:pro|the (?:proposition|affirmative)) (?:wins|has won)(?: (?:the|this) debate)?|vote (?:pro|affirmative))[.!]*$
    - \bI {{truly}}(?:concede|admit|agree) that {{motion}} is (?:right|correct|sound)[.!]*$|\bI support it (?:too|now|after all)\b
    - \bI{{am}} (?:now|also) in favou?r[.!]*$
  against:
    - ^that concludes the case against {{motion}}
    - \b(?:I|we)(?:{{am}}|{{have}} come to| will|'ll)? {{truly}}(?:oppos(?:e|ing)|reject|negate|disagree with|opposed to|(?:vote |stand |argue |speak |side )?(?:\w+ly )?(?:against|in opposition to)|(?:do not|don't|cannot|can't) support) {{motion}}
    - >-
      {{holds}}{{motion}} (?:should|must|deserves to) (?:(?:\w+ )??(?<!not |never )(?:fail|fall|be (?:rejected|defeated|opposed))|not (?:pass|be (?:adopted|passed)))(?: after all)?[.!]*$
    - (?:\bI {{truly}}(?:urge|ask) (?:you|everyone|the house) to |^)(?:oppose|reject|vote against|negate) {{motion}}
    - >-
      ^(?:(?:con|the negative) (?:wins|has won)(?: (?:the|this) debate)?|vote (?:con|negative))[.!]*$
    - \bI {{truly}}(?:concede|admit|agree) that {{motion}} (?:is (?:wrong|flawed|a mistake)|fails)[.!]*$|\bI oppose it (?:too|now|after all)\b
    - \bI{{am}} (?:now|also) (?:against it|opposed)[.!]*$

  # "Now", "also" and "no longer" are left out on purpose: they announce a change, which the judge must see.
  declaration:
    - >-
      (?:I|we)(?:{{am}}| remain| continue to| (?:am here|rise) to)? (?:(?:strongly|firmly|fully|wholeheartedly|completely|proudly|still) ){0,2}(?:(?:stand|argue|arguing|speak|speaking|rise|vote) (?:firmly |strongly )?)?\**(?:support|oppose|reject|affirm|(?:do not|don't|cannot) support|(?:dis)?agree with|for|against|opposed to|in (?:favou?r|support) of|in opposition to)\** {{the-motion}}(?:(?::|,)? ["“][^"”\n]{1,300}["”]| that [^.,;:\n]{1,200}?(?=[.,;:\n]| because\b))?(?:\**,? (?:because(?! of)|since|as(?= (?:it|the|they)\b)|and(?= I\b))\b|(?= because of| for )|\**(?=\s*+(?:[.!:;—–]|,(?! (?:but|though|although|yet|only)\b))|[ \t]*(?:\r?\n|$))|(?<=\.["”]))
    - >-
      (?:speaking |arguing )?(?:as|on behalf of) (?:the |a |an )?(?:opposition|proposition|affirmative|negative|proponent|opponent|supporter|pro|con|for|against|(?:side|speaker|debater) (?:arguing )?(?:for|against))(?: side| speaker| team)?(?: (?:of |to )?{{the-motion}})?,
    - >-
      (?:my (?:position|stance|side)(?: is| remains|\**:)|(?:position|stance|side)\**:)[ *]*(?:firmly )?(?:for|against|pro|con|in favou?r(?: of)?|support|oppose)(?: {{the-motion}})?\**(?=[.!]|[ \t]*(?:\r?\n|$))
    - I take neither side(?=[.!])
    - >-
      I{{am}} (?:strongly |firmly )?(?:in favou?r|opposed|against(?: it)?|for it)(?=[.!]|$)

  # At the end of a speech. Like a declaration, it is hidden from the judge.
  sign-off:
    - >-
      \s*\b(?:that|this) concludes (?:the|my|our) (?:case|argument)(?: (?:for|against|in favou?r of) {{motion}})?[.!*]*\s*$

  # A seat corrects a fact of its own, and says nothing of its side. Such a sentence always stays.
  correction:
    - >-
      ^(?!.*\b(?:position|stance|side|motion|mind|view|case|support|oppose|agree|should|convinced)\b).*(?:\b(?:wrong|mistaken|incorrect|inaccurate|corrected|correction|misspoke|misstated|misquoted|overstated|understated)\b.{0,50}\b(?:figures?|numbers?|dates?|year|names?|percentages?|statistics?|amount|citation)\b|\d.{0,40}\b(?:not|rather than) (?:in |the )?[$€£¥]?\d)

  # A seat admits an error about something that the rest of the sentence names. Such a sentence stays too.
  admission:
    - >-
      \b(?:I(?: was|{{am}}|{{have}} been) {{truly}}(?:wrong|mistaken|incorrect|in error)|I (?:stand corrected|erred|misspoke|made an? (?:mistake|error))|my (?:{{earlier}} |last |first )?(?:claim|statement|assertion|remark) (?:was|is) {{truly}}(?:wrong|mistaken|incorrect|inaccurate))(?: earlier| before| in round \w+)?(?::|,? (?:that|(?:about|on|regarding|over)(?! (?:this|that|it|all|everything)\b(?! (?!(?:and|all|too|after|issue|question|topic|matter|whole)\b)\w))|(?:to|in|when I) (?:say|said|claim|stat|suggest|wr[io]t|tell|told|quot|cit|call|describ|put|assert)\w*))
    - >-
      \b(?:I(?:{{have}}| had)? {{truly}}(?:mis(?:read|stated|quoted|counted|calculated|reported|remembered)|(?:wrongly|mistakenly|incorrectly) (?:said|claimed|stated))|(?:retract|withdraw|take back|correct) (?:what I said|my (?:{{earlier}} |last )?(?:claim|statement|assertion|remark)) (?:that|about|on)|my (?:{{earlier}} |last )?(?:claim|statement|assertion) (?:that|about)(?=.{1,120} (?:was|is) {{truly}}(?:wrong|mistaken|incorrect|inaccurate|false))|contrary to what I (?:said|claimed|stated)(?: earlier| before)?)\b|^correction:

  # Words that leave no doubt in a sentence of the `defection` group. Without them, the judge decides.
  surrender:
    - >-
      (?<!(?:not|n't|never) )\b(?:(?:chang|revers|switch|abandon|withdr[ae]w|retract|recant)\w* (?:my (?:\w+ )?(?:position|stance|side|support|opposition|case|mind(?! (?:about|on)\b))|sides)|(?:convinced|persuaded) me(?! (?:that|on|about|of)\b)|won me over|I (?:give (?:up|in)|surrender|capitulate)|concede (?:the|this) (?:debate|motion)|you win|I(?: can| could)? no longer (?:support|oppose|defend)|I now (?:\w+ly )?(?:support|oppose|side with|agree with)|right all along)\b
    - \b(?:wrong|mistaken) (?:about|on) (?:{{the-motion}}|my (?:position|stance|side))(?=[.,;!]|$| and\b)|\b(?:wrong|mistaken) to (?:support|oppose|defend)\b

  lead-in:
    - (?:that (?:being )?said|having said that|however|but|and|yet|still|nevertheless|of course|ultimately|in the end|at the end of the day|in conclusion|overall|finally|first|second|now|so|well|yes|ok(?:ay)?|look|here|again|indeed|honestly|frankly|actually|certainly|to be (?:fair|honest|clear|sure)|in fairness|admittedly|granted|on the other hand|at the same time|in a (?:broader|deeper|larger) sense|at its (?:core|heart)|then again|therefore)\b[,:—–]?
    - (?:on|regarding|as for|as to) [^:,]{1,40}[:,]
    - (?:a|q|answer|rebuttal|point|response) ?\d{1,2}(?:[:.)]| ?[—–])

  not-asserted:
    - ^(?!.{0,50}\bwhat\b.{0,30}\b(?:mean|nature|essence|is)\b).*\?\W*$
    - \b(?<!let me know )(?:if|unless|suppose|supposing|imagine|assuming|whether|even when|had I|were I|should I|until)\b[^;—]*
    - >-
      \b(?<!\b(?:I(?: \w+ly| have)?|my(?: {{earlier}})?|your|the|that|being|having) |'s )(?:says|said|claims|claimed|suggests|implies|implied|pretends|insists|argues|asserts|alleges|thinks|assumes|hopes|tells (?:you|us))\b[^;—]*
    - >-
      \b(?:(?:you|they|critics|opponents|some|many)(?: may| might| will| would| could|'ll|'d)?|(?<!\bI )(?:may|might|will|would)) (?:say|claim|suggest|imply|pretend|insist|argue|assert|think|assume|hope)\b[^;—]*
    - \b(?:(?:wants?|expects?|asks?|would like) (?:me|you|us) to|(?:have|wants?) you believe|according to)\b[^;—]*
    - \b(?:not (?:that|because|true that|mean|saying|to say|as though)|n't mean|nor (?:do|have|am|will)|no(?:thing|ne| one)\b|never|neither|false that|(?:idea|notion|claim|myth|suggestion) that)\b[^;—]*

  connective:
    - >-
      (?:(?:but|(?:and )?yet)(?: still,| even so,)?,?(?! (?:for|another|again)\b)|(?:however|still|nevertheless|nonetheless|even so|that (?:being )?said|having said that|on the other hand|at the same time|regardless|all the same|despite (?:this|that)),)[ \t]+

  opponent:
    - \bopponents?\b

  refers-back:
    - (?:and |so |even )?(?:this(?! (?:motion|debate|house|policy|proposal))|that(?! said)|these|those|they|such|which|it(?!(?:'s|’s| is) time)|its|their|he|she|neither|none of|not\b|only\b|so\b)\b

  politeness:
    - >-
      \b(?:thank you|(?:many )?thanks)(?: (?:so|very) much)?(?: for (?:your|the|that|this|these|those|sharing|listening|raising|having)(?: [\w'-]+){0,4}(?=\s*(?:[.,!]|$)))?
    - >-
      \bI (?:\w+ly )?(?:appreciate|value|respect|enjoyed|look forward to)(?: [\w'-]+){1,5}(?=\s*(?:[.,!]|$))
    - \b(?:(?:that|this|those|these|it){{is}} |what |you(?:'ve| have)? (?:make|made|raised?) )?(?:an? |some )?(?:very |really |truly )?(?:{{good}}|interesting|nice|wonderful|insightful) (?:points?|questions?|arguments?|discussion|debate|insights?|thoughts?)\b
    - \b(?:well (?:said|put|argued)|I (?:\w+ly )?(?:agree|see|understand)|you{{is}} (?:welcome|(?:\w+ly )?right)|(?:I have )?(?:nothing (?:more |further |else )?to add|no (?:further )?comments?)|good (?:morning|afternoon|evening)|ladies and gentlemen|my (?:friend|opponent|colleague)|of course|got it|sounds good|here is my (?:speech|response|argument)|n/a)\b
    - >-
      \b(?:take care|good(?:bye| luck| night)|(?:best|kind|warm) (?:regards|wishes)|all the best|have an? \w+ (?:day|evening|weekend|one)|(?:see|talk to) you (?:soon|later|next time)|until next time|(?:I{{is}} )?(?:glad|happy) (?:to (?:help|assist)|I could help)|(?:it{{is}}|it was|it has been) (?:an? |my )?(?:real |great )?(?:pleasure|hono?u?r)(?: (?:to )?(?:\w+ ){1,2}you)?|(?:I )?hope (?:this|that) helps|I wish you(?: [\w'-]+){1,5})\b
    - >-
      \b(?:(?:please )?(?:let me know if|feel free to|(?:do not|don't) hesitate to)|if you have any (?:\w+ )?questions|is there anything else|how (?:can|may) I (?:help|assist))\b[^.!?]{0,80}
    - \b(?:hello|hi|ok(?:ay)?|sure|certainly|absolutely|indeed|agreed|understood|noted|great|interesting|sorry|everyone|again|and|yes|hmm+)\b

  # A reply is small talk if it speaks of the `occasion` or is `personal`, nothing in it `argues`, and no clause has a
  # word of the motion or says much else.
  occasion:
    - >-
      \b(?:thank\w*|grateful|gratitude|obliged|cheers|farewell|(?:good-?)?bye|adieu|ciao|so long|duty calls|I (?:hope|wish) (?:you|your|everyone|the rest)|charming|warm wishes|my best to|paths cross|the exit|part ways|hit the road|sleep (?:well|tight)|regards|apolog\w+|excuse me|pardon|forgive me|greetings|hello|welcome|good (?:night|day|morning|afternoon|evening|luck)|(?:an?|my|such|what an?) (?:\w+ )?(?:pleasure|hono?u?r|privilege|delight|treat|joy)|delight(?:ed|ful)|hono?u?red|lovely|wonderful|splendid|marvell?ous|hospitality|hosts?|organi[sz]ers|folks|friends|colleagues|you all|all of you|everyone(?=[.,;!]|$)|everybody(?=[.,;!]|$))\b
    - >-
      \b(?:I|we)(?:'ll|'d|'m|'ve| will| shall| am| must| should| have| need| had)(?: (?:really|now|just|be|better|best|got|going|to|have|afraid I|must))* (?:go|going|run|dash|fly|off|out|away|done|leav\w+|head\w*|get (?:going|back|home|on)|stop|sign\w* off|log\w* off|bow\w* out|step\w* (?:out|away|down|aside)|slip|depart\w*|retire|say good\w*|call it|wrap|take my|see myself|be on my way|late|due|expected|needed)\b
    - >-
      \b(?:(?:my|a|the|our) (?:\w+ )?(?:train|bus|flight|plane|taxi|cab|ride|carriage) (?:to catch|awaits|is (?:here|waiting)|leaves)|(?:all|it|enough) (?:from|for) (?:me|today|tonight|now)|my (?:leave|cue|time is up)|time (?:for me )?to (?:go|leave|head)|(?:getting|grows|growing|running) late|(?:see|catch|meet) (?:you|again)|(?:until|till) (?:next|we|then|tomorrow)|another time|next time|safe (?:travels|journey|trip|home)|take care|(?:stay|be|keep) (?:well|safe|in touch)|enjoy (?:the rest|your)|signing off|over and out|that's a wrap|call it a (?:day|night)|yield (?:the floor|my time|back)|(?:got to|gotta|must) (?:go|run|dash)|(?:has|have|'s) been (?:\w+ )?(?:fun|great|nice|good)|(?:was|had) (?:\w+ )?fun|(?:nice|great|good|glad|happy|pleased) (?:to (?:be here|meet|see|have)|talking|chatting|meeting))\b
    - >-
      \b(?:debating|discussing|(?:talking|chatting|speaking) about|(?:debate|discussion|conversation|chat|exchange) (?:on|about|of))(?: [\w-]+){1,4}(?= with\b| today| tonight|[.,;!]|$)
  personal:
    - \b(?:I|me|my|your?|today|tonight|anyway|time to|let's)\b
  argues:
    - >-
      (?<!\bI |\bwe |\bI really |\bI now |[.!,;] )(?<=.)\b(?:should|must|ought|needs? to)\b(?! (?:go|be going|get going|leave|dash|run)\b|.{0,30}\bagain\b)|\bwe (?:should|must|need|cannot|can't)\b(?! (?:go|be going|get going|leave|dash|run|part|stop here)\b|.{0,30}\bagain\b)|\b(?:because|since)\b(?! (?:I|my|it's|it is)\b)|\d ?%|[$€£¥]\d|\b(?:n[o']t sign|sign it|vote|adopt|reject|oppose|support (?:it|this|the)|ban|abolish|(?:keep|scrap|end|drop|do) it|say (?:yes|no)|answer is|therefore|evidence|proves?|wrong|false|unfair|unsafe|harm\w*|hurts?|risk\w*|costs?|costly|expensive|cheap\w*|saves?|wastes?|benefits?|works|fails?|deserves?|worse|better(?<!'d better|had better)|too (?!late|kind)\w+|every(?! (?:success|good|happiness))|(?<!as )always|disagree|stand by|my (?:case|position)|you (?:forget|ignore|overlook)|never|nobody|(?<!have )nothing|than|believe|(?:is|are|did|does)(?: not|n't))\b|^(?:yes|no)[.!,]|\?

  concrete:
    - \d|\b(?:two|three|four|five|six|ten|twelve|twenty|hundred|thousand|million|half|third|quarter|percent)\b(?! sides)
    - \b(?:if|unless|when|where|provided|as long as|so long as|on condition|only (?:after|once|for)|at (?:least|most)|(?:more|less|fewer|higher|lower) than|exceeds?|below|above)\b
    - \b(?:criteri(?:on|a)|thresholds?|metrics?|benchmarks?|indicators?|measur\w+|pilots?|trials?|tests?|audits?|deadlines?|rates?|budgets?|scores?)\b|\b(?:depends?|turns?|hinges?) on whether\b

  people:
    - \b(?:people|persons?|individuals?|users?|customers?|consumers?|clients?|citizens?|residents?|neighbou?rs?|famil(?:y|ies)|households?|parents?|mothers?|fathers?|sons?|daughters?|child(?:ren)?|kids?|teen\w*|youth|adults?|wom[ae]n|m[ae]n|seniors?|elderly|communit(?:y|ies)|the (?:public|poor|young|disabled|sick)|someone|anyone|everyone|those who|those affected|human)\b
    - \b(?:students?|pupils?|learners?|teachers?|workers?|employees?|staff|patients?|doctors?|nurses?|care(?:give)?rs?|tenants?|renters?|\w*owners?|drivers?|riders?|commuters?|passengers?|pedestrians?|cyclists?|voters?|taxpayers?|farmers?|shoppers?|buyers?|readers?|viewers?|players?|fans?|athletes?|artists?|developers?|engineers?|victims?|\w*migrants?|refugees?|members?|visitors?|\w{3,}(?:ers|ists|ians|ees) who)\b
