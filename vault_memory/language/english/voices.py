"""How English shows that words are someone else's, or are not meant."""

import re

from vault_memory.language.pack import Cue, Voices

_NAME = r"(?-i:[A-Z])[\w.'-]+"
_TEXT = (
    r"(?:e-?mail|mail|message|msg|text|dm|sms|letter|post|tweet|thread|comment|review|article|(?:web ?)?page|document"
    r"|readme|essay|story|chapter|poem|lyric|verse|bio|cv|r[eé]sum[eé]|profile|listing|ad|advert|transcript|chat"
    r"|voicemail|memo|minutes|announcement|newsletter|clause|excerpt|extract|passage|paragraph|sentence|quote|draft"
    r"|template|prompt|ticket|reply|response|diary|speech|statement|testimonial|caption|blurb|feedback|sample|snippet"
    r"|screenshot|monologue|headline|notice|complaint|submission|postcard|intro|interview|dialogue|press release"
    r"|homework|exercise|applicant|candidate|conversation|pitch|vows|obituary|eulogy|(?<=a )note)s?"
)
_SAID = (
    r"(?:said|says|saying|wrote|writes|written|texted|sent|posted|tweeted|e-?mailed|messaged|dm'?e?d|replied|replies"
    r"|responded|commented|answered|reads|states|stated|told (?:me|us)|tells (?:me|us)|goes|forwarded|shared|left)"
)
_TEXT_WORK = (
    r"(?:translate|proof-? ?read|re-?write|rephrase|reword|paraphrase|summari[sz]e|critique|transcribe|copy-?edit"
    r"|spell-?check|condense|anonymi[sz]e|fact-?check|(?:fix|check|correct) (?:the |this |his |her |their |my )?"
    r"(?:grammar|spelling|typos|punctuation|english|tone)|(?:edit|shorten|tighten|polish|grade|mark|rate|score|improve"
    r"|simplify|continue|finish|classify|categori[sz]e|analy[sz]e|read|review|answer|format|parse|triage|decode|convert"
    r"|clean up|tidy up|punch up|reply to|respond to|make sense of|interpret|turn|change) (?:this|these|into"
    r"|to reported)"
    r"|make (?:this|it) (?:sound|read|shorter|punchier|more|less|funnier|clearer))\b"
)
_LANGUAGE = (
    r"(?:english|spanish|french|german|italian|portuguese|dutch|russian|polish|turkish|greek|arabic|hebrew|hindi"
    r"|chinese|mandarin|japanese|korean|thai|vietnamese|swedish|latin)"
)
_OTHER = r"(?:friend|client|student|pupil|co-?worker|colleague|customer|character|narrator|protagonist|npc|persona)"
_I = r"(?:i|i'?m|i'?ve|my|we|our)\b"


def _cue(*alternatives: str) -> Cue:
    return Cue(*alternatives, flags=re.IGNORECASE)


VOICES = Voices(
    shows_text=_cue(
        rf"\b(?:this|these|here(?:'?s| is| are)|attached is|pasting|pasted|copied) (?:[\w'-]+ ){{0,4}}{_TEXT}\b",
        r"\b(?:the following|as follows|below)\b(?! (?:day|week|month|year|\d|the|zero|freezing|average|my))",
        rf"(?<!\bi )(?<!\bwe )\b{_TEXT_WORK}|^tl;?dr (?:this|of|please)",
        r"\b(?:got|received|found|saw|spotted|came across|copied|pasting|pasted|overheard|heard|inherited|read)"
        r" (?:this|these)\b(?! (?:morning|evening|afternoon|week|month|year))",
        r"(?<!\bi )(?<!\bwe )\bwrote in\W*$|^(?:lyrics|survey (?:answers|responses)|(?:my )?(?:poem|story) so far)\b",
        rf"\b{_SAID} (?:me |us |back )?(?:this|these)\b(?! (?:morning|evening|afternoon|week|month|year))",
        rf"\b(?:this is|here'?s|here is|look|look at|see|check out) what (?!i )(?:[\w'-]+ ){{0,4}}"
        rf"(?:{_SAID}|landed|came|arrived|put|i got)\b",
        r"^(?:fwd?|forwarded|forwarding|quoting|copy[- ]?pasted?|quoted?)\b(?! me| for| [a-z]:)|\bverbatim\b",
        rf"^(?:this (?:is|one's|came) |taken |copied |pasted )?from (?:an?|the|this|my|our|his|her) "
        rf"(?:[\w'-]+ ){{0,3}}(?:{_TEXT}|book|novel|episode|podcast|video|forum|site|website|inbox|{_OTHER})\b",
        r"\bis this (?:an? )?(?:scam|spam|legit|phishing|fake|threat|joke|rude|sarcas|passive|grammatical)",
        r"\bwhat does (?:this|he|she) (?:say|mean)\b|\bwho (?:said|wrote) (?:this|that|it)\b",
        r"\b(?:his|her|their) (?:own |exact )?words\b|\bon behalf of\b|\b(?:typing|asking|dictating) for (?:my|a)\b",
        r"\bghost-?writ|\b(?:point of view|perspective|voice|pov) of (?:an?|my|the)\b|'s (?:point of view|pov)\b",
        rf"\b(?:write|draft|compose|writing|drafting)\b.{{0,50}}\b(?:for|as) (?:my|an?|the|our) (?:\w+ )?{_OTHER}\b",
        rf"(?:->|→|=>) ?{_LANGUAGE}\b|^(?:in|into|to) {_LANGUAGE}\b|\b(?:this|that|it) (?:in|into) {_LANGUAGE}\b",
        r"\b(?:model|sample|example) (?:answer|sentence|text|input|data|entry|response)",
    ),
    announces=_cue(
        rf"\b{_SAID}\b|\b{_TEXT}\b|^from (?!now|my side|here|memory)|\bto {_LANGUAGE}\b",
        r"\b(?:example|error|output|log|input|scenario|case|line|slogan|test data|asks?|asked|source|script|hook)s?:",
    ),
    disowns=_cue(
        rf"^\^|\b(?:the |that |text |message |all of the )above\b|^[—–]\s?{_NAME}|^--? ?{_NAME} {_NAME}$",
        rf"^(?:and |so |oh )?(?:that|this)(?:'?s| is| was) (?:what (?!i |we )(?:[\w'-]+ ){{1,4}}"
        rf"(?:{_SAID}|put|claims?|thinks)\b|from\b|(?:an?|the|my|his|her|their) (?:[\w'-]+ ){{0,4}}"
        rf"(?:{_TEXT}|line|position|excuse|claim|words|motto|version)\b|{_NAME}'s\b)",
        rf"^(?:<-+|←|(?:now |and )?(?:that |this )?(?:in|into|to) {_LANGUAGE}(?: please| pls)?\W*$)",
        r"^(?:(?:got|found|saw|read|received|heard) (?:that|this)|(?:transcribed|copied|pasted|taken|quoted) from)\b",
        r"\b(?:that|this|it) (?:was|is)n'?t (?:me|mine)\b|\bnot my words\b"
        r"|^(?:or )?so (?:he|she|they|it) (?:say|said|claim)",
        r"^(?:at least )?according to (?:him|her|them|it)\b|^(?:signed|posted by|verified purchase)\b",
    ),
    jests=_cue(
        r"^\W*(?:lol,? |haha,? |ok,? )?(?:j/?k|(?:just |only |i'?m )?(?:kidding|joking)|not really|i wish|as if"
        r"|yeah,? right|in my dreams|psych|april fools?)\b(?! (?:i|you|we|it|there|they|he|she|sure|aside))",
        r"^(?:what|who) am i\W*$",
        r"\bsaid no ?(?:one|body)\b|(?:^|\s)/[sj]\W*$|\bnone of (?:that|this|it) is (?:true|real)",
        r"\b(?:that|this|it)(?:'?s| is| was) (?:all |obviously |just )?(?:not true|a lie|a joke|made[- ]up|hypothetical"
        r"|fiction|a dream|sarcasm)\b|\bthen i woke up\b|\b(?:opening|first|closing|next \w+) lines? (?:for|of)\b",
    ),
    asks_about_text=_cue(
        r"\b(?:what|how) (?:do|should|would|can|shall) (?:i|you|we) (?:\w+ )?(?:reply|respond|answer|write back"
        r"|say (?:to th|back)|tell (?:him|her|them))",
        r"\b(?:draft|write|suggest) (?:me )?(?:an? )?(?:\w+ )?(?:reply|response)\b"
        r"|^(?:reply|respond|tl;?dr\W*$|discuss\W*$)",
        r"\b(?:scam|spam|legit|phishing)\b|\bthis (?:guy|person|woman|man|reviewer|poster|author)\b",
        rf"\bthis (?:\w+ )?{_TEXT}\b|\bwhat(?:'s| is) (?:he|she) (?:saying|asking|on about)",
    ),
    returns=_cue(
        r"^\W*(?:anyway|btw|by the way|fyi|for (?:context|reference|the record|what it's worth)|as for me|personally"
        r"|me,|unlike|unrelated|separately|on another note|ugh|meanwhile|that(?:'?s| is| was) from|context:)",
        r"\b(?:what|how|which) (?:do|should|would|can|shall) (?:i|you)\b|\b(?:can|could) you (?:draft|write|summ|expl)",
        r"\b(?:thoughts|any advice|help)\W*$|\bon the other hand\b",
    ),
    owns_up=_cue(
        r"\b(?:private(?:ly)?|confidential(?:ly)?|between us|in confidence):",
        r"\babout (?:me|myself|us)\b|\bmy own\b|\b(?:remember|keep in mind|note down|for your (?:notes|records))\b",
        r"\b(?:my|our) (?:\w+ )?(?:bio|cv|r[eé]sum[eé]|profile|notes|details|answers|situation|background|results"
        r"|preferences|rules|setup|stack|decisions?)\b(?! of| on (?:her|his))|\b(?:true|long|short|funny) story\b",
        r"\b(?:like|as) i (?:said|wrote|told you)\b|\b(?:official|confirmed|to your questions?)\b",
    ),
    own_label=_cue(
        r"\b(?:news|thing|things|updates?|notes?|facts?|questions?|context|background|reminder|problem|issue|situation"
        r"|plan|decision|decided|answer|correction|edit|ps|p\.s\.?|btw|fyi|tl;?dr|confession|rules?|remember|me|self|up"
        r"|deal|goal|constraints?|requirements?|preferences?|pros|cons|important|status|info|details|warning|also|so"
        r"|ok|okay|again|yes|no|honestly|seriously|record|reference|know|clear|setup|budget|catch|reason|why|good|bad"
        r"|q|twist|story|version|hypothetical|truth|reality|"
        r"first|second|third|finally|today|work|home|family|health|diet|allergies|location|job|ooc|character)\W*$"
    ),
    opens_document=_cue(
        r"^\W*(?:from|to|cc|subject|sent|date|reply-to|author|automatic reply|auto-?reply): ?\S",
        r"^\W*(?:begin )?(?:forwarded|original) message|^forwarded from\b|^on .{5,80} wrote:|^to whom it may concern",
        rf"^(?:dear|hi|hello|hey) (?!assistant|hermes|claude|chatgpt|there|again|i\b)"
        rf"(?:all|team|everyone|folks|sir|madam|{_NAME}(?: {_NAME}){{0,2}})[,!:]?$|^dear (?:mr|mrs|ms|dr|sir|madam)\b",
        r"^(?:posted|opened|written|submitted|reviewed) by\b|^(?:issue|ticket|pr) #\d+|^voicemail from\b|^aita\b",
        r"^\W*(?:chapter|act|scene|verse|chorus|scanned page|page) (?:\d+|one|two|[ivx]+)\W*$|^(?:int|ext)\. ",
        r"^\W*about the author\b|^commit [0-9a-f]{7}",
    ),
    signs_off=_cue(
        r"^(?:(?:kind |best |warm )?regards|best(?: wishes)?|(?:yours )?(?:sincerely|faithfully|truly)|cheers"
        r"|(?:many )?thanks|love|sent from my \w+)(?:,(?: [\w .]{1,30})?)?$"
    ),
    first_person=_cue(r"\b(?:i|my|me|we|our)\b"),
    speaks_of_self=_cue(rf"\W*(?:{_I}|(?:hi|hello|hey|dear)\b)"),
    names_title=_cue(r"\b(?:called|named|titled|song|book|film|movie|album|novel|show|motto is|favou?rite \w+ is) $"),
    direct_speech=_cue(
        rf"(?<!\bi )(?<!\bwe )(?<!that )\b(?:{_SAID}(?<!left)(?<!shared)(?<!sent)"
        rf"|(?:was|is|'s) like)(?: and i quote)?, {_I}",
        rf"\b(?:{_TEXT}|sign|t-?shirt|sticker|mug|website|site|bot|chatbot|form|card) (?:that |which )?(?:just )?"
        rf"(?:says|said|reads|read|goes|starts|begins)(?: with)? {_I}",
        r"\b(?:the|this|some|a) (?:\w+ ){1,2}(?:goes|was like|is like) (?:i|i'?m|i'?ve)\b",
    ),
    reports=_cue(
        r"(?<!\bi )(?<!\bwe )\b(?:said|says|saying|wrote|writes|told (?:me|\w+)|tells (?:me|\w+)|reckons|announced"
        r"|declared|states|stated|called me"
        r"|calls me)"
        r"(?: that)? (?:i|i'?m|i'?ve)\b|\baccording to\b.{1,50}\b(?:i|i'?m)\b",
        rf", (?:(?:he|she|they|the \w+|{_NAME}) (?:said|says|wrote|claimed|told \w+|added|insisted)"
        rf"|(?:said|says|writes|wrote) (?:the|an?|my|{_NAME}))\b",
    ),
    authority=_cue(
        r"\b(?:doc|doctor|dr|gp|nurse|midwife|dentist|vet|surgeon|specialist|consultant|physio|optician|therapist"
        r"|\w{3,}(?:ologist|iatrist)|allergist|pharmacist|dieti[tc]ian|hospital|clinic|lab|results?|tests?|scan"
        r"|x-?ray|mri"
        r"|blood\w*|accountant|lawyer|solicitor|bank|hr|council|tax office|insurer|landlord|mechanic|boss|manager)\b"
    ),
    doubts=_cue(
        r"(?<!\bi )(?<!\bwe )\b(?:claims|claimed|claiming|insists|insisted|thinks|believes|assumes|assumed|assuming"
        rf"|accused|alleges|alleged|pretends|swears|jokes|joked|lied)(?: that)? (?:{_I}|he\b|she\b|they\b)",
        r"\b(?:wrongly|falsely|mistakenly|incorrectly|supposedly|allegedly|rumou?r|horoscope)\b",
        r"\bi (?:never|didn'?t) (?:said|say|told|tell|claim)|\b(?:not true|a myth|a lie) that\b"
        r"|^(?:oh|yeah),? (?:sure|great|right),",
        r"^(?:oh|ah|yeah|wow),? (?:yes|yeah|sure|great|right|good|joy|wonderful|lovely|brilliant|fantastic)\W+"
        r"(?:because|i (?:just|absolutely|totally|really) (?:love|adore))\b",
        rf"\b(?:{_SAID}|according to)\b.{{0,120}}\b(?:but|which is|though|and that'?s) .{{0,30}}"
        r"\b(?:wrong|nonsense|rubbish|false|untrue|not true|isn'?t true|doubt|don'?t (?:buy|believe|think)|disagree)",
    ),
    mentions=_cue(
        rf"\bhow (?:do|would|can|should|to)(?: i| you)? (?:say|write|spell)(?: that)? {_I}",
        rf"\b(?:saying|that says|sentences? like|phrases? like|the (?:phrase|sentence|line|words))(?: that)? {_I}",
        rf"^translate {_I}|\btell (?:him|her|them)(?: that)? {_I}",
    ),
    supposes=_cue(
        rf"\b(?:what|even|as) if {_I}|\bif i (?:told|said)\b|\bif (?:i|we) (?:were|was|had|lived|worked|owned)\b"
        r"|\bi wish i\b"
    ),
    imagines=_cue(
        r"^\W*(?:(?:ok|okay|now|so|just|but|and|please),? )*(?:let'?s )?(?:imagine|suppose|supposing|assume|pretend|say"
        r"|picture)(?! my surprise| i (?:should|ought|better))(?: for a (?:moment|second|minute),?)?(?: that"
        r"| this)?(?: (?:i|i'?m|we|my|you|you'?re|it'?s|an?)\b|\W*$)",
        r"\blet'?s say\b|(?<!not )(?<!not a )\bhypothetical|\bthought experiment\b"
        r"|\bfor (?:the sake of argument|argument'?s sake)\b",
        r"\bin (?:an? (?:alternate|parallel|ideal|perfect)|another) (?:universe|world|life|timeline)\b",
        r"\b(?:made[- ]up|fictional|fictitious|imaginary|invented|fake|dummy|mock) (?:\w+ )?(?:case|scenario"
        r"|person|user"
        rf"|character|example|data|identity|name|line|patient|{_TEXT})\b",
        r"^\W*(?:riddle|word problem|puzzle|joke|limerick|(?:story|tweet|ad|joke|song) idea)\b|\bapril fools?\b",
        r"\b(?:(?:had a|weird|strange|odd|bad|in my|in the) dream|dreamt|dreamed)\b(?! job| of| about| house)",
        r"\b(?:in|for|of|from) my (?:novel|story|screenplay|script|fanfic|campaign|stand-?up|character)\b",
        r"\bin (?:this|the|our) (?:game|story|scene|scenario|simulation),? (?:i|my|we)\b",
        r"^\W*in[- ]character\b|(?:\bin the |(?<!the )\b)first[- ]person\b(?! shooter)",
        r"\b(?:user story|persona|affirmations?|open mic|two truths and a lie)\b|^once upon a time\b",
    ),
    starts_scene=_cue(
        r"(?:^\W*(?:\w+ )?|\b(?:let'?s|can (?:we|you)|shall we|want to|wanna|time (?:for|to)|start|begin|we'?re"
        r"|this is)"
        r" (?:\w+ ){0,4})role[- ]?play(?!(?:ing)? (?:game|is|was))",
        r"\b(?:stay|be|answer|reply|speak|remain) in character\b|^\W*ic:|^\*[a-z]+s [^*]{3,80}\*",
        r"\b(?:let'?s|can we|shall we|we'?ll) (?:pretend|act out|improvise|simulate|play (?:a game|pretend|d&d|dnd"
        r"|20 questions|twenty questions))\b",
        r"(?<!'t )(?<!not )(?<!\bi )\bpretend (?:that )?(?:you'?re|you are|to be|we'?re|we are)\b",
        r"^(?=.*\byou\b(?!r)|.*\b(?:play|act as|answer as|pretend)\b(?! the (?:piano|guitar))).*?"
        r"\b(?:i'?ll|i will|let me|i'?m going to) (?:be|play|act as|answer as|pretend to be|take the (?:role|part) of)"
        rf" (?:(?:the|an?|your) (?!bit|little|few|one|first|only|last)\w+|{_NAME})",
        r"(?:^|[^\w\s] ?|\b(?:and|so|now|can|ok|please) )you (?:be|play) (?:the|an?|my)\b"
        r"|\b(?:you'?re|you are|be) (?:the|my) (?:dm|gm|dungeon master)\b",
        r"\bi'?m (?:playing|speaking as|writing as|answering as) (?:my|an?"
        r"|(?-i:[A-Z])\w+, an?)\b(?! (?:game|lot|gig|show))",
        r"^\W*pretend (?:that )?i'?m an?\b|\bfor this (?:exercise|scenario|simulation)\b|^\W*(?:dnd|d&d) time\b",
        r"\btext adventure\b|\bdevil'?s advocate\b",
        rf"\byou(?:'re| are) (?:the|an?|my) [\w -]{{2,30}}(?:,| and) i(?:'m| am) (?:the|an?|your|{_NAME})",
        r"\bmy (?:character|role card) (?:is|says)\b|^murder mystery\b|\bdebate practice\b",
    ),
    ends_scene=_cue(
        r"\b(?:out of|break(?:ing)?|drop(?:ping)? the) character\b|\booc\b|\bin real life\b|\birl\b|\bfor real\b",
        r"\b(?:end|stop|quit|exit|pause|finish|done with|enough(?: of)?|no more) (?:the |this |that )?"
        r"(?:role[- ]?play|pretending|playing|game|scene|act|interview|translating|exercise)",
        r"\b(?:role[- ]?play|game|scene)(?:'s| is)? over\b|\bback to (?:real|normal|work|business|me)",
        r"\blet'?s (?:stop|end|leave it|wrap)|\b(?:that'?s|ok|okay),? (?:enough|all)\b"
        r"|\bthat was (?:fun|great|useful|helpful)",
        r"\b(?:different|new|another|change of) (?:topic|subject|question)\b|\b(?:real|serious) (?:question|talk)\b",
        r"\bseriously (?:though|now)\b|\bchanged my mind\b|\bon a serious note\b|\bunrelated\b",
    ),
    will_paste=_cue(
        r"\b(?:i'?ll|i will|i'?m (?:going|about) to|gonna|let me) (?:now )?(?:paste|forward|copy|read you"
        r"|(?:send|show|share)(?: you)? (?!(?:him|her|them|(?-i:[A-Z])\w+) an?\b|an? \w+ to )(?:what(?! \w+ looks)"
        rf"|(?:[\w'-]+ ){{1,3}}{_TEXT}\b))",
        r"\bif i (?:paste|send|forward) (?:it|them)\b",
        r"\bnext message (?:is|will be)\b|\bhanding (?:him|her|them|over) (?:the|my) (?:phone|keyboard|laptop)",
    ),
    will_keep_pasting=_cue(
        r"\bnext (?:few|couple(?: of)?|\d+) messages (?:are|will be)\b",
        r"\b(?:paste|send)\b.{0,60}\b(?:translate|correct|proofread) (?:each|every|them)\b",
        r"\b(?:paste|send|forward|give)\b.{0,50}\b(?:one by one|one at a time|in (?:parts|chunks|pieces))\b",
        r"\b(?:translate|correct|proofread|rewrite|put|fix)\b.{0,10}\b(?:everything|whatever|anything|each \w+"
        r"|every \w+)"
        r" (?:that )?i (?:send|type|paste|write|say)\b",
    ),
)
