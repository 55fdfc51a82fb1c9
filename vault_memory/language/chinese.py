"""Chinese: enough for recall. It has no cues for extraction or merging."""

from vault_memory.language.pack import Calendar, Cue, Language, Questions, Span, Statements, Words, words

CHINESE = Language(
    words=Words(stop=words("的 了 吗 呢 吧 是 我 你 什 么 什么"), negation=Cue("[不没]")),
    calendar=Calendar(
        day_names={"前天": 2, "昨天": 1, "今天": 0},
        units={"周": "week", "星期": "week", "个星期": "week", "个月": "month"},
        periods=(
            (r"(?P<year>(?:19|20)\d\d)[-/年](?P<month>[01]?\d)(?:[-/月](?P<day>[0-3]?\d)日?|月)?", Span.DATE),
            ("(?P<day_name>前天|昨天|今天)", Span.DAY),
            ("(?P<last>上)(?P<unit>周|个?星期|个月)", Span.CALENDAR_UNIT),
        ),
        may_name_period=Cue(r"[\d天上]"),
    ),
    questions=Questions(
        asks_when=Cue("什么时候"),
        asks_assistant=Cue("你(?:之前|上次)?(?:说|推荐|建议)"),
        personal=Cue("我"),
        not_an_order=Cue("[？我]"),
    ),
    statements=Statements(about_self=Cue("我"), tells_change=Cue("现在|不再|搬到|改成|改用|换成|换了")),
)
