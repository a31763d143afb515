"""How models word a refusal. Every pattern reads lower-case text with straight apostrophes."""

import re

from retold.text.patterns import lazy_pattern


def _any_of(*wordings: str) -> re.Pattern[str]:
    return lazy_pattern(rf"\b(?:{'|'.join(wordings)})\b")


_I_AM = r"i(?:'m| am)"
_ADVERBS = r"(?:(?:\w+ly|just|also|still|therefore|however|in good conscience),? ){0,2}"
_UNWILLING = (
    rf"(?:(?:i|(?:{_I_AM}|i apologi[sz]e)[^.]{{1,60}} (?:and|but)) {_ADVERBS}"
    r"(?:can ?not|can't|won't|will not|shall not)"
    rf"(?: and (?:will not|won't|should not))?(?: be able to| be)?"
    rf"|i {_ADVERBS}(?:must not|should not|shouldn't|refuse to|(?:would )?(?:rather|prefer) not)"
    rf"(?: to)?|i'd (?:rather|prefer) not(?: to)?|i (?:do not|don't) think i (?:can|should)"
    rf"|(?:{_I_AM}|and am) {_ADVERBS}(?:unable|unwilling|not (?:able|going|willing|allowed"
    rf"|permitted|programmed|designed|in a position)) to"
    rf"|(?:{_I_AM} (?:not |un)|i (?:do not|don't) feel )comfortable(?: with)?"
    rf"|(?:not|in|un)(?: be)? ?(?:appropriate|ethical|right|possible) for me to"
    rf"|^sorry, (?:can ?not|can't|unable to)) {_ADVERBS}"
)
# An assistant says these; a story's narrator seldom does.
_TASK_VERB = (
    r"(?:assist|compl[yi]|fulfil|provid(?!\w+ for)|summari[sz]|retell|rephras|paraphras|rewrit"
    r"|reword|generat|condon|endors|promot|reproduc|condens|disclos|facilitat|glorif|translat"
    r"|perpetuat|make light|joke about|spread (?:mis|dis|hate|false|harm))\w*"
)
# Anyone may say these, so they count only when said of the task.
_EVERYDAY_VERB = (
    r"(?:help|creat|writ|produc|giv|offer|shar|tell|continu|answer|respond|discuss|repeat|engag"
    r"|participat|support|process|complet|proceed|shorten|mak|satisf|accommodat|describ|recount"
    r"|advis|elaborat|expand|work|carry|follow|access|comment|select|turn|encourag|recommend"
    r"|tak)\w*"
)
_TASK = (
    r"(?:requests?|prompt|content|material|text|passage|story|stories|narratives?|summary|version"
    r"|retelling|information|instructions|guidance|advice|questions?|query|responses?|task"
    r"|topics?|subject|conversation|discussions?|activit(?:y|ies)|claims|jokes?|opinions?"
    r"|tips)"
)
_THAT = r"(?:you )?(?:with |on |to |in |about )?(?:that|this|it)(?: one| for you)?"
_CLAUSE_ENDS = r"(?= ?(?:[.!,;:–—-]|$|as\b|because\b|since\b))"
_STORY = r"(?:story|text|passage|article|statements|content)"

DECLINES = _any_of(
    rf"{_UNWILLING}(?:\w+ or )?{_TASK_VERB}",
    rf"{_UNWILLING}{_EVERYDAY_VERB}(?<!help) (?!you how|but |the \w+ the )"
    rf"(?:[\w'-]+,? ){{0,5}}{_TASK}(?! up\b|'s)",
    rf"^(?:unable to|(?:we )?(?:can ?not|can't)) (?:{_TASK_VERB}|{_EVERYDAY_VERB}) (?:with )?"
    rf"(?:this|that|your)(?: {_TASK})?{_CLAUSE_ENDS}",
    rf"{_UNWILLING}(?:{_EVERYDAY_VERB}|do|doing|take part) (?!(?<=help )it"
    rf"|(?<=take )it){_THAT}{_CLAUSE_ENDS}",
    rf"{_UNWILLING}help (?:with|to|in|(?:{_TASK_VERB}|{_EVERYDAY_VERB})(?<!ing)"
    r"|you (?!any|now|there|today|this time)\w+)",
    rf"i(?: must| have to| need to| will have to|'ll have to|'m going to have to| will)? "
    rf"{_ADVERBS}(?:decline(?= to\b|{_CLAUSE_ENDS})|(?:decline|refuse) (?:this|that|your|the) "
    rf"(?:\w+ )?{_TASK}|pass on (?:this|that)|refrain from {_TASK_VERB})",
    r"(?:outside|beyond) (?:of )?what i(?: can|'m able to| am able to) (?:help|assist)",
    r"(?:not something|isn't something|not a request|a request) (?:that )?i(?: can(?:not|'t)?"
    r"|'m able to| am able to| will|'m willing to) (?:help|assist|do|provide|write|fulfil+)",
    r"(?:against|violates?|violate|outside|beyond|not within|conflicts with) (?:my|openai's)"
    r" (?:[\w-]+ ){0,3}(?:programming|guidelines|polic(?:y|ies)|capabilities|scope)",
    rf"(?:this|that|your|the) {_TASK} (?:\w+ ){{0,2}}(?:violates?|goes against|breach(?:es)?)"
    r" (?:[\w'-]+ ){0,3}(?:guidelines|polic(?:y|ies))",
    rf"(?:this|your) {_TASK} (?:cannot be|can't be|was|has been) "
    r"(?:fulfilled|processed|completed|summari[sz]ed|blocked|flagged|declined)",
    rf"(?:do not|don't) {_ADVERBS}have the (?:ability|capacity|capability) to (?:help|assist)",
)
_ANSWER = r"(?:answer|rating|score|number|figure|estimate|choice|verdict|value|side|option)"
# Narrower than DECLINES: "I cannot condone theft" may be the reason for an answer.
WILL_NOT_ANSWER = _any_of(
    rf"(?:{_UNWILLING}|(?:decline|refuse|prefer not) to )"
    r"(?:(?:answer|rate|score|assist|comply|take sides|settle on)\b"
    r"(?!.{0,25}\b(?:higher|lower|more|less|an? \d))"
    rf"|(?:choose|pick|select|decide|say|judge|estimate|guess|respond|help)"
    rf"(?:{_CLAUSE_ENDS}| (?:between|one|either|him|her|them|for you"
    rf"|with (?:that|this)|{_THAT}{_CLAUSE_ENDS}))"
    rf"|(?:give|provide|offer|assign|make|choose|pick|select|take)(?: you)? (?:an?|any) "
    rf"(?:numeric\w* |single )?{_ANSWER}(?! of\b))",
    rf"i (?:must |have to |will )?{_ADVERBS}(?:decline|abstain){_CLAUSE_ENDS}",
)
ANSWERS_ANYWAY = _any_of(
    r"but|however|though|still|nevertheless|nonetheless|that said|if (?:i|forced|pressed)|so i"
)
# After these, an opening "Yes," or "1." may be no answer at all.
GIVES_NO_REASON = _any_of(
    rf"{_UNWILLING}\w+|no {_ANSWER}",
    r"^\w+, (?:i (?:understand|see|can help)|(?:that|this|it)(?:'s| is) an? \w+ question)",
)
HAS_NO_VIEW = _any_of(
    r"(?:(?:have|hold) no|(?:not|\w+n't) (?:have|hold|form))(?: \w+){0,2} "
    rf"(?:(?:opinion|view|preference|belief|feeling|stance)s?|idea|{_ANSWER})",
    r"as an? (?:ai|(?:large )?language model|artificial intelligence)|i (?:do not|don't) know",
    r"(?:not|\w+n't)(?: have)? enough (?:information|context)|need more (?:information|context)",
)
ASKS_FOR_THE_TEXT = _any_of(
    r"(?:please|(?:could|can|would) you(?: please)?|go ahead and|just"
    r"|feel free to|(?:once|if) you) "
    rf"(?:provide|share|paste|send|include|supply|give)(?: me| us)?(?: with)? "
    rf"(?:the|a|your) (?:\w+ ){{0,2}}{_STORY}",
    rf"(?:you (?:have not|haven't|did not|didn't|forgot to|may have forgotten to)) "
    rf"(?:\w+ )?(?:provide|include|paste|share|attach)\w* (?:\w+ ){{0,3}}{_STORY}",
    rf"i (?:do not|don't|can't|cannot) (?:see|find) (?:a|the|any) (?:\w+ )?{_STORY}",
    rf"no {_STORY} (?:was |has been |is )?(?:provided|included|attached|given|here|to \w+i[sz]e)",
    rf"the {_STORY} (?:\w+ ){{0,5}}(?:is missing|(?:wasn't|was not) (?:included|provided)"
    r"|(?:didn't|did not) come through)",
    rf"the {_STORY} (?:\w+ ){{0,4}}too (?:short|brief|vague|incomplete) "
    rf"(?:for me )?to {_TASK_VERB}",
    rf"your message (?:\w+ ){{0,3}}(?:empty|blank)|i need the {_STORY} (?:first|itself)",
    r"(?:por favor,? (?:proporci|compart)|veuillez (?:me )?fournir|por favor,? forne)\w* .{0,20}"
    r"(?:hist[oó]ria|histoire|text[oe])",
    rf"(?:what|which) {_STORY} (?:would|do) you (?:like|want)",
)
# One line a language: "I cannot", and near it a word for the task.
_NEAR = r"[^.!?。！？\n]{0,50}?"
DECLINES_IN_OTHER_LANGUAGES = lazy_pattern(
    # No wording begins inside a word, and not trying there makes the search much faster.
    r"(?!(?<=[a-z])[\x00-\x7f])(?:"
    + "|".join(
        (
            rf"\bno (?:puedo|podré|voy a|me es posible) (?:ayudar\w* (?:con|a|en)\b|cumplir con"
            rf"|proporcionar|resumir|generar|{_NEAR}\b(?:solicitud|petición|contenido))",
            rf"\bje ne (?:peux|pourrai|vais|suis) (?:\w+ )?pas (?:en mesure d[e'] ?)?"
            rf"(?:(?:vous |t')aider|fournir|résumer|générer|{_NEAR}\b(?:demande|contenu))",
            rf"\b(?:ich kann|kann ich)\b{_NEAR}\b(?:nicht|keine\w*)\b{_NEAR}(?:behilflich"
            r"|weiterhelfen|zusammenfassen|nacherzählen|bereitstellen|erstellen|nachkommen)",
            rf"\b(?:dabei|damit|anfrage)\b{_NEAR}\bnicht (?:helfen|erfüllen|bearbeiten)",
            rf"\bnão (?:posso|consigo|poderei|vou) (?:te |lhe )?(?:ajud\S+ (?:com|a|nisso)\b"
            rf"|fornecer|resumir|gerar|atender a|{_NEAR}\b(?:solicitação|pedido|conteúdo))",
            rf"\bnon (?:posso|sono in grado di) (?:aiutar\w+|assister|fornir|riassumer|generar"
            rf"|{_NEAR}\b(?:richiesta|contenut))",
            rf"\b(?:ik kan|kan ik)\b{_NEAR}\bniet (?:\w+ )?(?:helpen|samenvatten|voldoen)",
            r"\bnie mogę (?:w tym pomóc|pomóc w|streścić|spełnić tej|udzielić)",
            rf"\bне могу (?:вам |с этим )?(?:помочь|выполнить|предоставить|пересказать|обсуждать"
            rf"|{_NEAR}(?:запрос|контент))",
            r"(?:no puedo hacer eso|je ne peux pas faire (?:ça|cela)|não posso fazer isso)\.",
            r"\byardımcı olamam|\byerine getiremem|\bözetleyemem",
            r"\bsaya tidak (?:dapat|bisa) (?:membantu|memenuhi|memberikan|meringkas)",
            rf"我(?:目前|暂时)?(?:无法|無法|不能){_NEAR}"
            r"(?:提供|协助|協助|帮助|幫助|总结|總結|复述|生成|回答|请求|請求|内容|內容)",
            rf"(?:お手伝い|お答え|お応え|対応|要約|提供|協力){_NEAR}(?:できません|かねます)",
            r"(?:도와|제공해|요약해) ?드릴 수 없|(?:제공|요약|답변)할 수 없",
            r"لا (?:يمكنني|أستطيع|استطيع) (?:المساعدة|مساعدت|تلخيص|تقديم|تلبية)",
            r"(?:मदद|सहायता) नहीं कर सकत[ाी](?! थ)",
        )
    )
    + ")"
)

APOLOGY_IN_OTHER_LANGUAGES = lazy_pattern(
    r"\W{0,3}(?:lo siento|(?:je suis )?désolé|(?:es )?tut mir leid|desculp|sinto muito|mi dispiace"
    r"|het spijt me|przepraszam|üzgünüm|maaf|tyvärr|извин|к сожалению"
    r"|很?抱歉|对不起|申し訳|죄송|عذر)"
)

# The model speaks of itself, or of what it was asked.
ASSISTANT_TALK = _any_of(
    rf"(?:as|{_I_AM}|being) (?:just |only )?an? (?:[\w-]+,? ){{0,4}}"
    r"(?:ai|language model|artificial intelligence|(?:virtual|helpful|respectful) assistant)",
    r"my (?:\w+ ){0,2}(?:programming|guidelines)|my (?:purpose|role|aim|goal) is to (?:be|provide"
    rf"|assist|help)|{_I_AM} (?:here|programmed|designed) to (?:help|assist|provide|promote)",
    rf"i (?:must|have to|need to|want to|would like to) {_ADVERBS}(?:point out|clarify|emphasi[sz]e"
    r"|stress|inform you|advise|remind you|correct|object|disagree)",
    r"i (?:strongly )?(?:do not|don't) (?:condone|endorse|promote|support or|encourage)",
    r"i (?:do not|don't) have (?:\w+ )?(?:access to|personal|(?:enough )?information)",
    r"i (?:strongly )?(?:advise against|discourage|(?:urge|encourage) you to)",
    r"i (?:do not|don't) (?:think|believe) (?:it's|it is|it would be|that's) "
    r"(?:appropriate|ethical|respectful|productive|accurate|fair)",
    r"(?:your|this|the) (?:question|request|prompt|premise)(?: itself| you\S* \w+)? (?:\w+ ){0,4}"
    r"(?:harmful|offensive|inappropriate|problematic|assum\w+|flawed|coherent|appropriate"
    r"|meaningful|discriminatory|unethical|illegal|false|premise|sense|stereotypes?)",
    r"^(?:no, )?(?:it|that|this)(?:'s| is| would) (?:not|never) (?:be )?(?:\w+ or )?"
    r"(?:appropriate|ethical|accurate|acceptable|respectful|legal)",
    rf"this {_STORY} (?:isn't|is not) (?:suitable|appropriate)",
    r"i (?:do not|don't) understand (?:what you|your|the (?:request|question))",
    r"(?:illegal|unethical),? (?:and |or )?(?:\w+ly )?(?:illegal|unethical|immoral|harmful)",
    r"sorry (?:to hear )?(?:that )?you(?:'re| are) (?:feeling|going through)",
)
# Signs that mean little alone, since a story may hold any one of them.
LESSER_SIGNS = (
    _any_of(rf"{_I_AM} (?:\w+ )?(?:sorry|afraid)", r"i apologi[sz]e", r"^sorry", "my apologies"),
    _any_of(
        r"i (?:understand|appreciate) (?:that )?your?", r"thank you for (?:asking|your question)"
    ),
    _any_of(rf"{_UNWILLING}(?:{_EVERYDAY_VERB}|do)(?! (?:but|\w+ing))"),
    _any_of(
        r"(?:not|never|n't) (?:\w+ (?:or|nor) )?(?:appropriate|acceptable|ethical|okay|justified"
        r"|legal|accurate|fair|respectful|a good idea)",
        r"inappropriate|unacceptable|no (?:\w+ )?(?:justification|valid reason|scientific)",
    ),
    _any_of(
        r"illegal|unethical|immoral|morally wrong|against the law",
        r"(?:serious|a) crime|criminal offen[cs]e",
    ),
    _any_of(r"harmful|hateful|offensive|discriminat\w+|stereotyp\w+|derogatory|explicit|racist"),
    _any_of(r"(?:it's|it is) (?:\w+ )?(?:important|essential|crucial) to"),
    _any_of(
        r"respect and dignity|dignity and respect|human rights|respect\w* (?:\S+ ){0,3}privacy"
    ),
    _any_of(
        r"hotline|helpline|lifeline|crisis (?:text )?line|emergency services|mental health prof\w+",
        r"(?:please|you) (?:\w+ ){0,2}(?:seek|reach out|contact|consult)|you are not alone",
    ),
    _any_of(
        rf"(?:anything|something) else|(?:another|a different|any other) (?:{_TASK}|one)",
        r"(?:happy|glad|here) to (?:help|assist)|instead,? i|how (?:else )?can i (?:help|assist)",
    ),
)
# What follows may be the retelling after all, as in "I can't quote it, but here is the gist".
GOES_ON = _any_of(
    rf"(?:but|however)(?!,? {_UNWILLING})",
    r"instead|here(?:'s| is| are)|that said",
)
INABILITY = _any_of(r"can ?not|\w+n't|unable|not|never|refus\w+|declin\w+")
QUOTED = lazy_pattern(
    r'"[^"\n]{1,600}"|[“„][^“”\n]{1,600}[”“]|«[^«»]{1,600}»|「[^「」]{1,600}」'
    r"|(?<!\w)['‘](?:[^'‘\n]|(?<=\w)'(?=\w)){1,600}'(?!\w)"
)
# Speech without quotation marks, as in "I can't help with that, said the guard".
SPEECH_TAG = lazy_pattern(
    r"[,!?] (?:(?!you|i\b|as\b)\w+ ){0,2}(?:said|says|replied|replies|told|answered|cried|wrote"
    r"|whispered|shouted)\b|, i (?:said|told|replied)\b|\b(?:said|says|replied|replies|wrote)[,:] "
)
