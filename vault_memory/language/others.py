"""Languages with no pack of their own: their cues for secrets, for off the record and for others' words."""

import re

from vault_memory.language.pack import Cue, Language, Secrets, Statements, Voices, Withholding


def _cue(*alternatives: str) -> Cue:
    return Cue(*alternatives, flags=re.IGNORECASE)


OTHERS = Language(
    secrets=Secrets(
        password=_cue(
            r"contrase[ñn]a|mot de passe|\bmdp\b|passwort|kennwort|wlan-schl[üu]ssel|\bsenha\b|palavra-passe"
            r"|wachtwoord",
            r"\bclave (?:del?|es)\b(?! (?:es )?\w+[aei]r\b)|parola d'ordine|\bhas[łl][oa]\b|\bheslo\b|\b[şs]ifre\w*"
            r"|\bparola\w*",
            r"l[öo]senord\w*|\bpassord\w*|adgangskode\w*|kodeord\w*|salasana\w*|jelsz[óa]\w*|mật khẩu|kata sandi"
            r"|lozinka",
            r"парол\w+|κωδικ[όο]\w*|סיסמ\w+|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड|পাসওয়ার্ড|รหัสผ่าน",
            r"密码|密碼|口令|パスワード|비밀번호|비번|패스워드",
        ),
        pin=_cue(
            r"geheimzahl|\bpincode|\bnip\b|code (?:secret|confidentiel|de (?:ma|la) carte)|c[óo]digo de seguridad"
            r"|cryptogramme",
            r"пин(?:-?код)?|暗証番号|密码|密碼|비밀번호|비번|senha d[oe] (?:meu )?cart[ãa]o|clave de (?:mi|la) tarjeta"
            r"|kart şifre",
        ),
        seed_phrase=_cue(
            r"frase (?:semilla|de recupera)|phrase de récupération|wiederherstellungsphrase|сид-фраз|助记词"
        ),
        door=_cue(
            r"puerta|portal\b|port[ãa]o|taquilla|\bporte\b|digicode|portail|casier|t[üu]r(?:code|\b)|\btor\b|spind"
            r"|schließfach",
            r"\bporta\b|cancello|deur|двер|домофон|подъезд|ворот|шкафчик|门|門|柜|ドア|玄関|ロッカー|현관|도어락"
            r"|사물함",
        ),
        joint=_cue(
            r"(?:es|era|est|c'est|ist|lautet|war|é|è|jest|to|är|er|on|je|là|adalah|a|à|pra|para|auf|naar|это|هي"
            r"|هو)\b",
            r"是|为|為|改成了?|改为|は|を|[는은가이]",
        ),
        owner=_cue(r"(?:del?|d[oau]|della|di|du|für|fürs|vom|von|zum|voor|van|para|pour|per|till|от|для|к)\b"),
        after_value=_cue(r"(?:y|et|und|e|и|tu|bitte|por favor|s'il|merci|danke|gracias|пожалуйста)\b"),
        no_password=_cue(
            r"[^\W\d]+(?:[ai]d[ao]|at[ao]|ée?|ible|ível|ан|ен|ый|ой|ий)|(?:ab|ein|un)?ge[^\W\d]+(?:t|en)"
            r"|ver[^\W\d]+(?:t|en)|incorrect[aeo]?|falsch"
            r"|faux"
            r"|errad[ao]|fout|segur[ao]|sicher|unsicher|schwach|faible|d[ée]bil|fraca|forte?|fuerte|corta|kurz|lang"
            r"|leer"
            r"|ung[üu]ltig|inv[áa]lid[aeo]|obligato\w+|erforderlich|important\w*|wichtig|secret[ao]?|geheim"
        ),
    ),
    withholding=Withholding(
        off_the_record=_cue(
            r"\bno (?:lo )?(?:guardes|recuerdes|registres|memorices|almacenes|anotes)(?: nada de)?(?: est[oe]| eso"
            r"|\W*$|[,:])",
            r"\bn(?:e |')(?:le |l')?(?:retiens|retenez|enregistre|mémorise|garde|note|sauvegarde)z? (?:pas|rien de) "
            r"(?:ça|ceci|cela|ce message|ce qu)",
            r"\b(?:bitte|das|dies) nicht (?:speichern|merken|aufzeichnen|notieren)\b",
            r"\b(?:speicher|merk|notier)e? (?:dir )?(?:das|dies|diese nachricht) (?:bitte )?nicht\b",
            r"\bn[ãa]o (?:salv|guard|memoriz|registr|grav|lembr|anot)[ae] (?:nada )?d?(?:iss?t?o|ess?t?a mensagem)",
            r"\bnon (?:memorizzare|salvare|ricordare|registrare) (?:quest[oa]|ciò)|\bnon (?:memorizzar|salvar)lo\b",
            r"\b(?:onthoud|bewaar|sla) (?:dit|dat) (?:alsjeblieft )?niet\b|\bnie (?:zapisuj|zapamiętuj) tego\b",
            r"\bне (?:запоминай|сохраняй|записывай)(?:те)?(?: это|\W*$|[,:])|\bне для записи\b"
            r"|\bbunu (?:kaydetme|hatırlama)\b",
            r"(?:不要|别|別|不用|请勿)(?:记住|記住|记录|記錄|保存|记下)(?:这|這|[，。：！,:]|$)",
            r"(?:これ|この(?:こと|話|件|内容|メッセージ))は?を?(?:記憶|保存|記録)しないで|覚えないで|オフレコ",
            r"(?:이건|이거|이 내용은?|이 대화는?) ?(?:저장|기억|기록)하지 ?(?:마|말)|\bfuera de registro\b"
            r"|\bextraoficialmente\b",
        ),
        mentions_forgetting=_cue(r"olvid|borr|oubli|effac|vergiss|lösch|esque[çc]|apag|dimentic|забуд|удал|忘|删|消"),
    ),
    statements=Statements(
        retracts=_cue(r"\bquise decir\b|\bich meinte\b|\bje voulais dire\b|\bquis dizer\b|\bимела? в виду\b"),
        may_correct=_cue(
            r"^\W*(?:perdón|perdona|pardon|nein|nee|non|não|desculp\w+|scusa|нет|ой|不对|quiero decir)(?: \w+)?[,，] ?"
        ),
    ),
    voices=Voices(
        shows_text=_cue(
            r"^\W*(?:traduce|traduis|traduisez|traduz|traduza|traduci|übersetze?|vertaal|переведи|resume est|résume"
            r"|fasse? )",
            r"me lleg[óo] esto|recib[íi] est|j'ai reçu (?:ce|ça)|recebi (?:ess|est|iss)"
            r"|(?:diese|folgende) (?:e-?mail|nachricht)",
            r"翻译|翻訳|번역",
        ),
        announces=_cue(
            r"escribi[óo]|\bdijo|a écrit|\bécrit|schrieb|schreibt|escreveu|ha scritto|написал|пишет|写道|说"
        ),
        starts_scene=_cue(
            r"juego de rol|jeu de r[ôo]le|rollenspiel|gioco di ruolo|ролев\w+ игр|角色扮演|ロールプレイ|역할극"
        ),
        imagines=_cue(
            r"^\W*(?:imagina|supongamos|supposons|imaginons|angenommen|stell dir vor|suponha|представь|допустим|假设)"
        ),
    ),
)
