"""How English shows what a date is about, and whether it was agreed."""

import re

from monitor.dates.vocabulary import Pattern, Talk, named


def _words(*alternatives: str) -> Pattern:
    return Pattern(*map(_loosely, alternatives), before=r"\b", after=r"\b")


def _loosely(source: str) -> str:
    """Speech recognition may leave apostrophes out. "We'll" and "we're" keep theirs, or they are other words."""
    return re.sub(r"(?<!we)'", "'?", source)


_WORD = r"(?:[\w'-]+ )"
_ABOUT = (
    r"(?:(?:about|around|roughly|approximately|like|maybe|probably|say|just|only|at least|almost|another|a good) )*"
)
_TEST = (
    r"(?:mri|ct|cat scan|scans?|x-? ?rays?|ultrasound|sonogram|echo(?:cardiogram)?|ecg|ekg|eeg|emg|\w+oscopy|biopsy"
    r"|\w+ogram|\w+ography|imaging|tests?|testing|labs?|lab work|bloods|blood ?(?:work|draw|sample)|a1c|panel|holter"
    r"|surgery|operation|procedure|injections?|infusion|shots?|jabs?|vaccin\w+|booster|dexa|spirometry|screening"
    r"|sleep study|smear|swab|sample|chemo\w*|dialysis|admission)"
)
_OTHER_CARER = (
    r"(?:\w+ologist|\w+ology|specialist|surgeon|dentist|dental|optician|optometrist|physio\w*|physical therap\w+|pt"
    r"|therapist|dieti[ct]ian|nutritionist|podiatrist|psychiatrist|ortho\w*|pharmac\w+|primary care|pcp"
    r"|(?:eye|heart|skin|kidney) (?:doctor|clinic)|another (?:doctor|clinic|hospital))"
)
_FINDING = (
    r"(?:normal|fine|good|great|clear|stable|okay|ok|negative|positive|better|worse|high|low|reassuring|abnormal)"
)
_RELATIVE = r"(?:husband|wife|son|daughter|mother|mum|mom|father|dad|sister|brother|partner)"

# "Back" that is not back to the clinic: on your feet, to work, playing.
_NOT_RECOVERY = (
    r"(?! (?:to (?!see|the (?:office|clinic))|on (?:your|the [a-z])|in (?:the|your) (?!office|clinic|new)|out|up|into"
    r"|(?:play|runn|walk|work|driv)ing))"
)
_TO_COME_BACK = r"(?: come back| come in| see \w+| follow[- ]up| return)"

# The lists are `context.Cue`. Where two match at one place, the earlier list wins.
_TOPICS = {
    # Words that only look like a cue.
    "neutral": (
        rf"(?:after|once|before|with|following|when|until) {_WORD}{{0,3}}{_TEST}(?: results?)?(?: (?:is|are) \w+)?",
        rf"(?:after|once|following) {_WORD}{{0,3}}{_OTHER_CARER}",
        rf"for {_WORD}{{0,3}}results?",
        rf"{_RELATIVE}(?:'s| to| for| has)(?: \w+)? {_TEST}",
        rf"{_TEST}(?: results?)? (?:is|are|was|were|looks?|looked|came back) {_WORD}?{_FINDING}|{_TEST} show\w*",
        r"review of systems|(?:emergency|waiting) room|\w+-free|(?:pain|symptom|feel) free",
        r"of course|take care|(?:same as|like|than|as) last time",
        r"(?:like|as) (?:i|we|you) (?:said|discussed)|return to (?:the )?er",
        r"(?:post|pre)[- ]?(?:op\w*|surgery)|(?:at|in|to) the surgery",
    ),
    "past": (
        r"last (?:time|visit|appointment|seen|saw|came)|previous(?:ly| \w+)|saw (?:you|me|him|her)|came|missed",
        rf"(?:(?:told|asked|wanted|advised) (?:me|you|him|her)|supposed|meant|said) to{_TO_COME_BACK}",
        rf"(?:they|he|she|you) said(?: to)?{_TO_COME_BACK}|(?:good|nice|glad|great|pleasure) to (?:see|meet) you",
        r"(?:(?:is|are|'re|'s|'m) here|presents|presenting|today)(?: today)? (?:for|is)(?: \w+)?(?: follow[- ]?up)?",
        r"born|birth(?:day)?|dob|started|began|happened|diagnosed|were (?:here|in|seen)|was (?:here|in|seen)",
    ),
    "elsewhere": (
        rf"(?:(?:follow[- ]?up|appointment|visit|review) (?:with|at) {_WORD}{{0,2}})?{_OTHER_CARER}"
        r"(?:'s)?(?: (?:appointment|follow[- ]?up|visit|will see you))?",
        rf"{_RELATIVE}(?:'s| has \w+) {_WORD}?(?:appointment|visit|check-? ?up|follow[- ]?up)",
        r"they(?:'ll| will| can| should| want to) (?:see you|get you in)|refer(?:ral|ring|red)?",
    ),
    "test": (
        r"(?:(?:follow[- ]?up|next|repeat|re-?check) (?:your |the |that )?"
        rf"(?!in |on |for |with ){_WORD}?)?{_TEST}(?: appointment)?",
        r"(?:re-?check|repeat) (?:them|those|these|(?:your|the) (?:\w+ )?(?:levels?"
        r"|cholesterol|thyroid|function|count))",
    ),
    "aside": (
        r"(?:results?|it|they|pain|symptoms?|rash|labs?) (?!then|please|you|just)(?:\w+ )?(?:comes?|be|came) back",
        rf"comes? (?:down|off|up|and go)|(?:symptoms?|pain|feeling) (?:\w+ )?returns?|{_RELATIVE}s? (?:is|will|'s) \w+",
        r"(?:return|go back|get back|be back|back) to (?:work|school|sports?|play\w*|normal|running|activit\w+)",
        r"results?|calls?|phone|ring|text|e-?mail|message|letter|hear from|let (?:me|us|you) know",
        r"take|taking|tablets?|pills?|dose|course|cream|antibiotics?|medications?|prescri\w+|refills?|supply",
        r"start|stop|finish|increase|reduce|taper|wear|rest|avoid|runs? out|expires?|heal\w*|clear\w*|improve\w*",
        r"better(?= (?:in|by|within))|settle\w*|dissolve|resolve\w*|gone|due date|wedding|exams?|flight|race",
    ),
    "returning": (
        r"see(?:ing)? (?:you|ya|me|us|him|her|them|each other)(?! (?:have|had|are|were|'ve|'re)\b)(?: back| again)?",
        r"follow(?:ing)?[- ]?ups?|f/u|rtc|next (?:appointment|appt|visit|review|check\w*|consultation|one|time)",
        rf"(?:have|bring|want|get|need|like) (?:you|me|him|her) back{_NOT_RECOVERY}",
        r"(?:look at|check on) you|be seen|see \w+ again",
        r"(?:your|our|the) next (?:\w+ )?(?:appointment|visit|review|check|session|clinic)",
        r"yours is|regroup|check in|seen again",
        r"review|re-?check|re-?assess|re-?evaluate|re-?examine|revisit|check-? ?up|check back|catch up|touch base",
        rf"(?:go over|go through|discuss|review|look at|talk about|talk through) {_WORD}{{0,3}}(?:results?|{_TEST})",
        r"(?:take|get|have) (?:\w+ ){1,2}(?:stitches|sutures|staples) out",
        r"(?:stitches|sutures|staples) (?:\w+ ){0,2}out",
        r"(?:remove|take out) (?:\w+ )?(?:stitches|sutures|staples|cast)|(?:suture|stitch) removal|due back",
        r"check (?:you|things|on \w+|in with|how|your progress)|(?:talk|speak|chat) again|go over|return to clinic",
        r"when do you (?:need|want) me|get (?:back )?together|meet(?: again)?",
        r"(?:another|a) look|(?:look at|check|examine) (?:\w+ ){0,2}again",
        r"check (?:\w+ )?(?:wound|healing)|see how (?:you|things|it|that)",
        r"(?:return|routine) (?:visit|appointment)|(?:appointment|visit) with me|wound check|reconvene",
    ),
    "attend": (
        r"(?:come|coming|comes|pop|drop|stop|swing|call) (?:on |right )?(?:back|in|by|round|again)|come|return",
        rf"back (?:here|with me|in the (?:office|clinic)|(?:in|on)(?= {_ABOUT}(?:the )?$))|be back{_NOT_RECOVERY}",
        r"appointments?|appt|visit|clinic(?= on| is)|expect you|(?:have|get|fit|squeeze|bring) you in",
        r"(?:put|pencil\w*|book\w*|got|have|had|schedul\w+) (?:you|me|him|her) (?:down|in|for|on)|your card",
        r"(?:you're|you are|i'm) (?:down|booked|scheduled|set) (?:in|for|on)",
    ),
    "offer": (
        r"(?:do|manage|try)(?= (?:the )?$)|any way|an option",
        r"is open|book\w*|reserv\w+|(?:should|will|would) do|(?:re)?schedul\w+|slots?",
        r"openings?|availab\w+|free|space|room|pencil\w*|earliest|diary",
        r"(?:how|what) about|let's (?:just )?(?:say|do|go|try|aim)",
        r"(?:shall|should|can|could) (?:we|i|you) (?:say|do|try|go)",
        r"(?:make|move|push|change|switch|shift|bring|leave|keep|call|put) (?:it|that|this|things)|instead",
        r"(?:i|we)(?: can| could|'ll| will) (?:do|offer|manage|say|go with)",
        r"go (?:with|for)|(?:stick|stay) (?:with|to|at)|prefer",
        r"(?:moved|changed|pushed|switched) to|(?:could|can|might) (?:it|that) be|fix a date",
        r"any chance|how(?:'s| is| does| would)|plan (?:on|for)|set (?:it|that|something) up|arrange\w*|the date",
        r"works?(?= ?(?:$|[^\w ]|for|better|best|well|fine|too))|suits?|possible|i meant?",
        r"i'll take|(?:we|i)(?: only)? have(?= (?:the )?$)|i've got(?= (?:the )?$)",
    ),
}

# What makes a visit conditional, and what only sounds like it.
_TROUBLE = (
    r"(?:wors\w+|not|no|any\w*|still|persist\w*|continu\w+|pain\w*|fever|temperature|bleed\w*|swell\w*|red|spreads?"
    r"|problems?|trouble|concern\w*|worr\w+|need\w*|necessary|required|flares?|returns?|recurs?|comes? back|develops?"
    r"|notice|changes?|happens?|starts?|gets?|becomes?|feel|hurts?|bother\w*|unwell"
    r"|sick|abnormal|(?:is|are|does|do|did|has|have|wo|ca)n't|fails?)"
)
_HARMLESS = (
    r"(?! not,? (?:i'll|we'll) see| (?:that|this|it)(?:'s| is)? (?:ok|okay|alright"
    r"|all right|fine|works|suits|convenient|possible|easier)"
    r"| you(?: can\b(?!.t)| could\b(?!.t)| like| would| don't mind| prefer|'re free| are free"
    r"| want|'d)| (?:all|everything|things)(?:'s| is| are)? "
    r"(?:go|look|well|fine|ok|stay)| there(?: are|'s| is) no | no (?:problem|issue)| nothing)"
)
_IF = rf"(?<!see )(?<!even )(?<!know )(?<!check )(?:if|in case){_HARMLESS} {_WORD}{{0,7}}?{_TROUBLE}"
_SEEK_HELP = (
    r"(?:call|ring|phone|let (?:me|us) know|message|contact|go to|sooner"
    r"|earlier|reach out|get in touch|hesitate|feel free)"
)
_MAIN_CLAUSE = (
    r"(?:(?:i|we)(?:'ll| will| can| may| might| want| wanna| do want| do wanna|'d like|'m gonna|'re gonna)|let's)"
)
# "For two weeks" is a duration, unless something is booked for then.
_BOOKED = (
    "appointment|visit|review|follow up|follow-up|followup|you|you in|you up|you down|me down|back|with me"
    "|one|booked|book|book it|book in|schedule|scheduled|reception|desk|go|aim|plan"
)
_NOT_BOOKED = "".join(f"(?<!{words} )" for words in _BOOKED.split("|"))
_CANNOT = r"(?:can't|cannot|can not|couldn't|won't be able to|not able to|unable to)"
_PLAIN = (
    r"(?:\w+'(?:s|ll|d)|of course|certainly|never mind|finally|lastly|will do|later|okay|ok|yes|yeah|yep|no"
    r"|right|alright|all|sure|fine|good|great|perfect|lovely|well|oh|so|then|now|sorry|wait"
    r"|actually|please|thanks|thank you|that|it|is|be|will|would|which|was|makes"
    r"|the|a|on|in|at|for|of|to|us|takes|brings|puts|about|around|roughly|say|maybe|perhaps|probably|or|and|not|you|me"
    r"|know|mean|i|think|guess|time|from|today|exactly|better|best|easier|sounds|should|same|again|doctor|got"
    r"|morning|afternoon|o'clock|am|pm|half|past|thirty|nine|ten|eleven|two|three|four|after|does|ideally|rather"
    r"|correction|said|did|noted|see|there|we're|looking|looks|like|\d+)\b"
)

TALK = Talk(
    noise=Pattern(
        r"(?:^|(?: ?,)? )(?:u[hm]+|erm?|hmm+|ah|mm+)\b(?: ?,)?|(?<=, )you know ?, ?",
        r" (?=[ ,.?!]|n't|na\b|'s\b)",  # some transcribers write "do n't" and "gon na"
    ),
    sentence_end=Pattern(r"(?<!\bdr)(?<!\b[ap])(?<!\b[ap]\.m)\.(?!\d)|[?!\n]"),
    clause_end=Pattern(
        r"(?<!\bdr)(?<!\b[ap])(?<!\b[ap]\.m)\.(?!\d)|[?!;\n—…]",
        r"\b(?:and(?! see| we'll see how)|but|so|because|otherwise|meanwhile|okay|alright)\b",
        r"\b(?=(?:i'll|we'll|i want|i wanna|i'd like|i'm gonna|let's|how about|what about|(?:could|can) (?:we|i))\b)",
        r", (?=(?:i|i'm|i've|we|we're|my|your|you|you'll|please|then)\b(?! mean))",
    ),
    topics=named({cue: tuple(map(_loosely, words)) for cue, words in _TOPICS.items()}, before=r"\b", after=r"\b"),
    # Grammar
    not_a_day_before=Pattern(
        r"\b(?:since|(?<!you )(?<!again )(?<!back )(?:until|till|til)|through|before"
        r"|by|from|every|each|per|last|past|previous|week of|as of|within"
        rf"|starting|(?:then|and) again (?:in|on|at)|after that,? {_WORD}{{0,6}}(?:in|on)) (?:the )?{_ABOUT}$"
    ),
    not_a_day_after=Pattern(r"'?s? (?:ago|old|last (?:year|week)|onwards?)\b|'s\b(?! (?:time|fine|good|no|ok|full))"),
    from_today=Pattern(rf"\bin {_ABOUT}[\w-]+(?: (?:to|or) \w+)? (?:days?|weeks?|months?|fortnight)$"),
    duration_before=Pattern(
        rf"(?:{_NOT_BOOKED}\bfor|\b(?:over|during|been|once|twice|times|first|next"
        r"|(?<!at )that|those|these|lasts?|lasted|takes?|took|had|up to|x))"
        rf" (?:the )?(?:next |first |last |past )?{_ABOUT}$",
        r"\b(?:\d+|one|two|three|four|five|six|many|few) (?:\w+s|\w+ \w+s|drink|pack|tablet) $",
    ),
    duration_after=Pattern(
        r"(?:'s?|s')?[ -](?:worth|supply|course|of|off|pregnant|gestation|history|period|trial|taper|prescription"
        r"|before(?:hand)?|prior|in advance|apart|a week|a month|in a row|straight|out|status|post|notice|late)\b"
    ),
    other_start_before=Pattern(rf"\b(?:once|when) (?:it's|that's|you've|you have) {_WORD}{{1,4}}(?:wait|give it) $"),
    other_start_after=Pattern(r" (?:after|following|from (?:the|your|when|then))\b(?! all)"),
    # A clause that names no subject
    plain=Pattern(rf"(?:\W*+{_PLAIN})*+\W*"),
    ahead=_words(r"in|from (?:now|today)|time|next|as usual"),
    own_affairs=_words(r"my|i'm(?! gonna| going to)|i've|i was|was|were|had|should|may|might|he|she|they"),
    confirmation=_words(r"(?:see you|come|be there|be back) then|until then|till then"),
    plan=_words(
        r"(?:let's|we'll|we will|we can|we should|i need to|i want to"
        r"|i wanna|i'd like to|i'll)(?! (?:get|have|give) you)",
        r"(?:your|our|the) next|calendar|regroup|again",
    ),
    wait=Pattern(rf"\b(?:for|wait|give {_WORD}{{1,3}}?) ?(?:the next )?{_ABOUT}$"),
    afterwards=_words(r"(?:then|after (?:that|which)|at (?:that|which) (?:point|time))(?!.* (?:if|as needed)\b)"),
    # Conditions
    condition=_words(
        _IF,
        rf"if{_HARMLESS} {_WORD}{{0,8}}?[\w']+,? (?:then |just |please )*(?:come|pop|return|book|make an)",
        rf"should (?:it|you|the|things|they|anything|symptoms) {_WORD}{{0,3}}?{_TROUBLE}",
        r"(?<![a-z] )any (?!(?:other |more )?(?:question|concern))\w+(?: \w+)?,(?: and)?",
        r"if (?:so|it does|it is|they do)",
    ),
    condition_over=_words(
        r"otherwise|either way|regardless|in any (?:case|event)|anyway|other than that|apart from that|for now|but",
        r"failing that|as planned|whatever happens",
        rf"{_SEEK_HELP}\b.{{0,60}}?\b(?:see you|follow[- ]?up|next (?:appointment|visit))",
        rf"(?:and|okay|alright|so) (?:then )?{_MAIN_CLAUSE}",
        # A condition has one consequence, so a second main clause is a new sentence that lacks its full stop.
        rf"{_MAIN_CLAUSE}\b.+\b{_MAIN_CLAUSE}",
    ),
    condition_after=Pattern(
        rf"(?:'? time| or so)?,? (?:but )?(?:only )?(?:{_IF}\b(?!(?:(?!\band\b).){{0,70}}\b(?:{_SEEK_HELP}"
        r"|come|we|i|just)\b)"
        r"|as needed|prn)"
    ),
    # Yes and no
    rejected_before=Pattern(
        r"\b(?:not|instead of|rather than|forget(?: about)?|scrap|scratch|cancel(?:ling)?|skip|never mind|ignore)"
        r"(?: (?:on|in|the|that|your|appointment|for))* $"
    ),
    rejected_after=Pattern(r"(?: is| would be|'s) (?:out|off|wrong|cancell?ed)\b"),
    alternative=Pattern(r"[^.?!]{0,24}\bor(?: (?:on|in|the|else|maybe|there's|was it|is it))* "),
    decline=_words(
        r"(?:fully|all|already) booked|booked (?:up|out|solid)|(?:we're|clinic's|is|are|i'm|that's|it's|looks) full",
        r"(?:we're|we are|is|'s|be) (?:closed|shut)|no (?:slots?|openings?|availability|space|room|clinic)",
        r"nothing (?:free|available|open|left)|(?:not|isn't|aren't) (?:available|free|in clinic)",
        rf"{_CANNOT} (?:come|attend|(?:make|do|manage)(?= (?:it|that|then|the|\w+days?)\b| ?[.,]| ?$))|unavailable",
        r"(?:bank|public) holiday|(?:scratch|scrap|cancel) (?:that|it|the appointment)|cancell?ed|clash\w*",
        r"(?:won't|let's not|don't) (?:book|schedule|set a date)|(?:hold off on|leave) (?:booking|scheduling)",
    ),
    rebuff=_words(
        r"(?:doesn't|won't|wouldn't|does not|will not|not going to|not gonna) (?:work|suit)(?! if| unless)|no good",
        r"too (?:soon|late|long|early|far)(?! to)|forget that|rather not|(?:is|that's|it's) (?:taken|gone)",
        r"(?:not|isn't) (?:possible|convenient)|don't have any(?:thing (?:then|that|on|free|open)| slots| openings)",
    ),
    excuse=_words(
        r"(?:can't|cannot)(?! [a-z])|(?<!right )(?<!straight )(?<!go )away|nothing(?= on| for| that| then)",
        r"working|at work|busy|holiday|vacation|trip|travel\w*|abroad|out of (?:town|the \w+)",
        r"(?:no|don't|won't) (?:need|have)(?: for you)? to (?:come|be seen)(?: back| in)?|no need|not necessary",
        r"conference|on leave|i'm (?:off|out)|not (?:here|in|around|great|good|ideal)",
        r"won't be (?:here|in|around|back)|closed|shut|full|shift",
        r"difficult|tricky|(?:is|are|be) (?:hard|bad)|awkward|a problem|all day|in (?:theatre|surgery)",
        r"i work|(?:i have|i've got|i have got) (?:an?|my|to|work)",
    ),
    that_day=_words(
        r"that (?:whole |entire |particular )?(?:day|date|week|morning|afternoon|one|\w+day)",
        r"(?<!until )(?<!by )(?<!you )then(?= ?[.,!]|$)",
        r"that's (?:my|when|the (?:day|week)|(?:a bit )?(?:difficult|tricky|awkward))",
    ),
    pointing_back=_words(
        r"that(?:'s| is| day| week| one| won't| doesn't)|(?:do|make) (?:that|it)(?! on| for|.$)|then(?= $)"
    ),
    time_of_day=_words(r"mornings?|afternoons?|evenings?|o'clock|\d ?[ap]m|\d:\d\d|that time|noon"),
    refusal=Pattern(
        r"\W*(?:oh\W+)?(?:no\b(?! problem| worries)|not (?:that|really|then)|sorry|(?:i'm )?afraid not|unfortunately)"
    ),
    assent=Pattern(r"\W*(?:yes|yeah|yep|sure|of course|certainly|absolutely)\b"),
    accept=_words(
        r"(?<!not )(?<!no )(?<!n.t )(?:fine|good|lovely|(?:much|that's) better|perfect|great|ideal|no problem)",
        r"that works|i can (?:manage|make|come|do|swap)",
        r"i'll (?:manage|be there|make it work|swap|rearrange|sort|take)|see you then",
    ),
    # Revisions
    change=_words(
        r"actually|instead|rather|sorry|i meant?|correction|wait|hang on|hold on",
        r"second thoughts?|on reflection|pardon|excuse me|scratch that|no(?=,)",
        r"(?:make|move|push|change|switch|shift|bring|pull|put) (?:it|that|this|you back|you to)|in that case",
        r"(?:moved|changed|pushed|switched)|reschedul\w+|my mistake|misspoke|better (?:still|yet)|tell you what",
        r"come to think|in fact|after all|no (?:no|let's|make)|oops|apologies",
        r"misread|wrong|sooner|next available|(?:is|it's) now",
    ),
    change_after=_words(r"instead|rather|i mean|after all|(?:be|is|'s) (?:better|easier|safer|best)|suits? me better"),
    tentative=_words(r"(?:was|were) (?:going to|gonna|thinking|due|booked|scheduled)|originally|normally|usually|had"),
    negation=Pattern(r"n't\b|\b(?:not|no|nothing|cant|wont)\b"),
    pivot=_words(r"then|okay|ok|alright|right|well|fine|sure|of course|no problem|let's|i see"),
    request=_words(
        r"(?:could|can|may|might|shall) (?:we|i|it|you)|(?:how|what) about|possible|any chance",
        r"prefer|should (?:i|we)|do you have(?! any (?:\w+ )?(?:question|concern))",
        r"is there|would .{0,30}(?:work|be|do|suit)|(?:i|we) (?:can|could) (?:do|offer|come)",
    ),
    keep=_words(
        r"(?:keep|stick|stay|leave|go back)(?: \w+){0,3} (?:original|first one|as (?:it is|is|planned|it was|booked))",
        r"(?:keep|leave) (?:it|that|the appointment)(?= ?[.,]| then|$)|as originally|original (?:one|date|day|plan)",
        r"what we (?:had|said)|keep what|(?:don't|no need to) (?:change|move) (?:it|anything)|as planned",
    ),
)
