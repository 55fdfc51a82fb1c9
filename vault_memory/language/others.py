"""Languages with no pack: their cues for secrets, off the record and others' words, and their commonest questions."""

import re

from vault_memory.language.letters import fold
from vault_memory.language.pack import Calendar, Cue, Language, Secrets, Span, Statements, Surveys, Voices, Withholding


def _cue(*alternatives: str) -> Cue:
    return Cue(*alternatives, flags=re.IGNORECASE)


OTHERS = Language(
    secrets=Secrets(
        password=_cue(
            r"wachtwoord|parola d'ordine|\bhas[łl][oa]\b|\bheslo\b|\b[şs]ifre\w*|\bparola\w*",
            r"l[öo]senord\w*|\bpassord\w*|adgangskode\w*|kodeord\w*|salasana\w*|jelsz[óa]\w*|mật khẩu|kata sandi",
            r"lozinka|κωδικ[όο]\w*|סיסמ\w+|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน|비밀번호|비번|패스워드",
        ),
        pin=_cue(r"\bpincode|비밀번호|비번|kart şifre"),
        door=_cue("cancello|deur|현관|도어락|사물함"),
        joint=_cue(r"(?:è|jest|to|är|er|on|je|là|adalah|naar|هي|هو)\b|[는은가이]"),
        owner=_cue(r"(?:della|di|voor|van|per|till)\b"),
        no_password=_cue(r"[^\W\d]+at[ao]|fout"),
    ),
    withholding=Withholding(
        off_the_record=_cue(
            r"\bnon (?:memorizzare|salvare|ricordare|registrare) (?:quest[oa]|ciò)|\bnon (?:memorizzar|salvar)lo\b",
            r"\b(?:onthoud|bewaar|sla) (?:dit|dat) (?:alsjeblieft )?niet\b|\bnie (?:zapisuj|zapamiętuj) tego\b",
            r"\bbunu (?:kaydetme|hatırlama)\b",
            r"(?:이건|이거|이 내용은?|이 대화는?) ?(?:저장|기억|기록)하지 ?(?:마|말)",
        ),
        mentions_forgetting=_cue("dimentic"),
    ),
    statements=Statements(may_correct=_cue(r"^\W*scusa(?: \w+)?, ?")),
    voices=Voices(
        shows_text=_cue(r"^\W*(?:traduci|vertaal)|번역"),
        announces=_cue("ha scritto"),
        starts_scene=_cue("gioco di ruolo|역할극"),
    ),
)

OWN_LETTERS = {"tr": "ğış", "pl": "ąęłńśźż", "cs": "ěřů", "hu": "őű", "ro": "șț", "vi": "ơưạảấầậếềệịọộớờợụủứừữự"}
_YESTERDAY = "ieri gisteren wczoraj dün kemarin igår вчора χθες אתמול أمس امس امبارح مبارح البارحة कल 어제 เมื่อวาน"
_DAYS = dict.fromkeys([*_YESTERDAY.split(), "hôm qua"], 1)
_LAST_WEEK = (
    r"settimana scorsa|scorsa settimana|vorige week|(?:zesz|ubieg)[łl]ym tygodniu|ge[çc]en hafta|minggu lalu"
    r"|tuần trước|минулого тижня|ال[أا]سبوع (?:الماضي|اللي فات)|पिछले (?:हफ्ते|हफ़्ते|सप्ताह)|(?:지난|저번) ?주"
    r"|(?:สัปดาห์|อาทิตย์)(?:ที่แล้ว|ก่อน)"
)

# Only for a text that is known to be in such a language, as some of these are words of English too.
WITHOUT_A_PACK = Language(
    calendar=Calendar(
        day_names={fold(name): days for name, days in _DAYS.items()},
        periods=(
            (_cue(rf"(?<!\w)(?P<day_name>{'|'.join(_DAYS)})(?![a-zа-я\u0900-\u097f])"), Span.DAY),
            (_cue(f"(?P<last>{_LAST_WEEK})"), Span.CALENDAR_UNIT),
        ),
        may_name_period=Cue("."),
    ),
    surveys=Surveys(
        about_me=_cue(
            r"\bsai (?:\w+ ){0,2}(?:di|su di) me\b|\bweet (?:\w+ ){1,3}(?:over|van) mij?\b|o mnie wiesz|wiesz o mnie",
            r"hakkimda ne|tentang (?:aku|saya|gue)\b|biet gi ve (?:toi|minh|tui)|знаєш про мене|تعرف.{0,8} عني",
            r"मेरे बारे में|(?:나|저)에 ?(?:대해|관해)|รู้.{0,12}เกี่ยวกับ(?:ฉัน|ผม|เรา|หนู)",
        ),
        agenda=_cue(
            r"\b(?:prossimi giorni|in programma|in agenda|op de planning|binnenkort|w planach|najblizsz\w+|yaklasan"
            r"|onumuzdeki|yakinda|waktu dekat|sap toi)\b|найближч|الايام (?:الجاية|القادمة)|مواعيد|आने वाले"
            r"|(?:다가오는|앞으로|곧|다음|내).{0,6}일정|일정 ?(?:있|뭐)|มีนัด"
        ),
        doings=_cue(
            r"parlat|chiest|gevraagd|besproken|gehad|rozmawia|pyta|gada|konus|sord|ngobrol|bahas|nanya|\bhoi\b|\bnoi\b",
            r"говорил|питав|حكينا|تكلمنا|سألت|تحدثنا|बात|पूछ|얘기|이야기|물어|대화|คุย|ถาม",
        ),
    ),
)
