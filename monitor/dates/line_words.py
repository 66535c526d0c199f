"""The words of a written line that show whose day a date is. All are for folded text.

A date is rewritten only on the strength of listed words, so a word that is in no list leaves it alone.
"""

from monitor.dates.vocabulary import Pattern


def _words(english: str, japanese: str) -> str:
    """An English word may touch a Japanese one, which \\b would not allow."""
    return rf"(?<![a-z])(?:{english})(?![a-z])|{japanese}"


_CLOCK = r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b\.?)?|\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?|\d\d?時(?!間)(?:半|\d\d?分)?"
TIME = Pattern(_CLOCK, r"午前中?|午後|\b(?:morning|afternoon|evening|noon|[ap]m)\b", before=r"(?<!\d)")

# What is looked at in a visit. Anything else that is "rechecked" may be a blood test on a day of its own.
_EXAMINED = r"bp|blood pressure|weight|wound|skin|pain|symptoms|mood|progress|response|med(?:ication)?s?"
_RELATIVE = (
    r"(?:grand|step)?(?:son|daughter|child|mother|father|parent)|m[ou]m|dad|wife|husband|partner|spouse|brother|sister"
)
VISIT = Pattern(
    _words(
        r"follow(?:s|ed)?[ -]?up|f/?u|f/up|review(?:ed)?|r/v|rv|rt[co]|returns?|revisit|re-?check|check-?up|tca"
        r"|re-?(?:assess(?:ment)?|evaluat(?:e|ion))|appointment|appt|visit|(?:come|comes|be) (?:back|in)"
        r"|see(?: (?:you|me|us|him|her|them))?|be seen|clinic|op[ad]|tci|consult(?:ation)?|next|video call|reconvene"
        rf"|(?:{_EXAMINED}|post-?op) check|(?<![a-z] )check(?= (?:in|on) )|annual (?:physical|exam)"
        r"|to discuss|for results",
        r"次回|次は|再診|再評価|再来院?|受診|来院|外来|診察|診療|予約|結果説明"
        r"|経過(?:観察|を[み見診]る)|フォロー(?:アップ)?",
    )
)
# Words that say nothing of what a day is for.
FILLER = Pattern(
    TIME.source,
    _words(
        r"(?<!your )(?<!his )(?<!her )(?<!their )(?:doctor|provider)"
        r"|(?:dr|mrs?|ms|prof)\.? [\w'-]+|room \w+|at \d\d?(?:\.?\d\d)?(?= *$| (?:with|in|for) )|o'clock|i\.e"
        r"|in|on|at|of|for|to|with|the|an?|is|be|will|would|should"
        r"|can|please|like|has|have|him|them|want|need|then|otherwise|again|back|about|around|approx|approximately|roughly|time|date|today"
        r"|from (?:now|today)|patient|pt|s?he|they|we|i|you|me|us|my|our|your|his|her|'ll|'d|'?s|t(?=\d)|here|office"
        r"|plan(?:ned)?|routine|schedul(?:e|ed)|book(?:ed)?|arranged?|set|due|advised|asked|instructed|recommend(?:ed)?"
        r"|(?:tele)?phone|session|w/|video|virtual|person|outpatient|results?"
        r"|(?:by|via) (?:phone|video|telehealth)|confirmed|tentative|provisional|(?<=the )\w+ office|sooner(?: if .*)?",
        r"[^\W\d]{1,6}(?:様|さん|先生|医師)|その後|当[科院]|内科|予定|目安|日時|祝日?|頃|ごろ|前後|あたり|程度|約|です|とする|します"
        r"|[くぐ]らい|ほど|来て|して|ください|下さい|お願い|お越し|また|[のはにでをとごお日]",
    ),
    r"[\W_]",
)
# Finds the English words that are not filler, in its one group.
UNLISTED = Pattern(FILLER.source, r"([a-z][a-z\d-]*)")
HOUR = Pattern(rf"(?:at |in the )?{TIME.source}", r"'?s?'? time\b|[\s:*_]|頃|ごろ|に", before="(?>", after="*)")
# Opens the words after a day, and leaves it the visit's: "with results", 採血あり.
REMARK = Pattern(
    r"(?:for|with|to|at|in|by|re|regarding|or|after|once|when|unless|if|as|prn|fasting|bring)\b",
    r"\S{0,12}?(?:あり|有り?|なし|持参|絶食|空腹|食抜き|希望)",
)

TEST = Pattern(
    _words(
        r"mri?|ct|pet|de?xa|x-?rays?|cxr|e[ck]g|echo|ultrasound|uss|scans?|imaging|labs?|bloods?|bloodwork|tests?|inr|hba1c"
        r"|\w+(?:scopy|gram|graphy|ectomy)|biopsy|surgery|operation|injection|infusion|vaccin\w+|dialysis",
        r"検査|採血|採尿|採便|レントゲン|エコー|心電図|カメラ|内視鏡|造影|撮影|生検|手術|入院|注射|点滴|接種|透析",
    )
)
SCORE = Pattern(
    _words(r"pain|score|scale|power|strength|murmur|grade|vision|acuity|va|vas|nrs|mmt|mmse|moca|gcs", "痛|筋力|雑音")
)
# Punctuation before words that say what the day is for: "10/5 (CT)", "Oct 12 - knee review".
BEFORE_A_LABEL = Pattern(rf" ?[(,、–—-] ?(?=(?:{TEST.source}|{VISIT.source}) ?[);,、。.\n])", r" [–—-] (?=[^\W\d])")
# "In 2 weeks, increase the dose".
BEFORE_AN_ORDER = Pattern(r", (?=(?:(?:re)?start|stop|increase|decrease|reduce|taper|switch|repeat|remove|resume)\b)")
# In Japanese, the name of any other place of care ends in one of a few characters.
_CARER = Pattern(
    _words(
        r"\w+(?:olog|iatr|therap)(?:y|ist|ics?)|physio|with pt|ortho\w*|ent|dent(?:ist|al)|surgeon|specialist"
        r"|\w+ician(?<!physician)(?<!clinician)|dietitian|midwife|nurse|referral|pcp|primary care",
        r"(?<![当内])科|(?<![当本来通入退])院(?![内外長])|(?<![治当])医(?![師療])|かかりつけ医?|紹介(?!状)|リハビリ"
        r"|(?<!当)(?:センター|クリニック|診療所)",
    )
)
# With those that may be the clinic itself.
CARERS_NAME = Pattern(_CARER.source, r"\b(?:gp|hospital)\b", before="[一-龥ァ-ー]{0,12}")
# Another carer's day or a relative's, or one that is over or called off.
NOT_THIS_VISIT = Pattern(
    _CARER.source,
    _words(
        rf"last|previous|prior|was|were|missed|cancell?ed|no|not|(?:{_RELATIVE})(?:'s| has| sees)",
        r"前回|初診|(?<!予約)済|中止|キャンセル|不要|(?:[母父娘夫妻孫兄姉弟妹]|息子|主人|子供|家族)(?:親|さん|様)?[のは]",
    ),
)
# Divides a clause into phrases. Those that begin with the first group say who is seen, or where.
PHRASE_START = Pattern(
    r"(?<![a-z])(?:(with|w/|by|(?:at|in)(?! which)|under|to(?= (?:the|your|his|her|their|see)\b))"
    r"|for|to|re|regarding|after|once|when|unless|if|as|or|prn|fasting|bring)(?![a-z])"
)
# What a visit here is about. A word before "review" that is not listed may name a service: "Neuro review".
TOPIC = Pattern(
    _EXAMINED,
    SCORE.source,
    r"\w+(?:itis|osis|emia|algia|pathy|tension|ache)|diabet(?:es|ic)|dm|t2dm|htn|asthma|copd|ckd|chf|failure|disease",
    r"depression|anxiety|adhd|gout|eczema|acne|rash|cough|reflux|migraine|infection|uti|injury|fracture|ulcer|thyroid",
    r"cholesterol|lipid|knee|hip|shoulder|neck|ankle|foot|hand|wrist|elbow|ear|eye|chest|suture|dressing|removal",
    r"annual|yearly|early|urgent|well(?:ness)?|child|pressure|ob|(?:pre|ante|post)-?(?:natal|op|operative)|tele(?:health|medicine)",
    r"instructions?|dispo(?:sition)?|recommendations?|advice|summary|note",  # headings
)
# What a patient comes with. Anything else after "with" may be a carer.
BROUGHT = Pattern(
    TEST.source,
    _RELATIVE,
    r"interpreter|carer|family|log|diary|readings?|records?|reports?|list|sample|films?|photos?|panel|levels?|a1c|work",
    r"prior|beforehand|first|before|inhalers?|meter|med(?:ication)?s",
)
CLINIC = Pattern(r"(?<![a-z])(?:clinic|office)(?![a-z])")
# Follows the place in Japanese: 日赤にて再診.
AT_A_PLACE = Pattern(r"(?<!持参|絶食|空腹|目的|電話)(?:にて|(?<!の)で|を|へ)(?:再診|受診|診察|フォロー)")
# Leads from the visit to some other event: "review after the wedding on October 5".
OTHER_EVENT = Pattern(_words(r"after|before|following|until|since|from|once|when|if|that|which|starting|due", "後|前"))
SAME_DAY_TEST = Pattern("(?:採血|採尿)後")
# Not "return to work".
PURPOSE = Pattern(rf" (?:for|with|at|in|re|regarding|to (?:check|assess)|(?:the |his |her )?(?:{_EXAMINED}))\b")
PURPOSE_AFTER = Pattern(r"(?:for|to|at|in)\b")
# Filler that is a subject of its own where no visit is named: "Results in 2 weeks".
NOT_A_VISIT_ALONE = Pattern(_words(r"results?|due|(?<!by )(?:tele)?phone|set|need", "結果(?!説明)"))
CONDITION = Pattern(
    _words(
        r"if|prn|as needed|for (?:any |new or )?worsening",
        r"場合|時は|[えけげせてねべめれ]ば|たら|なら|悪化時|必要時",
    )
)
OTHERWISE = Pattern(_words("otherwise|else|if not", "(?<![^,、。])(?:なければ|それ以外は)"))
RETURN = Pattern("再診|再来|診察|結果説明")
REASON = Pattern("(?:て|ため|ので)$")
NEXT_TIME = Pattern(_words("next", "次回"))
SUBSEQUENT = Pattern(_words("then", "その後"))

# Grammar that makes a token a deadline, a start, a frequency or a time past.
NO_DAY_BEFORE = Pattern(
    r"\b(?:since|until|till|through|before|by|from|every|each|per|last|past|as of|within|starting) (?:the )?$",
    r"(?:毎週|毎月|先週の?|先月の?|去年の?|昨年の?|妊娠|生後|過去) ?$",
)
NO_DAY_AFTER = Pattern(
    r"'?s? (?:ago|old|onwards?)\b", r"(?:頃|ごろ)?(?:から|より|まで|以[降来内上]|前(?!後)|おき|ごと|毎)"
)
# A length of time is a day to come only with these; without them it may be a duration or an age.
AHEAD_BEFORE = Pattern(
    r"\bin (?:(?:about|around|approx\.?|approximately|roughly|another) |~ ?)?$",
    r"\b(?:appointment|visit|scheduled|booked) for $",
)
AHEAD_WITHIN = Pattern(r"後|あと|先")
DURATION_BEFORE = Pattern(r"\b(?:for|over|at|x|times|twice|once) ?(?:the next |about |around |approx\w* )?$")

CLAUSE_END = Pattern(
    r"[,;、。()\[\]※|\n→+&]|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!approx)(?<!appt)(?<!i\.e)\. | [-–—/] |\band\b",
    r"(?=\bthen\b|その後)",
)
LISTED = Pattern(r"[\W_]|\b(?:or|and|on|in)\b|または|又は|か|と", before="(?>", after="*)")
# All that may stand between two tokens that say the same day: "in 4 weeks (around Monday, October 12)".
JOINT = Pattern(
    TIME.source,
    r"[ ,.:、・(\[)\]=~→–—/'-]|の|頃|ごろ|約|目安|予定",
    r"\b(?:on|in|at|of|the|or|around|about|approx|approximately|i\.e|s|time)\b",
    before="(?>",
    after="*)",
)
