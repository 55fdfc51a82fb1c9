"""Languages with no pack: their cues for secrets, for off the record and for others' words."""

import re

from vault_memory.language.pack import Cue, Language, Secrets, Statements, Voices, Withholding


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
