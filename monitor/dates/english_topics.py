"""The English words that show what a day is about: the next visit, a test, a drug, the past."""

import re

from monitor.dates.vocabulary import Pattern, named

_WORD_START = r"\b(?![ ,.?])"  # a word's end is a boundary too, and trying every alternative there doubles the work


def words(*alternatives: str) -> Pattern:
    return Pattern(*map(_loosely, alternatives), before=_WORD_START, after=r"\b")


def _loosely(source: str) -> str:
    """Speech recognition may leave apostrophes out. "We'll" and "we're" keep theirs, or they are other words."""
    return re.sub(r"(?<!we)'", "'?", source)


WORD = r"(?:[\w'-]+ )"
ABOUT = r"(?:(?:about|around|roughly|approximately|like|maybe|probably|say|just|only|at least|almost|another|a good) )*"
_TEST = (
    r"(?:mri|ct|cat scan|scans?|x-? ?rays?|ultrasound|sonogram|echo(?:cardiogram)?|ecg|ekg|eeg|emg|\w+oscopy|biopsy"
    r"|\w+ogram|\w+ography|imaging|tests?|testing|labs?|lab work|bloods|blood ?(?:work|drawn?|sample)|a1c|panel|holter"
    r"|surgery|operation|procedure|injections?|infusion|shots?|jabs?|vaccin\w+|booster|dexa|spirometry|screening"
    r"|sleep study|smear|swab|sample|chemo\w*|dialysis|admission)"
)
_OTHER_CARER = (
    r"(?:\w+ologist|\w+ology|specialist|surgeon|dentist|dental|optician|optometrist|physio\w*|physical therap\w+|pt"
    r"|therapist|dieti[ct]ian|nutritionist|podiatrist|psychiatrist|ortho\w*|pharmac\w+|primary care|pcp"
    r"|(?:district|visiting|community|home health) nurse"
    r"|(?:eye|heart|skin|kidney) (?:doctor|clinic)|another (?:doctor|clinic|hospital))"
)
_FINDING = (
    r"(?:normal|fine|good|great|clear|stable|okay|ok|negative|positive|better|worse|high|low|reassuring|abnormal)"
)
_MEASURED = (
    r"(?:levels?|cholesterol|thyroid|function|counts?|potassium|sodium|calcium|creatinine|inr|tsh|cbc|[bc]mp|psa|lipids"
    r"|enzymes|urine|iron|ferritin|ha?emoglobin|vitamin|b12|electrolytes|uric acid|titers?|cultures?)"
)
_WILL = (
    r"(?:'ll|'d|'re| (?:will|would|can|could|should|may|might|is|are|wants?|be|able|going|gonna|to|usually|probably))+"
)
_HELPING_VERB = r"(?:will|would|may|might|can|could|should|do|does|did|has|to|\w+n't|often|usually|always|n?ever|all)"
_REMOTELY = r"(?:by|over|on|through|via) (?:the )?(?:patient )?(?:(?:tele)?phone|portal|e-?mail|message|mychart)"
_RELATIVE = r"(?:husband|wife|son|daughter|mother|mum|mom|father|dad|sister|brother|partner)"

# "Back" that is not back to the clinic: on your feet, to work, playing.
_NOT_RECOVERY = (
    r"(?! (?:to (?!see|the (?:office|clinic))|on (?:your|the [a-z])|in (?:the|your) (?!office|clinic|new)|out|up|into"
    r"|(?:play|runn|walk|work|driv)ing))"
)
_TO_COME_BACK = r"(?: (?:come(?: back| in)?|(?:and |to )?see \w+(?: back| again)?|follow[- ]up|return))+"

# The lists are `subjects.Cue`. Where two match at one place, the earlier list wins.
_TOPICS = {
    # Words that only look like a cue.
    "neutral": (
        rf"(?:after|once|before|with|following|when|until) {WORD}{{0,3}}{_TEST}(?: results?)?(?: (?:is|are) \w+)?",
        rf"(?:after|once|following) {WORD}{{0,3}}{_OTHER_CARER}",
        rf"for {WORD}{{0,3}}results?",
        rf"{_RELATIVE}(?:'s| to| for| has)(?: \w+)? {_TEST}",
        rf"{_TEST}(?: results?)? (?:is|are|was|were|looks?|looked|came back) {WORD}?{_FINDING}|{_TEST} show\w*",
        r"review of systems|(?:emergency|waiting) room|\w+-free|(?:pain|symptom|feel) free",
        r"(?:don't need|no need for|without) an appointment",
        r"of course|take care|(?:same as|like|than|as) last time",
        r"(?:like|as) (?:i|we|you) (?:said|discussed)|return to (?:the )?er",
        r"(?:post|pre)[- ]?(?:op\w*|surgery)|(?:at|in|to) the surgery",
    ),
    "past": (
        r"last (?:time|visit|appointment|seen|saw|came)|previous(?:ly| \w+)|saw (?:you|me|him|her)|came|missed",
        rf"(?:(?:told|asked|wanted|advised) (?:me|you|him|her)|supposed|meant|said) to{_TO_COME_BACK}",
        rf"(?:they|he|she|you|we) said(?: to| \w+'d)?{_TO_COME_BACK}|(?:booked|told) me|here (?:today )?for",
        r"(?:good|nice|glad|great|pleasure) to (?:see|meet) you",
        r"(?:(?:is|are|'re|'s|'m) here|presents|presenting|today)(?: today)? (?:for|is)(?: \w+)?(?: follow[- ]?up)?",
        r"born|birth(?:day)?|dob|started|began|happened|diagnosed|were (?:here|in|seen)|was (?:here|in|seen)",
    ),
    "elsewhere": (
        rf"(?:(?:follow[- ]?up|appointment|visit|review) (?:with|at) {WORD}{{0,2}})?{_OTHER_CARER}"
        rf"(?:'s)?(?: (?:appointment|follow[- ]?up|visit)|{_WILL} see you)?",
        rf"{_RELATIVE}(?:'s| has \w+) {WORD}?(?:appointment|visit|check-? ?up|follow[- ]?up)",
        rf"(?:they|hospital|folks|(?:his|her|their) (?:office|team)){_WILL} (?:see you|get you in)",
        r"refer(?:ral|ring|red)?",
        rf"{_RELATIVE} (?:sees|is seeing) you",
        r"(?:phone|ring|call|text) you(?= (?:on|in) (?:the )?$)",
        rf"(?:check (?:in|back)|touch base|follow[- ]?up) {WORD}{{0,2}}{_REMOTELY}",
        r"(?:performance|annual pay|work) review",
    ),
    "test": (
        r"(?:(?:follow[- ]?up|next|repeat|re-?check) (?:your |the |that )?"
        rf"(?!in |on |for |with ){WORD}?)?{_TEST}(?: appointment)?",
        r"(?:re-?check|repeat) (?:them|those|these)",
        rf"(?:(?:re-?)?check|repeat) (?:your|the|that|an?) {WORD}?{_MEASURED}",
    ),
    "aside": (
        rf"(?:results?|it|they|pain|symptoms?|rash|labs?) (?:{_HELPING_VERB} )?(?:comes?|be|came) back",
        rf"comes? (?:down|off|up|and go)|(?:symptoms?|pain|feeling) (?:\w+ )?returns?|{_RELATIVE}s? (?:is|will|'s) \w+",
        r"(?:return|(?:go |get |be |come )?back) to (?:the gym|work|school|sports?|play\w*|normal|running|activit\w+)",
        rf"(?:have|get) {WORD}{{0,2}}(?:results?|cultures?|pathology|{_TEST}) back",
        r"(?:a|work|school|sick|doctor's) note",
        r"return(?:ing)? to (?:your|his|her|full|light|regular|\w+ing)",
        rf"(?:come|coming|get|be|fly) back from|{_RELATIVE}s?(?:'s| is| are) coming(?: to \w+)?",
        r"(?:it|that|they)(?:'s|'ll be| (?:will|should) be) back(?= in)",
        r"results?|calls?(?! it)|phone|ring|text|e-?mail|message|letter(?! sa)|hear from|let (?:me|us|you) know",
        r"take|taking|tablets?|pills?|dose|course|cream|antibiotics?|medications?|prescri\w+|refills?|supply",
        r"start|stop|finish|increase|reduce|taper|wear|rest|avoid|runs? out|expires?|heal\w*|clear\w*|improve\w*",
        r"better(?= (?:in|by|within))|settle\w*|dissolve|resolve\w*|gone|due date|wedding|exams?|flight|race",
    ),
    "returning": (
        r"see(?:ing)? (?:you|ya|me|us|him|her|them|each other)(?! (?:have|had|are|were|'ve|'re)\b)(?: back| again)?",
        r"follow(?:ing)?(?: back)?[- ]?ups?|f/u|rtc",
        r"next (?:appointment|appt|visit|review|check\w*|consultation|one|time)",
        rf"(?:have|bring|want|get|need|like) (?:you|me|him|her) back{_NOT_RECOVERY}",
        r"(?:look at|check on) you|(?:wanna|to) look at (?:it|that|this)|be seen|see \w+ again",
        r"(?:your|our|the) next (?:\w+ )?(?:appointment|visit|review|check|session|clinic)",
        r"you(?:'re| are) with me|doctor (?:said|wants)",
        r"our next|consultation|yours is|regroup|check in|seen again",
        r"review|re-?check|re-?assess|re-?evaluate|re-?examine|revisit|check-? ?up|check back|catch up|touch base",
        rf"(?:go over|go through|discuss|review|look at|talk about|talk through) {WORD}{{0,3}}(?:results?|{_TEST})",
        r"(?:take|get|have) (?:\w+ ){1,2}(?:stitches|sutures|staples) out",
        r"(?:stitches|sutures|staples) (?:\w+ ){0,2}out",
        r"(?:remove|take out) (?:\w+ )?(?:stitches|sutures|staples|cast)|(?:suture|stitch) removal|due back",
        r"check (?:you|things|on \w+|in with|how|your progress)|(?:talk|speak|chat) again|go over|return to clinic",
        r"when do you (?:need|want) me|get (?:back )?together|meet(?: again)?",
        r"(?:with you|together|clinic) again|when(?:'s| is) mine|listen to your \w+",
        r"(?:another|a) (?:look|peek)|(?:look (?:at|in)|check|examine) (?:\w+ ){0,2}again",
        r"check (?:\w+ )?(?:wound|healing)|see how (?:you|things|it|that)",
        r"(?:return|routine) (?:visit|appointment)|(?:appointment|visit) with me|wound check|reconvene",
    ),
    "attend": (
        r"(?:come|coming|comes|pop|drop|stop|swing|call) (?:on |right )?(?:back|in|by|round|again)|come|return",
        rf"back (?:here|with me|in the (?:office|clinic)|(?:in|on)(?= {ABOUT}(?:the )?$))|be back{_NOT_RECOVERY}",
        r"appointments?|appt|visit|clinic(?= on| is| in $)|coming(?= on $)|expect you",
        r"(?:have|get|fit|squeeze|bring) you in",
        r"(?:put|pencil\w*|book\w*|got|have|had|schedul\w+) (?:you|me|him|her) (?:down|in|for|on)|your card",
        r"(?:letter|card|text|reminder) sa(?:id|ys)|set you up(?= for $)",
        r"on (?:the|my|our) (?:schedule|books|calendar)|wants you(?= in $)",
        r"(?:you're|you are|i'm) (?:all |now )?(?:down|booked|scheduled|set) (?:in|for|on)",
    ),
    "offer": (
        r"(?:do|manage|try)(?= (?:the )?$)|any way|an option",
        r"is open|book\w*|reserv\w+|(?:should|will|would) do|(?:re)?schedul\w+|slots?",
        r"gap|openings?|availab\w+|free|space|room|pencil\w*|earliest|diary",
        r"(?:how|what) about|let's (?:just )?(?:say|do|go|try|aim|shoot)",
        r"(?:shall|should|can|could) (?:we|i|you) (?:say|do|try|go(?! (?:to|back|on|out)\b))",
        r"(?:make|move|push|change|switch|shift|bring|leave|keep|call|put) (?:it|that|this|things)|instead",
        r"(?:i|we)(?: can| could|'ll| will) (?:do|offer|manage|say|go with)",
        r"go (?:with|for)|(?:stick|stay) (?:with|to|at)|prefer",
        r"(?:moved|changed|pushed|switched) to|(?:could|can|might) (?:it|that) be|fix a date",
        r"any chance|how(?:'s| is| does| would)|plan (?:on|for)|set (?:it|that|something) up|arrange\w*|the date",
        r"(?<!for )(?<!off )(?<!at )works?(?= ?(?:$|[^\w ]|for|better|best|well|fine|too))|suits?|possible|i meant?",
        r"i'll take|(?:we|i)(?: only)? have(?= (?:the )?$)|i've got(?= (?:the )?$)",
    ),
}

TOPICS = named({cue: tuple(map(_loosely, cues)) for cue, cues in _TOPICS.items()}, before=_WORD_START, after=r"\b")
