"""How English shows whether a day is one to come on, and whether it was agreed."""

from monitor.dates.english_topics import ABOUT, TOPICS, WORD, words
from monitor.dates.vocabulary import Pattern, Talk

# What makes a visit conditional, and what only sounds like it.
_TROUBLE = (
    r"(?:wors\w+|not|no|any\w*|still|persist\w*|continu\w+|pain\w*|fever|temperature|bleed\w*|swell\w*|red|spreads?"
    r"|problems?|trouble|concern\w*|worr\w+|need\w*|necessary|required|flares?|returns?|recurs?|comes? back|develops?"
    r"|notice|cancel|changes?|happens?|starts?|gets?|becomes?|feel|hurts?|bother\w*|unwell"
    r"|sick|abnormal|shows?|linger\w*|(?:is|are|does|do|did|has|have|wo|ca)n't|fails?)"
)
_HARMLESS = (
    r"(?! not,? (?:(?:i'll|we'll) see|sooner|before)| you (?:don'?t )?have (?:any|no) (?:\w+ )?questions"
    r"| (?:that|this|it)(?:'s| is)? (?:ok|okay|alright"
    r"|all right|fine|works|suits|convenient|possible|easier)"
    r"| you(?: can\b(?!.t)| could\b(?!.t)| like| would| don't mind| prefer"
    r"|(?:'re| are) (?:free|happy|ok|okay|fine|willing)"
    r"| want|'d| need (?:it|them|one))| (?:all|everything|things)(?:'s| is| are)? "
    r"(?:go|look|well|fine|ok|stay)| there(?: are|'s| is) no | no (?:problem|issue)| nothing)"
)
_SUPPOSE = rf"(?<!see )(?<!even )(?<!know )(?<!check )(?<!out )(?<!determine )(?<!decide )(?:if|in case){_HARMLESS}"
# Troubles are endless, so a supposition counts as one unless it is about good news or the booking itself.
_UNTROUBLED = (
    rf"(?! (?:(?!not |no |\w+n'?t ){WORD}){{0,5}}(?:fine|good|well|normal|ok|okay|clear|stable|agree\w*|plan|better"
    r"|heal\w*|slot|desk|reception\w*|room|free|open\w*|date|day|time|schedule|allows?|works?|suits?)\b)"
)
_BOOKING = rf" {WORD}{{0,4}}(?:slot|desk|reception\w*|opening)\b"
_IF = rf"{_SUPPOSE}(?: {WORD}{{0,7}}?{_TROUBLE}|{_UNTROUBLED} (?:the|your|his|her|he|she) \w+)"
_SEEK_HELP = (
    r"(?:call|ring|phone|let (?:me|us) know|message|contact|go to|sooner"
    r"|earlier|reach out|get in touch|hesitate|feel free)"
)
_MAIN_CLAUSE = (
    r"(?:(?:i|we)(?:'ll| will| can| may| might| want| wanna| do want| do wanna|'d like|'m gonna|'re gonna)|let's)"
)
# In "call us if it hurts", the condition has had its consequence.
_CALL_IF = r"(?:(?<=call me )|(?<=call us )|(?<=call )|(?<=the office ))if"
# "For two weeks" is a duration, unless something is booked for then.
_BOOKED = (
    "appointment|visit|review|follow up|follow-up|followup|you|you in|you up|you down|me down|back|with me"
    "|one|booked|book|book it|book in|schedule|scheduled|reception|desk|go|aim|shoot|plan"
)
_NOT_BOOKED = "".join(f"(?<!{words} )" for words in _BOOKED.split("|"))
_CANNOT = r"(?:can't|cannot|can not|couldn't|won't be able to|not able to|unable to)"
_DAY_NOUN = (
    r"(?:\w*day|date|week|one|time|morning|afternoon|appointment|visit|follow|review|first|second|third|\w+th\b)"
)
_A_DAY = rf" (?:it|then|\w+days?|(?:the|that)(?! (?!{_DAY_NOUN}|either|because|i\b|sorry)[a-z]))\b"
_DIARY = r"(?:clinic|office|surgery|practice|hospital|building|doctor|schedule|calendar|diary|list|book|slot|session)"
_PLAIN = (
    r"(?:\w+'(?:s|ll|d)|of course|certainly|never mind|finally|lastly|will do|later|okay|ok|yes|yeah|yep|no"
    r"|right|alright|all|sure|fine|good|great|perfect|lovely|well|oh|so|then|now|sorry|wait"
    r"|actually|please|thanks|thank you|that|it|is|be|will|would|which|was|makes"
    r"|the|a|on|in|at|for|of|to|us|takes|brings|puts|about|around|roughly|say|maybe|perhaps|probably|or|and|not|you|me"
    r"|know|mean|i|think|guess|time|from|today|exactly|better|best|easier|sounds|should|same|again|doctor|got"
    r"|morning|afternoon|o'clock|am|pm|half|past|thirty|nine|ten|eleven|two|three|four|after|does|ideally|rather"
    r"|correction|said|did|noted|see|there|we're|looking|looks|like|mark|\d+)\b"
)

TALK = Talk(
    noise=Pattern(
        r"(?:^|(?: ?,)? )(?:u[hm]+|erm?|hmm+|ah|mm+)\b(?: ?,)?|(?<=, )you know ?, ?",
        r" (?=[ ,.?!]|n't|na\b|'s\b)",  # some transcribers write "do n't" and "gon na"
    ),
    sentence_end=Pattern(r"(?<!\bdr)(?<!\b[ap])(?<!\b[ap]\.m)\.(?!\d)|[?!\n]"),
    clause_end=Pattern(
        r"(?<!\bdr)(?<!\b[ap])(?<!\b[ap]\.m)\.(?!\d)|[?!;\n—…]",
        r"\b(?:(?<!come back )and(?! see(?! (?:you|me) (?:in|on) )| we'll see how)"
        r"|but|though|however|so|because|otherwise|meanwhile|okay|alright)\b",
        r"\b(?=(?:i'll|we'll|i want|i wanna|i'd like|i'm gonna|let's|how about|what about|(?:could|can) (?:we|i))\b)",
        r", (?=(?:i|i'm|i've|we|we're|my|your|you|you'll|please|then)\b(?! mean))",
    ),
    new_sentence=Pattern(r",? (?:the|it|i|i'm|you|your|this|see (?:if|how|whether))\b"),
    topics=TOPICS,
    # Grammar
    not_a_day_before=Pattern(
        r"\b(?:since|(?<!you )(?<!again )(?<!back )(?:(?<!leave it )until|till|til)|through|before"
        r"|by|from|every|each|per|last|past|previous|week of|as of|within"
        r"|today(?:'s| is| it's| it is)|starting|(?:then|and) again (?:in|on|at)"
        rf"|(?<!back )(?<!you )after that,? {WORD}{{0,6}}(?:in|on)) (?:the )?{ABOUT}$"
    ),
    not_a_day_after=Pattern(
        r"'?s? (?:ago|old|last (?:year|week)|onwards?)\b|'s\b(?! (?:time|fine|good|no|ok|full))",
        r",? (?:of )?(?:nineteen \w+ty|twenty \w+teen|two thousand (?>(?:and )?)(?!twenty|thirty))",  # a year long past
    ),
    from_today=Pattern(rf"\bin {ABOUT}[\w-]+(?: (?:to|or) \w+)? (?:days?|weeks?|months?|fortnight)$"),
    from_now=Pattern(r" (?:from (?:now|today)|out(?! (?:from|of|now)\b)(?=[.,]|$| and| so| okay))\b"),
    booked_for=Pattern(
        r"\b(?:appointment|visit|follow[- ]?up) (?:(?:on your way out|up front|before you (?:go|leave)|here"
        rf"|(?:at|with) (?:me|us|reception|check-? ?out|the (?:front )?desk)) )+for {ABOUT}$",
        r"\bat the end of (?:that|those|these|the) $",
    ),
    duration_before=Pattern(
        rf"(?:{_NOT_BOOKED}\bfor|\b(?:over|during|been|once|twice|times|first|next"
        r"|(?<!at )(?<!make )(?<!call )(?<!do )that|those|these|lasts?|lasted|takes?|took|had|up to|x))"
        rf" (?:the )?(?:next |first |last |past )?{ABOUT}$",
        r"\b(?:\d+|one|two|three|four|five|six|many|few) (?:\w+s|\w+ \w+s|drink|pack|tablet) $",
    ),
    duration_after=Pattern(
        r"(?:'s?|s')?[ -](?:worth|supply|course|of|off|pregnant|gestation|history|period|trial|taper|prescription"
        r"|before(?:hand)?|prior|in advance|apart|a week|a month|in a row|straight|out|status|post|notice|late)\b"
    ),
    other_start_before=Pattern(
        rf"\b(?:once|when) (?:it's|that's|you've|you have) {WORD}{{1,4}}(?:wait|give it) $",
        r"\bafter (?:the |your )?(?:surgery|operation),? (?:you|we|i)'ll [^.?!]*$",
    ),
    other_start_after=Pattern(r" (?:after|following|from (?:the|your|when|then))\b(?! all)"),
    # A clause that names no subject
    plain=Pattern(rf"(?>(?:\W*+{_PLAIN})*)\W*"),
    ahead=words(r"in|from (?:now|today)|time|next|as usual"),
    own_affairs=words(
        r"my|i'm(?! gonna| going to)|i've(?! put| booked| pencil)|i was|was|were|had|should|may|might|he|she|they"
    ),
    prospect=words(r"(?:you|he|she|it|that)(?:'ll| can| could| may| should| will) (?:[\w'-]+ ){1,6}in"),
    confirmation=words(r"(?:see you|come|be there|be back) then|until then|till then"),
    plan=words(
        r"(?:let's|we'll|we will|we can|we should|i need to|i want to"
        r"|i wanna|i'd like to|i'll)(?! (?:get|have|give) you)",
        r"(?:your|our|the) next|calendar|regroup|again|same time",
    ),
    wait=Pattern(rf"\b(?:for|over|wait|give {WORD}{{1,3}}?) ?(?:the next )?{ABOUT}$"),
    afterwards=words(
        r"(?:then|after (?:that|which)|at (?:that|which) (?:point|time)|(?:when|once) you(?:'re|'ve| are)? (?:done"
        r"|finish\w*))(?!.* (?:if|as needed)\b)"
    ),
    open_question=words(
        r"can i (?!come|do|make|have|get|change|move|book|see|switch|push|leave)\w+",
        r"how (?:long|often|many)|when (?:can|will|do|should|is|would) (?!you|we|that|it\b)\w+",
    ),
    subsequently=words(r"and then|after that|then again|annual|yearly", rf"for (?:the|your) {WORD}{{0,3}}\w+,? we'll"),
    # Conditions
    condition=words(
        rf"(?!{_CALL_IF}.*\b{_MAIN_CLAUSE}){_IF}",
        rf"{_SUPPOSE}(?!{_BOOKING}) {WORD}{{0,8}}?[\w']+,? (?:then |just |please )*(?:come|pop|return|book|make an)",
        rf"{_SUPPOSE}{_UNTROUBLED} {WORD}{{1,5}}again|in the event",
        r"(?<!see )(?<!know )if(?= (?:in|after) (?:about |another )?$)|(?:can|could) always",
        rf"(?:needn't|no need to|don't (?:need|have) to|don't) {WORD}{{1,4}}unless",
        rf"should (?:it|you|the|things|they|anything|symptoms) {WORD}{{0,3}}?{_TROUBLE}",
        r"(?<![a-z] )any (?!(?:other |more )?(?:question|concern))\w+(?: \w+)?,(?: and)?",
        r"if (?:so|it does|it is|they do)|unless (?:it|that|things|the \w+) (?:\w+ )?(?:clear|settle|improve|goe)s?",
    ),
    condition_over=words(
        r"otherwise|either way|regardless|in any (?:case|event)|anyway|other than that|apart from that|for now|but",
        r"failing that|as planned|whatever happens",
        rf"{_SEEK_HELP}\b.{{0,60}}?\b(?:see you|follow[- ]?up|next (?:appointment|visit))",
        rf"(?:and|okay|alright|so) (?:then )?{_MAIN_CLAUSE}",
        rf"(?:put|take|use|apply|stop|you can) {WORD}{{2,}}?{_MAIN_CLAUSE}",
        r"(?:put|take|use|apply|stop|ice|you can) .+ (?:see (?:you|me)|follow[- ]?up)",
        # A condition has one consequence, so a second main clause is a new sentence that lacks its full stop.
        rf"{_MAIN_CLAUSE}\b.+\b{_MAIN_CLAUSE}",
    ),
    condition_after=Pattern(
        rf"(?:'? time| or so)?,? (?:but )?(?:only )?(?:(?>{_IF}\b)(?!(?:(?!\b(?:and|but)\b).){{0,70}}\b(?:{_SEEK_HELP}"
        r"|come|we|i|just|then|head|please|don't wait|you (?:can|should)|(?:that|it) (?:could|may|might|means)"
        r"|at that (?:time|point))\b)"
        r"|(?:if you (?:want|like) )?(?:or )?(?:just )?as needed|prn)"
    ),
    # Yes and no
    rejected_before=Pattern(
        r"\b(?:not|instead of|rather than|forget(?: about)?|scrap|scratch|cancel(?:ling)?|skip|never mind|ignore)"
        r"(?: (?:on|in|the|that|your|appointment|for))* $"
    ),
    rejected_after=Pattern(r"(?: is| would be|'s) (?:out|off|wrong|cancell?ed)\b"),
    denied_before=Pattern(
        rf"(?<!why )\b(?:(?:do|wo|does|should)n'?t|not|no|no longer)(?: think {WORD}?)? ?"
        r"(?:need|have|necessary|reason|point|going|gonna|be seeing)"
        r"(?: (?:to|for|you|me|us|him|her|the|that|your|a|an|see|come|be|back|in|on|again|bring|book|keep|seen"
        r"|follow[- ]?up|appointment|visit|review))* $",
        rf"\btake\w* you off the {WORD}{{1,3}}$",
    ),
    denied_after=Pattern(
        rf" {WORD}{{0,2}}(?:(?:is|'s) (?:not|no longer)|isn'?t|won'?t be) (?:needed|necessary|required|happening)"
    ),
    left_open=words(
        r"leave (?:it|that|the \w+) open|get back to you|(?:sort|work|figure) (?:it|something|that) out later",
        r"i don't think i can(?! [a-z])|(?:just|only) come (?:back |in )?(?:when|if|as)|play it by ear",
    ),
    contrast=words(r"but|though|however"),
    earlier_one=words(r"the (?:first|earlier|sooner) (?:one|date|day)|the former"),
    later_one=words(r"the (?:second|later|last) (?:one|date|day)|the latter"),
    alternative=Pattern(r"[^.?!]{0,24}\bor(?: (?:on|in|the|else|maybe|there's|was it|is it))* "),
    decline=words(
        r"(?<!you.re )(?<!you are )(?:fully|all|already) booked|booked (?:up|out|solid)",
        r"(?:we're|clinic's|is|are|i'm|that's|it's|looks) full",
        r"(?:we're|we are|is|'s|be) (?:closed|shut)",
        r"no (?:slots?|appointments|openings?|availability|space|room|clinic)",
        r"nothing (?:free|available|open|left)|(?:not|isn't|aren't) (?:available|free|in clinic)",
        rf"{_CANNOT} (?:come|attend|(?:make|do|manage)(?={_A_DAY}| ?[.,]| ?$))|unavailable",
        r"don't (?:have|do|run) (?:a )?clinics?",
        r"(?:bank|public) holiday|cancell?ed|clash\w*",
        r"(?<!always )(?:scratch|scrap|cancel) (?:that|it|the appointment)",
        r"(?:won't|let's not|don't) (?:book|schedule|set a date)|(?:hold off on|leave) (?:booking|scheduling)",
    ),
    rebuff=words(
        r"(?:doesn't|won't|wouldn't|does not|will not|not going to|not gonna) (?:work|suit)(?! if| unless)|no good",
        r"too (?:soon|late|long|early|far)(?! to)|forget that|rather not|(?:is|that's|it's) (?:taken|gone)",
        r"(?:not|isn't) (?:possible|convenient)|don't have any(?:thing (?:then|that|on|free|open)| slots| openings)",
    ),
    excuse=words(
        r"(?:can't|cannot)(?! [a-z])|(?<!right )(?<!straight )(?<!go )away|nothing(?= on| for| that| then)",
        r"working|at work|busy|holiday|vacation|trip|travel\w*|abroad|out of (?:town|the \w+)",
        r"(?:no|don't|won't) (?:need|have)(?: for you)? to (?:come|be seen)(?: back| in)?|no need|not necessary",
        r"moving|conference|on leave|i'm (?:off|out)|not (?:here|in|around|great|good|ideal)",
        r"won't be (?:here|in|around|back)|closed|shut|full|shift",
        r"difficult|tricky|(?:is|are|be) (?:hard|bad)|awkward|a problem|all day|in (?:theatre|surgery)",
        r"i work|(?:i have|i've got|i have got) (?:an?|my|to|work)",
    ),
    that_day=words(
        r"that (?:whole |entire |particular )?(?:day|date|week|morning|afternoon|one|\w+day)",
        r"before that",
        r"(?<!until )(?<!by )(?<!you )then(?= ?[.,!]|$)",
        r"that's (?:my|when|the (?:day|week)|(?:a bit )?(?:difficult|tricky|awkward))",
    ),
    pointing_back=words(
        r"that(?:'s| is| day| week| one| won't| doesn't)|(?:do|make) (?:that|it)(?! on| for|.$)|then(?= $)"
    ),
    other_subject=Pattern(rf"\b(?:the|your) (?:(?!{_DAY_NOUN}|{_DIARY})[a-z]+ ){{1,2}}$"),
    time_of_day=words(
        r"mornings?|afternoons?|evenings?|o'clock|\d ?[ap]m|\d:\d\d|that time|noon|at (?:nine|ten|eleven)"
    ),
    refusal=Pattern(
        r"\W*(?:oh\W+)?(?:no\b(?! problem| worries)|not (?:that|really|then|yet)|sorry"
        r"|(?:i'm )?afraid not|unfortunately)"
    ),
    assent=Pattern(r"\W*(?:yes|yeah|yep|sure|of course|certainly|absolutely)\b"),
    acknowledgement=Pattern(r"\W*(?:ok|okay|alright|all right|yes|yeah|yep|sure)\b(?!.* but )"),
    accept=words(
        r"(?<!not )(?<!no )(?<!n.t )(?:fine|good|lovely|(?:much|that's) better|perfect|great|ideal|no problem)",
        r"(?:don't|can't) see why not|that works|i can (?:manage|make|come|do|swap)",
        r"(?:that one|that|that day|i)(?:'s| is|'m) (?:clear|free|ok|okay)|suits me",
        r"i'll (?:manage|be there|make it work|swap|rearrange|sort|take)|see you then",
    ),
    # Revisions
    change=words(
        r"actually|instead|rather|sorry|i meant?|correction|wait|hang on|hold on",
        r"second thoughts?|on reflection|pardon|excuse me|scratch that|no(?=,)",
        r"(?:make|move|push|change|switch|shift|bring|pull|put) (?:it|that|this|you back|you to)|in that case",
        r"(?:moved|changed|pushed|switched)|reschedul\w+|my mistake|misspoke|better (?:still|yet)|tell you what",
        r"come to think|in fact|after all|no (?:no|let's|make)|oops|apologies",
        r"misread|wrong|sooner|next available|(?:is|it's) now",
    ),
    change_after=words(r"instead|rather|i mean|after all|(?:be|is|'s) (?:better|easier|safer|best)|suits? me better"),
    tentative=words(
        r"(?:was|were) (?:going to|gonna|thinking|due|booked|scheduled)|originally|normally|usually|had",
        r"i'd planned|most (?:people|patients)",
    ),
    negation=Pattern(r"n't\b|\b(?:not|no|nothing|cant|wont)\b"),
    pivot=words(r"then|okay|ok|alright|right|well|fine|sure|of course|no problem|let's|i see"),
    request=words(
        r"(?:could|can|may|might|shall) (?:we|i|it|you)|(?:how|what) about|possible|any chance",
        r"prefer|should (?:i|we)|do you have(?! any (?:\w+ )?(?:question|concern))",
        r"is there|would .{0,30}(?:work|be|do|suit)|(?:i|we) (?:can|could) (?:do|offer|come)",
    ),
    keep=words(
        r"(?:keep|stick|stay|leave|go back)(?: \w+){0,3} (?:original|first one|as (?:it is|is|planned|it was|booked))",
        r"(?:keep|leave) (?:it|that|the appointment)(?= ?[.,]| then|$)|as originally|original (?:one|date|day|plan)",
        r"what we (?:had|said)|keep what|(?:don't|no need to) (?:change|move) (?:it|anything)|as planned",
    ),
)
