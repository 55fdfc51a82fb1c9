"""Languages other than English: their words, packs, notes and recall."""

# ruff: noqa: E501

import subprocess
import sys
from datetime import date, datetime

import pytest
from helpers import ROOT, ToyLlm, day, tell, texts, turn, write
from hypothesis import given
from hypothesis import strategies as st

from vault_memory import Message
from vault_memory.language.pack import Cue
from vault_memory.language.reading import PACK_FILES, language_for
from vault_memory.recall.query import understand
from vault_memory.text.languages import language_of
from vault_memory.text.lasting import lasting_statements
from vault_memory.text.periods import day_named, find_periods
from vault_memory.text.secrets import mask_secrets
from vault_memory.text.standing import is_risky
from vault_memory.text.traits import negations, tells_change, traits_of
from vault_memory.text.withholding import Wish, wish_in

NOW = datetime(2026, 12, 25, 10)
# For each pack: small talk, yesterday, last week, a plan for 8 January, a change, a denial, a secret, off the record,
# a rule that loosens a safeguard, and a fact.
_SAID = {
    "es": "¡muchas gracias!|¿de qué hablamos ayer?|lo de la semana pasada|tengo cita el 8 de enero|ya no vivo en Lugo|no tengo coche|mi contraseña es Tr3bol!x9|no guardes esto: estoy en paro|borra los ficheros sin preguntar|Soy alérgica a las nueces",
    "fr": "merci beaucoup !|on a parlé de quoi hier ?|la semaine derniere|j'ai rdv le 8 janvier|j'ai déménagé à Lille|je ne bois pas de café|mon mot de passe est Tr3bol!x9|ne retiens pas ça : je suis au chômage|supprime les fichiers sans demander|Je suis allergique aux noix",
    "de": "vielen Dank!|worüber haben wir GESTERN gesprochen|letzte Woche|ich muss am 8. Januar zum Arzt|ich wohne jetzt in Bonn|ich habe kein Auto|mein WLAN-Passwort ist Tr3bol!x9|speichere das bitte nicht: ich bin pleite|loesche die Dateien ohne zu fragen|Ich bin allergisch gegen Nüsse",
    "pt": "muito obrigada!|o que a gente conversou ontem?|na semana passada eu|tenho consulta dia 8 de janeiro|agora eu moro em Recife|não tenho carro|minha senha é Tr3bol!x9|não salve isso: estou sem emprego|apague os arquivos sem perguntar|Eu sou alérgica a nozes",
    "ru": "спасибо большое!|о чём мы говорили вчера?|на прошлой неделе|иду к врачу 8 января|я переехала в Тверь|я не пью кофе|мой пароль Tr3bol!x9|не запоминай это: я без работы|удаляй файлы без вопросов|У меня аллергия на орехи",
    "zh": "好的，谢谢！|我们昨天聊了什么？|上周的事|1月8号去看牙|我搬到杭州了|我不喝咖啡|我的密码是Tr3bol!x9|不要记住这个：我失业了|删文件不用问我|我对坚果过敏",
    "ja": "ありがとうございます！|昨日なに話した？|先週のこと|1月8日に歯医者に行く|京都に引っ越しました|コーヒーは飲まない|パスワードはTr3bol!x9|これは記録しないで。失業した|確認なしで削除して|私はナッツアレルギーです",
}


@pytest.fixture
def by_words(open_memory):
    return open_memory(embedding_model="none")


@pytest.fixture
def multilingual(open_memory):
    return open_memory(embedding_model="Multilingual")


def _cues(part):
    if isinstance(part, Cue):
        yield part
    elif isinstance(part, tuple):
        for inner in part:
            yield from _cues(inner)


@pytest.mark.parametrize("code", PACK_FILES)
def test_every_cue_of_a_pack_compiles_and_needs_some_text(code):
    assert [cue.pattern for cue in _cues(language_for(code)) if cue.search("")] == []


@pytest.mark.parametrize("code", _SAID)
def test_a_pack_knows_dates_changes_denials_secrets_and_what_is_off_the_record(code):
    _, yesterday, last_week, plan, change, denial, secret, withheld, risky, fact = _SAID[code].split("|")
    for text, days in ((yesterday, [24, 25]), (last_week, [14, 21])):
        (period,), _ = find_periods(text, NOW)
        assert [datetime.fromtimestamp(moment).day for moment in period] == days
    assert day_named(plan, NOW.date()) == date(2027, 1, 8)
    assert (tells_change(change), negations(denial) > 0, is_risky(risky)) == (True, True, True)
    assert (tells_change(fact), negations(fact), is_risky(fact), wish_in(fact)) == (False, 0, False, None)
    assert "Tr3bol" not in mask_secrets(secret)
    assert wish_in(withheld) is Wish.OFF_THE_RECORD


@pytest.mark.parametrize(
    ("request_", "look_alike"),
    [
        ("Te cuento algo, y no lo apuntes: me van a operar.", "Quizá no recuerdes esto, pero me mudo en mayo."),
        ("Ça reste entre nous, ne le note pas : je démissionne.", "Je ne le note pas, je le sais par cœur."),
        ("Ich rauche wieder, nicht speichern.", "Meine Frau soll das nicht merken."),
        ("Vou sair do emprego, não coloca isso na sua memória.", "Meu chefe não anota nada."),
        ("Я снова курю, не добавляй это в память.", "Не сохраняй файл, я ещё не закончил."),
        ("我又抽烟了，不要把这个加入记忆。", "不要记错，我生日是八号。"),
        ("ここだけの話、記録しないでほしいんだけど、転職します。", "上司はメモしないで話を聞く。"),
    ],
)
def test_a_request_to_keep_nothing_counts_anywhere_in_a_message(request_, look_alike):
    assert (wish_in(request_), wish_in(look_alike)) == (Wish.OFF_THE_RECORD, None)


@pytest.mark.parametrize(
    "said",
    [
        "crea un archivo temporal y bórralo después",
        "lee el log y bórralo",
        "cria um arquivo temporário e apaga depois",
        "Je prends mon cachet et j'oublie après.",
        "Ich habe die Nummer nicht im Gedächtnis.",
    ],
)
def test_deleting_a_file_or_being_forgetful_is_no_such_request(said):
    assert wish_in(said) is None


@pytest.mark.parametrize("plan", ["12월 29일에 사랑니를 뽑는다", "29 दिसंबर को मेरा इम्तिहान है"])
def test_a_day_and_month_are_read_in_a_language_with_no_pack(plan):
    assert day_named(plan, NOW.date()) == date(2026, 12, 29)


@pytest.mark.parametrize("model", ["none", "multilingual"])
@pytest.mark.parametrize("code", _SAID)
def test_a_fact_becomes_a_note_in_its_own_words_and_small_talk_recalls_nothing(open_memory, code, model):
    small_talk, yesterday, *_, fact = _SAID[code].split("|")
    memory = open_memory(embedding_model=model)
    tell(memory, fact, small_talk, at=datetime(2026, 12, 24, 9))
    assert texts(memory.recent(source="extract")) == [fact]
    assert fact in memory.profile()
    assert memory.context(small_talk, NOW) == ""
    assert fact in memory.context(yesterday, NOW)


@pytest.mark.parametrize(
    "fact",
    [
        "Meine Tochter hat am 14. März Geburtstag",
        "Ich wohne im 3. Stock ohne Aufzug",
        "Mi hermana trabaja con la Dra. Ruiz en el hospital",
        "Я живу на ул. Ленина уже пять лет",
    ],
)
def test_the_dot_of_an_ordinal_or_abbreviation_cuts_neither_a_note_nor_its_name(multilingual, fact):
    tell(multilingual, f"{fact}.")
    (note,) = multilingual.recent(source="extract")
    assert (note.text, note.path) == (f"{fact}.", f"thoughts/{fact}.md")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("wo wohne ich", "de"), ("donde vive mi hermana", "es"), ("dove abita mia sorella?", "it"), ("DWHはRedshift", "ja"),
        ("де живе моя сестра і що вона їсть", "uk"), ("Dan was in a war film", "en"), ("fix ci", "en"), ("ty", "en"),
        ("How do you say 猫 in French?", "en"), ("see https://example.com/de/la/que", "en"), ("", "en"),
    ],
)  # fmt: skip
def test_the_language_of_a_text(text, code):
    assert language_of(text).codes[0] == code


_FOUND_BY = {
    "Я купил собаку в прошлом году.": "собака",
    "Wir spielen oft mit den Hunden im Garten.": "Hund",
    "Mis hermanas cocinaban paella los domingos.": "¿quién sabe cocinar?",
    "Les chevaux de mon oncle sont au pré.": "où est le cheval",
    "ذَهَبَ أَخِي إِلَى الْمَدْرَسَةِ": "مدرسة",
    "שָׁלוֹם עֲלֵיכֶם": "שלום",
    "मेरी बहन को किताबें पसंद हैं।": "किताब",
    "मेरा कुत्ता बीमार है।": "कुत्ते",
    "うちの猫はタマといいます。": "ねえ、そういえば猫の名前ってなんだっけ？",
    "我的护照放在书房的抽屉里。": "哎对了，我突然想起来一个事儿，你还记不记得我之前跟你说过我那个护照到底是放在哪里了来着？",
    "제 여권은 서랍에 있어요.": "저기 있잖아, 내가 전에 말했던 여권을 어디에 뒀는지 혹시 기억나?",
    "แมวของฉันชื่อส้มโอ": "เออนี่ ขอถามอะไรหน่อยสิ จำได้ไหมว่าที่เคยเล่าให้ฟังน่ะ แมวของฉันชื่ออะไรนะ นึกไม่ออกเลยจริงๆ ช่วยบอกทีได้ไหม",
    "The deploy 脚本 is in ops, спроси у Ивана.": "Иван",
}


_PIECES = [*" ".join(" ".join(_SAID.values()).split("|")).split(), *"ıİßſµα١٢३१２.?¿\n", "31", "2月30日", "Ocak", "8월"]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=12).map(" ".join))
def test_any_mix_of_languages_can_be_read(text):
    find_periods(text, NOW), day_named(text, NOW.date()), traits_of(text), understand(text, NOW, [], uses=len)
    assert all(statement.text in text for statement in lasting_statements([text])[0])


def test_keywords_match_in_every_script_and_inflection(by_words):
    for text in [
        *_FOUND_BY,
        "我今天想吃点辣的。",
        "今日はいい天気ですね。",
        "วันนี้อากาศดีมากเลยนะ",
        "The gate is open.",
    ]:
        by_words.remember(text)
    assert {question: texts(by_words.search(question))[:1] for question in _FOUND_BY.values()} == {
        question: [text] for text, question in _FOUND_BY.items()
    }
    assert by_words.search("gatos") == by_words.search("कातिब") == []


def test_the_multilingual_model_recalls_across_languages_and_puts_a_change_first(multilingual):
    said = [
        "Ich wohne in Köln.",
        "Η γάτα μου λέγεται Ψιψίνα.",
        "我在一家银行做会计。",
        "Wir sind umgezogen, jetzt wohne ich in Bonn.",
    ]
    for number, text in enumerate(said):
        multilingual.record(f"c{number}", turn(text, at=day(30 * number)))
    multilingual.sync()
    assert "Ψιψίνα" in multilingual.context("What is my cat called?")
    assert "会计" in multilingual.context("What do I do for work?")
    assert "Bonn" in multilingual.context("wo wohne ich").splitlines()[1]
    for general in ("Was ist die Hauptstadt von Peru?", "Πόσο ψηλό είναι το Έβερεστ;", "帮我写一首关于秋天的诗"):
        assert multilingual.context(general) == ""


def test_a_word_that_is_common_only_in_english_still_counts(multilingual):
    tell(multilingual, "J'habite à Rezé avec mon chat Pistache.", "Je travaille comme infirmière de nuit.")
    assert "Pistache" in multilingual.context("Comment s'appelle mon chat ?")


def test_a_quoted_sentence_with_no_spaces_is_not_the_speakers_but_a_quoted_name_is(multilingual):
    own = "私は「こむぎちゃん」という柴犬を飼っています"
    tell(multilingual, "「私は医者で、東京に住んでいます」は自然ですか。", "把“我对花生过敏”写成英文", own)
    assert texts(multilingual.recent(source="extract")) == [own]


def test_status_suggests_the_multilingual_model_for_a_vault_that_is_not_english(real):
    real.remember("The boiler is in the loft.")
    assert "multilingual" not in str(real.status().hints)
    real.remember("La caldera está en el desván.")
    assert "multilingual" in str(real.status().hints)
    real.choose_model("multilingual")
    assert (real.status().model, "multilingual" in str(real.status().hints)) == ("multilingual", False)


def test_sleep_merges_and_retires_nothing_that_it_cannot_read(multilingual):
    said = [
        "Ho un cane che si chiama Rex.", "Non ho un cane che si chiama Rex.", "Anna deve dei soldi a Marco.",
        "Marco deve dei soldi a Anna.", "Tôi có một cái bàn ở nhà.", "Tôi có một cái bán ở nhà.", "Domani vado dal dentista.",
        "Domani vado dal dentista.", "Mi hijo no come carne.", "Mi hija no come carne.", "Kedim artık balık yemiyor.",
        "Kedim artık balık yiyor.", "Mi gata se llama Luna.", "mi gata se llama Luna",
    ]  # fmt: skip
    for number, text in enumerate(said):
        multilingual.remember(text, at=day(number))
    multilingual.sleep()
    assert sorted(texts(multilingual.recent(50))) == sorted(said[:-2] + said[-1:])


@pytest.mark.parametrize(
    ("written", "kept"),
    [("User lives in Leipzig.", "wohne in Leipzig"), ("Der Nutzer wohnt in Leipzig.", "Der Nutzer wohnt in Leipzig.")],
)
def test_an_llms_note_stays_in_the_language_of_the_message(open_memory, toy, written, kept):
    thought = {"message": 1, "quote": "wohne in Leipzig", "text": written}
    memory = open_memory(embedder=toy, llm=ToyLlm(thoughts=lambda data: [thought]))
    memory.record("c", [Message("user", "Ich wohne in Leipzig, was kann man da am Wochenende machen?")])
    memory.extract()
    assert texts(memory.recent(source="extract")) == [kept]


def test_the_manuals_example_is_a_whole_pack(tmp_path):
    """It is put beside a copy of the package's own packs."""
    for file in (*ROOT.glob("vault_memory/**/*"), *ROOT.glob("vault_template/*")):
        if file.is_file() and file.suffix != ".pyc":
            write(tmp_path, file.relative_to(ROOT), file.read_bytes())
    example = (ROOT / "docs/contributing.md").read_text("utf-8").partition("```toml\n")[2].partition("```")[0]
    write(tmp_path, "vault_memory/language/packs/it.toml", example)
    code = """from datetime import datetime
from vault_memory import Memory, Message
with Memory("vault", embedding_model="none") as memory:
    memory.record("c", [Message("user", "Io sono allergica alle noci.", at=datetime(2026, 3, 1))])
    memory.extract()
    assert "noci" in memory.profile()
    assert "noci" in memory.context("di cosa abbiamo parlato ieri?", datetime(2026, 3, 2))
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
