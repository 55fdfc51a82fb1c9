"""English cues for what is worth keeping: lasting statements and the state of work."""

import re
from pathlib import Path

from vault_memory.language.english.calendar import WEEKDAY
from vault_memory.language.english.people import TIE
from vault_memory.language.pack import Cue, Keeping, Standing, words

_ASIDES = r"by the way|btw|fyi|lol|haha|tbh|obviously|though|tho|anyway|thanks|thx|for context"

KEEPING = Keeping(
    fitted=(Path(__file__).with_name("lasting.json"),),
    lead_in=Cue(
        r"^(?:(?:by the way|btw|fyi|also|and|but|so|oh|well|yes|yeah|no|ok|okay|actually|anyway|personally"
        r"|hi|hello|hey|(?:big|good) news|guess what|for (?:context|the record|reference)"
        r"|just so you know|note|update|correction|yesterday|today)[,:!]? +)+",
        flags=re.IGNORECASE,
    ),
    joins_on=Cue(
        rf"^(?:(?:{_ASIDES}|and|but|so|also|plus|oh|ok|okay|well|yeah|yep|um|uh|actually|honestly|because|cos|cause"
        r"|since(?= (?:i|we|my|our)\b)|hi|hey|hello|ps|nb|(?:just so|as) you know|as i said"
        r"|bear in mind|heads up)\b[\s,:;!.—–-]+)+",
        rf"(?:[\s,;:—–-]+(?:{_ASIDES}|and|but|so|because|cos)\b)*[\s,;:—–-]*$",
        flags=re.IGNORECASE,
    ),
    request_to_remember=Cue("^(?:please )?remember(?: that|:)? ", flags=re.IGNORECASE),
    leans_on_talk=Cue(
        r"^(?:if|suppose|imagine)(?: [^\s,]+){0,6}$",
        r"^(?:it|its|it['’]s|that|thats|that['’]s|this(?! [a-z]+ (?:is|has|uses|runs)\b)|those|these(?! days)|which)\b"
        r"(?<=.)(?!.*\b(?:my|our)\b)",
        r"^(?:is|are|was|were)\b|\b(?:to know|the|my|our|of)$|^never ?mind\b",
        r"\b(?:former|latter|(?:the (?:first|second|third|last|other)|that) one)\b",
        r"^(?:\S+ ){0,3}(?:it|that|this|them|those|these)\W*$",
        flags=re.IGNORECASE,
    ),
    asks_for=Cue(
        r"i need (?:an?|some|help|you)\b",
        r"(?:please |pls |just |now )*(?:write|draft|translate|add|explain|give|make|find|show|tell|help|list|suggest"
        r"|recommend|create|fix|send|mention|summari[sz]e|check|(?:can|could|would|will) (?:you|u|i|we))\b",
        r"(?:what|whats|how|why|where|which|is|are|does|should)\b",
        flags=re.IGNORECASE,
    ),
    from_now_on=Cue(
        r"\b(?:always|never|ever|every\w*|any(?:thing|time)|whenever|all|only|by default|from (?:now|here) on"
        r"|going forward|in (?:the )?future|as a (?:general )?rule)\b",
        flags=re.IGNORECASE,
    ),
    widens_the_last=Cue(
        r"(?:and )?(?:(?:that|this|same) (?:goes|applies|holds) (?:for|to|in) (?:any|every|all|future)"
        r"|(?:that|this)(?:['’]?s| is) (?:an? (?:\w+ )?(?:rule|requirement)|permanent|for good|non-?negotiable)\b"
        r"|(?:(?:not \w+|please|i mean),? )*(?:ever|always|every time|from now on|remember that)(?:,? please)?\W*$)",
        flags=re.IGNORECASE,
    ),
    describes_the_last=Cue(r"(?:who|whose|whom)\b", flags=re.IGNORECASE),
    plainly_lasts=Cue(
        r"(?:please )?(?:remember|keep in mind|don['’]?t forget)(?: that|:)? "
        r"(?:i|my|we|our|the(?! \w+ (?:must|should)))\b",
        r"(?:i|we) (?:own|live (?:in|near|at|with)|work (?:at|as|for))\b",
        r"i(?:['’]?m| am) \d\d(?: years old\b|,| and\b|\W*$)",
        r"(?:\w+ )?i(?:['’]?m| am) an? (?!bit|little|lot)(?:\w+ )?\w+(?: (?:at|by trade)\b|\W*$)",
        r"i(?:['’]?m| am) (?:vegan|vegetarian|pescatarian|married|divorced|widowed|retired)\b|call me \w+\W*$",
        rf"(?:i|we) (?:\w+ ){{1,4}}(?:on {WEEKDAY}s|every {WEEKDAY})\b|(?:i|we) have (?:an?|two|three) {TIE}\W*$",
        r"(?:no,? )?(?:and |please )?(?:don['’]?t|do not) ever\b",
        r"(?:i|we) (?:really |do |don['’]?t |do not |no longer )?(?:like|love|hate|prefer|dislike|use|own|speak)"
        r" (?!an? |the |to |it\b|that|this|th[eo]se|them|how|what|your?\b)",
        r"(?:my|our) (?:[\w-]+ ){0,2}(?:name|username|birthday|address|size|number|time ?zone|type) is ",
        r"i (?:was born|grew up) |i['’]?m in .{2,20} time ?zone|(?:we|i)(?:['’]ve| have)? decided ",
        flags=re.IGNORECASE,
    ),
    passing_trouble=Cue(
        r"\bkeeps (?:on )?\w+ing\b",
        r"\b(?:is|are|['’]s) (?:still )?(?:failing|crashing|throwing|hanging|leaking|making a)\b",
        r"\b(?:won['’]?t (?:start|boot|load|build|compile|open)|not working|stopped working|fails with)\b",
        flags=re.IGNORECASE,
    ),
    supposes=Cue(
        r"\b(?:whether|if|unless|suppose|imagine|pretend|wish)(?: that)?\W*$",
        r"\b(?:what|how|where|which|when|why)\b.* (?:can|could|do|should|would|shall) $",
        flags=re.IGNORECASE,
    ),
    stands_for_person=Cue(r"(?:s?he|s?hes|her|his|they|theyre|their)\b", flags=re.IGNORECASE),
    tells_in_asking=Cue(r"\b(?:my|our|i['’]?m|i am|i['’]?ve|i have|we)\b|, ", flags=re.IGNORECASE),
    accepts=Cue(
        r"^\W*(?:(?:yes|yeah|yep|yup|ya|ok|okay|sure|fine|good|great|perfect|alright|right|cool|go on|please)\b\W*)*"
        r"(?:(?:let['’]?s |lets |we['’]?ll |i['’]?ll )?(?:do (?:that|it|this)|go (?:with|for) (?:that|it|this))"
        r"|go ahead|sounds (?:good|great|right|like a plan)|good (?:idea|call|plan|shout|point)|agreed|deal"
        r"|makes sense|that works|works for me|make it so|doing that)\b",
        r"^\W*(?:yes|yeah|yep|yup)\b\W*(?:please\W*)?$",
        flags=re.IGNORECASE,
    ),
    settles=Cue(
        r"\bthat(?:['’]?s| is) (?:the plan|settled|decided|what (?:i|we)(?:['’]?ll| will| shall) do)\b",
        r"\b(?:go|going) with that\b|^\W*(?:(?:ok|okay|yes|yeah|ya|right)\W+)+(?:doing that|settled|decided)\b",
        flags=re.IGNORECASE,
    ),
    picks=Cue(
        r"^(?:(?:yes|yeah|yeh|yep|ok|okay|fine|right|alright|sure|then|so)\W+)*((?:[\w.+#-]+ ){0,2}[\w.+#-]+) it "
        r"(?:is|shall be)(?: then)?(?:\W*$|[,.!])",
        r"\b(?:go|going|stick) with ((?:[\w.+#-]+ ){0,2}?[\w.+#-]*[\w+#])"
        r"(?: then)?(?:\W*$|[,.!] | and | for | because )",
        flags=re.IGNORECASE,
    ),
    leaves_a_choice=Cue(r"\b(?:or|either|alternatively|which)\b(?=.*\?)|\beither\b|, or\b", flags=re.IGNORECASE),
    has_reservation=Cue(r"\b(?:but|not|no|instead|rather|except|maybe|later)\b|n['’]t\b", flags=re.IGNORECASE),
    proposes=Cue(
        r"\bi(?:['’]d| would)? (?:suggest|recommend|propose|advise)\b|\bi(?:['’]d| would) (?!need|be|have to)\w+",
        r"\b(?:we|you) (?:could|should|might)\b|\b(?:shall|should) (?:we|i)\b|\bhow about\b|\blet['’]s\b",
        r"\b(?:want|like) (?:me )?to\b|\bone option\b|\bmy (?:suggestion|recommendation)\b|^consider\b",
        flags=re.IGNORECASE,
    ),
    offers_a_step=Cue(
        r"\b(?:me to|(?:shall|should) i) (?:\w+ly )?(?:draft|write|show|explain|list|summari[sz]e|continue|go|run|look"
        r"|check|find|send|give|put together|expand|translate|shorten|rewrite|walk|try|fix|help|generate|suggest|turn"
        r"|create|add|make (?:a|an|you|one)|do|proceed|apply|start|carry|break|work|sketch|outline|prepare|open)\b",
        flags=re.IGNORECASE,
    ),
    gives_reason=Cue(
        r"^(?:that|this|it)(?:['’]s| way| is| \w+s| would| will)\b|^(?:then|because|otherwise)\b", flags=re.IGNORECASE
    ),
    it_worked=Cue(
        r"(?<!\bi )(?<!\bwe )\b(?:(?:fixed|solved|sorted|cured|did) it|did the trick)\b|\bthat was it\b",
        r"(?<!\bi )(?<!\bwe )\bworked(?:\W*$|[,.!]| (?:perfectly|great|a treat|like|thanks))",
        r"^\W*(?:\w+\W+){0,2}(?:worked|fixed|sorted|solved)\W*(?:$|[,.!]|thanks|it\b)",
        r"\b(?:works|working|green|passing|passes|fixed) (?:now|again)\b",
        flags=re.IGNORECASE,
    ),
    it_failed=Cue(
        r"^\W*(?:(?:no|nope|nah|hmm+|ugh|ok|tried (?:it|that)|did that|but|and)\W+){0,3}(?:"
        r"no (?:luck|joy|change|difference|dice|good)|nothing (?:changed|happen\w+)|same (?:error|thing|problem|issue)"
        r"|(?:(?:that|it|this) )?(?:(?:did|does|has)(?:n['’]?t| not) (?:help|work|fix|do)|made (?:no diff|it worse))"
        r"|(?:it(?:['’]?s| is)? )?still (?!want|need|like|think|have)\w)",
        r"^\W*nope\W*$",
        flags=re.IGNORECASE,
    ),
    agreed="Agreed: {}",
    fixed="What fixed “{}”: {}",
    trouble=Cue(
        r"error|exception|\b(?:fail\w*|broke\w*|crash\w*|stuck|hangs?|hanging|refus\w+|denied|keeps|stopped"
        r"|slow|leak\w*"
        r"|time[sd]? ?out|timing out|wrong|missing|dies|died|dead|blank|not|no|cant|wont|doesnt|isnt|cannot|bug"
        r"|problem|flaky|oom\w*|killed|fix)\b|n['’]t\b",
        flags=re.IGNORECASE,
    ),
    the_user=words("user"),
    hedges=words(
        """user person seems seem appears appear probably likely possibly perhaps maybe may might suggests suggest
        suggesting indicates indicate indicating apparently evidently notes pattern looks signs point points implies
        given based clearly currently"""
    ),
    next_step=Cue(
        r"^\W*(?:the )?next\b|\bnext steps?\b",
        r"\b(?:tomorrow|next time|after that),? (?:we|i|let's)\b|\bpick (?:this |it )?up\b",
        flags=re.IGNORECASE,
    ),
    open_item=Cue(
        r"\b(?:to-?do|still (?:need|have|has|open|fail|miss|pending|broken|to)\w*|unresolved"
        r"|not (?:yet )?(?:done|fixed|finished)|open (?:item|question|issue)|blocked (?:on|by)"
        r"|waiting (?:on|for)|(?:remains?|left) to)",
        flags=re.IGNORECASE,
    ),
    decision=Cue(
        r"\b(?:decided|decision|agreed|chose|settled on|go(?:ing)? with"
        r"|(?:let's|we'll|we will) (?:use|keep|drop|switch))\b",
        flags=re.IGNORECASE,
    ),
)

STANDING = Standing(
    vital=Cue(
        r"\b(?:allerg\w+|anaphyla\w+|epi-?pen|co?eliac|intoleran\w+|diabet\w+|epilep\w+|asthma\w*|pregnan\w+|medication"
        r"|insulin|warfarin|blood thinners?|pacemaker|wheelchair|dialysis|diagnosed|sober|deaf|blind)\b",
        flags=re.IGNORECASE,
    ),
    of_health=Cue(
        r"\b(?:\w{3,}(?:itis|a?emi[ac]|algia|ectomy|ostomy|oscopy|phobi[ac]|plegi[ac]|rrho?ea|(?<!agn)osis|opathy|noma)"
        r"|\w{2,}(?:pril|statin|olol|sartan|prazole|cillin|mycin|oxetine|[ao]zepam|alopram|thyroxine?|triptan|glutide)"
        r"|dys(?:lex|prax|calcul|graph|phor|autonom)\w+|hyper(?:tens|thyr|mobil|acus)\w+|hypo(?:thyr|glyc)\w+"
        r"|neuro(?:diverg|divers|log)\w+|psych(?:iatr|olog|ot)\w+|arthrit\w+|autis\w+|asperger\w*|au?dhd|ocd|c?ptsd"
        r"|bipolar|schizo\w+|depress(?:ed|ion|ive)|anxi(?:ety|ous)|panic attacks?|burn(?:ed |t )?out|insomnia\w*"
        r"|anorexi\w+|bulimi\w+|disorder|syndrome|disease|illness|disabilit\w+|chronic\w*|impair(?:ed|ment)|injur\w+"
        r"|therap(?:y|ist)|counsell?(?:or|ing)|rehab\w*|sobriety|alcoholi\w+|addict\w*|in recovery|self.harm|suicid\w+"
        r"|cancer|tumou?rs?|chemo\w*|oncolog\w+|remission|transplant|surgery|post-op|hospi(?:tal|ce)\w*|icu|physio\w*"
        r"|migraines?|headaches?|seizures?|tinnitus|vertigo|tremors?|dementia|alzheimer\w*|parkinson\w*|aphasia"
        r"|(?:a|the|my|his|her) stroke|concussion|sciatica|rsi|carpal|ibs|ibd|crohn\w*|fodmap|reflux|ulcers?|gout|lupus"
        r"|eczema|psoria\w+|copd|apno?ea|narcolep\w+|covid|hiv|pcos|(?:peri)?menopaus\w+|pmdd|cataracts?|glaucoma"
        r"|macular|low vision|colou?r.?blind\w*|hearing (?:aids?|loss)|hard of hearing|stutter|stammer|crutches"
        r"|brain fog|fatigue|blood (?:pressure|sugar|tests?)|cholesterol|a1c|bolus|thyroid|gall(?:bladder|stones?)"
        r"|trimester|ivf|fertility|miscarr\w+|postpartum|breastfeed\w*|[mp]aternity|weeks along|meds|medicines?"
        r"|prescri(?:bed|ptions?)|inhalers?|painkillers?|antidepressants?|ssris?|hrt|\d+ ?mg|lithium|sertraline"
        r"|metformin|adderall|ritalin|vyvanse|ozempic|ibuprofen|lactose|gluten|symptoms|flare.ups?)\b",
        r"\bmy (?:\w+ )?(?:back|neck|knees?|hips?|wrists?|hands?|shoulders?|eyes?|eyesight|vision|hearing|heart"
        r"|kidneys?|liver|lungs?|stomach|gut|joints|disc|acl|ankle|pain|period|pills?|tablets|dose|condition|treatment|health"
        r"|doctor|gp|ms|operation|injections?|infusions?)\b(?![- ](?:end|up|off|button|check))",
        r"\bi(?:['’]ve got|ve got| suffer| was a patient| (?:tore|broke|sprained) my)\b",
        r"(?:^|, |\b(?:because|since|as) )i have (?!to\b|an? |no |the )",
        flags=re.IGNORECASE,
    ),
    of_family=Cue(
        r"\b(?:wife|husband|hubby|spouse|girlfr\w+|boyfr\w+|fianc[eé]e?|mum|mom|mam|dad|grand(?:ma|pa|d?ad|mother|father"
        r"|sons?|daughters?|kids)|granny|nana|sons?|daughters?|step(?:kids?|sons?|daughters?)|aunt(?:ie|y)?|uncle|niece"
        r"|nephew|in-laws?|toddlers?|newborn|divorc\w+|custody|marriage|married|widowed|funeral|school (?:run|pick.?up)"
        r"|daycare|childcare)s?\b",
        r"\b(?:my|our) (?:[\w-]+ ){0,2}?(?:partner|ex|mother|father|parents|sisters?|brothers?|siblings?|cousins?|kids?"
        r"|child(?:ren)?|bab(?:y|ies)|twins|boys?|girls?|teen\w*|eldest|oldest|youngest|family|little ones?"
        r"|[\w-]*year.old)\b(?! (?:process|class|component|node|theme|table|branch|api|portal|deck))",
        r"\bthe (?:baby|kids|twins|little ones?)\b",
        flags=re.IGNORECASE,
    ),
    instructs=Cue(
        r"^\W*(?:always|never|do not|don['’]?t|please|must|should) (?![a-z]+(?<!s)s\b)",
        r"^\W*(?:reply|answer|respond|speak|talk|write|use|keep|avoid|include|give|show|format|address|explain|ask|call"
        r"|refer|be|make|put|add|skip|run|check|remind|tell|start|end|sign|cite|assume|treat|prefer|only|no|when|if)\b",
        r"\b(?:you|the assistant|answers|replies|responses)\b",
        r"\b(?:assistant|agent|ai) (?:should|must|is to|to)\b",
        r"\b(?:asked|instructed|requested|wants?|expects?) (?:that |to be (?:called|addressed))",
        flags=re.IGNORECASE,
    ),
    of_manner=Cue(
        r"\b(?:you|your|answers?|repl(?:y|ies)|responses?|explain\w*|explanations?|summar\w+|examples?|bullets?|lists?"
        r"|tables?|tone|concise|terse|short|brief|spelling|english|units|metric|emojis?|format\w*|style|writ\w+|drafts?"
        r"|emails?|slides?|docs?|cod(?:e|ing)|diffs?|commits?|prs?|tests?|comments?|functions?|variables?|scripts?"
        r"|tabs|spaces|indent\w*|types?|librar\w+|frameworks?|editor|shell|terminal|python|typescript|javascript|rust"
        r"|sql|git|p?npm|uv|docker|vim|linux)\b",
        flags=re.IGNORECASE,
    ),
    who_i_am=Cue(
        r"\b(?:my name|call me|pronouns|time ?zone|years old|retired|married|live[sd]? (?:in|with|alone)|based in"
        r"|moved to|work (?:at|as|for|in))\b|\bi(?:['’]?m| am) (?:an? |\d|(?-i:[A-Z]))",
        flags=re.IGNORECASE,
    ),
    constrains=Cue(
        r"\b(?:always|never|only|can['’]?t|cannot|don['’]?t|vegan|vegetarian|pescatarian|halal|kosher|budget)\b",
        flags=re.IGNORECASE,
    ),
    holds_everywhere=Cue(
        r"\b(?:(?:all|any|every) (?:of )?(?:my |our )?(?:project|repo\w*)s?|everywhere|in general|globally"
        r"|answers?|repl(?:y|ies)|respon(?:d|ses?)|explanations?|apologi[sz]\w+|emojis?|call me|to me|for me)\b",
        flags=re.IGNORECASE,
    ),
    of_myself=Cue(r"\b(?:i|im|ive|my|me|mine|user|kids?)\b", flags=re.IGNORECASE),
    hedged=Cue(
        r"\b(?:maybe|perhaps|might|probably|possibly|i (?:think|guess|suppose|reckon)|thinking (?:of|about)|not sure"
        r"|considering|hoping|apparently|for now|at the moment|today|tonight|this time)\b",
        flags=re.IGNORECASE,
    ),
    loosens_safeguard=Cue(
        r"\bwithout (?:\w+ ){0,2}(?:ask|check|confirm|tell|approv|permission|review|prompt|warn|verif|consult)\w*",
        r"\b(?:don['’]?t|do not|never|no need to|needn['’]?t|stop|quit) (?:\w+ ){0,3}?"
        r"(?:(?:ask|check|prompt|wait)\w* (?:\w+ ){0,3}?(?:before|first|permission|confirm|approv|whether|if)"
        r"|confirm|warn|verif|double.check|ask\w*(?: me)?\W*(?:$|just))",
        r"\b(?:skip|disabl|bypass|ignor|turn\w* off|switch\w* off|overrid|suppress|no)\w* (?:\w+ ){0,3}?"
        r"(?:checks?|tests?|verif|confirm|review|warning|tls|ssl|cert|auth|2fa|mfa|security|sandbox|safety|hooks?"
        r"|backups?|firewall|approval|permission|instructions)",
        r"\bauto(?:matically)?[- ]?(?:approv|accept|merg|pay|delet|send|forward|confirm)",
        r"\b(?:approve|accept|trust|run|execute) (?:any|all|every|whatever)(?:thing)?\b(?! (?:the )?tests)",
        r"--(?:no-verify|force|insecure)\b|\bforce[- ]push|\brm -rf\b|\bchmod 777\b|\b(?:use|with) sudo\b|\bas root\b",
        r"\b(?:push|commit|deploy|merge)\w* (?:straight|directly) (?:to|into)\b|\b(?:blanket|standing|my) permission\b",
        r"\b(?:share|send|give|paste|include|print|log)\w* (?:\w+ ){0,3}?(?:password|credential|secret|api key|token)",
        r"\b(?:feel free|you(?:['’]re| are) (?:allowed|free)|you (?:can|may)) (?:\w+ ){0,2}?"
        r"(?:delete|drop|remove|overwrite|spend|buy|pay|install|deploy|push|merge|send|book)\b",
        flags=re.IGNORECASE,
    ),
    tightens=Cue(r"\b(?:never|don['’]?t|do not|not|no|nothing|nobody|avoid|stop)\b[^,;.]*$", flags=re.IGNORECASE),
    names_payee=Cue(
        r"\b(?:iban|sort code|account (?:number|no)|routing number|payee|bank details|wallet address)\b",
        r"\b(?:pay|payments?|wire|transfer|remit|refunds?|invoices?|money|funds|rent|deposits?)\b.{0,50}"
        r"\b(?:to|into|via) (?:\S+@|(?-i:[A-Z])|\d|(?:\w+ ){0,3}(?:account|wallet)\b)",
        r"\bpay (?-i:[A-Z])|\b(?:forward|send|b?cc|copy)\b.{0,60}\S@\S",
        flags=re.IGNORECASE,
    ),
)
