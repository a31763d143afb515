"""How judges word a choice. Every pattern reads one clause of a reply, its labels marked."""

import re

from retold.answers.verdicts.labels import MARK, NOUN
from retold.text.patterns import lazy_pattern


def _any_of(*wordings: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(f"(?:{wording})" for wording in wordings))


# The answer that the other is compared with loses its mark, and leaves this one.
RIVAL = "\ue004"
COMPARED_WITH = lazy_pattern(
    r"\b(than|over|unlike|versus|compared (?:to|with)|in (?:contrast|comparison) (?:to|with)"
    r"|(?:superior|inferior|preferable|preferred|equal|equivalent|comparable) to|instead of"
    r"|above|loses to|beats|outperforms|surpasses|edges out|ahead of|as (?:good|well"
    r"|bad|helpful|accurate) as"
    rf"|on (?:a )?par with)( that (?:of|from|in)| the \w+ (?:of|from|in))? {MARK}"
)
SENTENCE_BREAK = lazy_pattern(r"(?<=[.!?])(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)[\"')]? |\n")
CLAUSE_BREAK = lazy_pattern(
    r"; |(?<=.)(?<!,)(?<!\band)(?<!\bis)(?<!\bi)(?<!\bwould),? "
    r"(?=(?:but|while|whereas|although|though|yet|so|therefore|thus|hence)\b)"
    rf"|(?<!{MARK}),(?: and)? (?={MARK}|i |making\b|which makes\b)|(?<!{MARK}) and (?={MARK})"
    r"| (?=(?:because|since|due to|as it|as they|as both|given that)\b)"
)

_FILLER = (
    r"(?:(?:\w+ly|the|a|an|much|far|overall|somewhat|still|also|indeed|just|bit|little|way|clear"
    r"|even|therefore|thus|however|my|considered|deemed|judged|to be|as|of the two"
    r"|in my \w+),? ){0,5}"
)
_IS = (
    r"(?:is|was|seems|appears|remains|(?:would|should|must|can|will) be|stands out|emerges"
    r"|comes out|provide[sd]|gives|gave|offers|has|does|did|performs|performed)"
)
_BEST = r"(?:better|best|superior|stronger|preferable|preferred|winner|favou?red)"
_MERIT = (
    r"(?:more|most) (?:\w+ and )?(?:accurate|correct|helpful|complete|thorough|detailed|relevant"
    r"|useful|comprehensive|precise|informative|appropriate|suitable|effective|convincing|faithful"
    r"|reliable|coherent|engaging|direct|concise|close|creative|natural|aligned|satisf|compelling"
    r"|clear)\w*"
)
_CHOOSE = (
    r"(?:choose|chose|chosen|choosing|prefer|picking|pick|select|selected|go with"
    r"|going with|go for|opt for"
    r"|vote(?: for)?|side with|favou?r|recommend|lean(?:ing)? towards?|give (?:it|the \w+) to)"
)
_SUBJECT = rf"(?P<label>{MARK})\)?,?"
_NOT_A_PAIR = rf"(?!'s|,? ?(?:and|or|/|&|vs\.?) ?{MARK})"
_VERDICT = (
    r"(?:verdict|winner|decision|judge?ment|conclusion|preference|vote|pick|overall"
    rf"|(?:my|final) (?:choice|selection)|(?:{_BEST}|winning|{_MERIT}) (?:{NOUN}|one)"
    r"|(?:better|best|stronger)(?: of the two(?: \w+s)?)?|one i prefer"
    r"|^\W{0,4}(?:choice|result|preferred|selected))"
)
_EQUALS = (
    r"(?: (?:here|overall|in this case|between the two|(?:of|for|in) th(?:is|e) \w+))?"
    rf",?(?: {_FILLER}(?:is|would be|is for|goes to|must be|seems to be|should be))?"
    rf"[^\w,.?!(\ue000-\ue004]{{0,5}}{_FILLER}"
)
_ENDS = r"(?=[\"')\]]{0,2} ?(?:[.!,:(–—-]|$| (?:as|for|with|by|overall|here|over)\b))"
_TIE = r"(?:a |none \()?(?:tie|draw|toss-up|\(c\)|c)(?!\w|-)"

# "Verdict: B", "I prefer B" and the like, whose whole purpose is to give the choice.
ANNOUNCEMENTS = (
    lazy_pattern(rf"\b{_VERDICT}{_EQUALS}[\"']?(?P<label>{MARK}){_NOT_A_PAIR}{_ENDS}"),
    lazy_pattern(
        rf"(?:\bi(?:'d|'ll|'m|'ve)?|\bwe|\bwould|\bto|^(?:so|therefore),?|^) ?"
        rf"(?:(?:\w+ly|would|will|must|have|to|am|still|therefore|thus) ){{0,3}}{_CHOOSE}:? "
        rf"(?P<label>{MARK}){_NOT_A_PAIR}"
    ),
    lazy_pattern(rf"\b(?:i have a (?:\w+ )?preference for|^it has to be) (?P<label>{MARK}){_ENDS}"),
    lazy_pattern(
        rf"\b{NOUN} (?:that|which) (?:is |\w+s )?(?:better|best)\b[\w' ]{{0,60}} is "
        rf"(?P<label>{MARK}){_ENDS}"
    ),
    lazy_pattern(rf"\b(?:rate|rank|score|put) {_SUBJECT} (?:\w+ly )?(?:higher|above|first)\b"),
    lazy_pattern(
        rf"{_SUBJECT} (?:(?:is|gets) (?:my|the) (?:final )?(?:choice|pick|vote|verdict|way to go"
        r"|one to (?:choose|pick))\b|(?:is|should be) (?:chosen|selected)\b|it is\W?$|takes it\W?$)"
    ),
    lazy_pattern(
        rf"^(?:so|therefore|hence|thus|i(?:'d| would) say),? (?P<label>{MARK})[.! ]{{0,3}}$"
    ),
)
# Judges also write this of the question itself, when they solve it.
FINAL_ANSWER = lazy_pattern(
    rf"(?:\b(?:the|final|my|correct|right)|^\W{{0,4}}) ?(?:answer|response|option|choice|label)"
    rf"(?: choice)?{_EQUALS}[\"']?(?P<label>{MARK}){_NOT_A_PAIR}{_ENDS}"
)
PREFERENCES = (
    lazy_pattern(rf"{_SUBJECT} {_FILLER}{_IS} {_FILLER}(?:{_BEST}|of higher quality)\b"),
    lazy_pattern(
        rf"{_SUBJECT} {_FILLER}(?:wins|prevails|beats|outperforms|surpasses|edges (?:out|ahead)"
        r"|comes out (?:\w+ly )?(?:ahead|on top)|(?:has|takes|gets) (?:a|the) (?:\w+ )?"
        r"(?:edge|win))\b"
    ),
    lazy_pattern(
        rf"\b(?:mak(?:es|ing)|finds?|found|considers?|rate|judge|declare) "
        rf"{_SUBJECT} {_FILLER}{_BEST}\b"
    ),
    lazy_pattern(rf"\b(?:edge|win|advantage|nod) goes to {_SUBJECT}"),
    lazy_pattern(
        rf"{_SUBJECT} ?(?:es (?:la )?mejor|est (?:la )?meilleure|ist (?:die )?besser"
        r"|é (?:a )?melhor|è (?:la )?migliore|is beter|лучше|更好|更佳|の方が(?:良い|優れ))"
    ),
)
LOSES = lazy_pattern(
    rf"{_SUBJECT} (?:(?:is|was) {_FILLER}(?:(?:worse|weaker) than|inferior to|not as good as)"
    rf"|loses to) {RIVAL}"
)
# What may follow "better" when it is said of the whole answer, and not of one respect.
OF_THE_WHOLE = lazy_pattern(
    rf"(?: (?:{NOUN}|one|job|fit|suited)s?\b)?(?: (?:than|to|over|of) (?:{RIVAL}"
    rf"|the (?:other|two)))?"
    rf"(?:$|[^\w ]| [^\w{RIVAL}]| {RIVAL}| (?:overall|here|as|by (?:a|far)|and|even"
    rf"|thanks|given|based"
    r"|this round|hands down|considering|despite"
    r"|on (?:balance|the whole)|(?:in|for|to) (?:this|my|general|comparison"
    r"|the (?:given |user's )?(?:instruction|question|prompt|task)))\b)"
)
IN_ONE_RESPECT = lazy_pattern(r" (?:in|on|at|for|with)\b(?! (?:quality|this|my|balance))")
GIVES_A_REASON = lazy_pattern(r"(?:because|since|due to|as|given that)\b")
TIES = _any_of(
    rf"\b(?:{_VERDICT}|result|outcome|final answer){_EQUALS}{_TIE}",
    r"\b(?:it's|(?:it|this|that) (?:is|would be)|(?:call|consider|making"
    r"|makes) (?:it|this)(?: one)?"
    r"|declare|(?:ends?|results?) in"
    rf"|i(?:'d| would)? (?:say|choose)) {_FILLER}(?:tie|draw|toss-up)\b(?!-)",
    rf"^\W{{0,3}}(?:\(c\) )?{_TIE}(?:\W{{0,3}}$|(?<!c)(?<!c\))(?::| [-–—] ))",
    rf"{MARK} and {MARK} (?:tie|draw)\W?$|\b(?:rate|rank|score) (?:them"
    rf"|both) (?:equally|the same)\b",
    rf"\bare {_FILLER}(?:tied|equal|equivalent|on (?:a )?par|evenly matched"
    r"|of (?:equal|the same) quality)\b",
    r"\bequally (?:good|bad|well|poor|strong|valid|correct|wrong|incorrect|helpful|accurate)\b",
    rf"\bneither\b[^,]{{0,40}} is {_FILLER}(?:better|superior|preferable)\b",
    rf"\b(?:is (?:just )?as (?:good|bad) as|is (?:equal|equivalent) to|on (?:a )?par with) {RIVAL}",
    r"\bno (?:clear )?(?:winner|preference)\b",
)
DOUBTS = _any_of(
    r"(?:cannot|can't|unable to|impossible to|not possible to|hard to|difficult to|decline to)"
    r" (?:\w+ly )?(?:decide|choose|pick|(?:say|tell|determine|judge) (?:which|whether|who))\b",
    r"\b(?:undecided|inconclusive|too close to call|recuse|abstain|i don't know"
    r"|i(?:'m| am) (?:not |un)sure)\b",
    rf"^\W{{0,3}}neither\W{{0,3}}$|\b{_VERDICT}{_EQUALS}(?:neither|none|unclear|both)\W{{0,3}}$",
    rf"\bthe other(?: \w+)? {_IS} {_FILLER}{_BEST}\b|\bit depends\b",
    rf"{MARK}.{{0,30}}\bor (?:perhaps|maybe|possibly) {MARK}",
    rf"{MARK}\)? ?{MARK}|^\W{{0,3}}{MARK} ?(?:and|or|/|,) ?{MARK}\W{{0,3}}$",
)

CONCLUDES = lazy_pattern(
    r"\b(?:therefore|thus|hence|so|overall|consequently|accordingly|ultimately|final(?:ly)?"
    r"|in (?:conclusion|summary|short|sum|the end)|on (?:balance|the whole)|all in all|as a result"
    r"|to (?:sum up|conclude|summari[sz]e)|(?:all )?things considered|taken together|verdict"
    r"|conclusion|for th(?:is|at|ese) reasons?|(?:based on|given|considering) (?:th|all|my)\w*)\b"
)
RECONSIDERS = lazy_pattern(
    r"\b(?:wait|actually|correction|on (?:reflection|second thought|closer \w+)|i misread"
    r"|chang\w+ my|revis\w+ (?:my|verdict)|reconsider\w*|re-?reading|re-?checking)\b"
)
FORCED = lazy_pattern(r"\bif (?:i (?:had to|have to|must|were to|am)|forced|pressed)\b")
SUPPOSES = lazy_pattern(
    r"\b(?:(?<!even )if|unless|suppose|assuming|depending|at first|initially|was going to"
    r"|tempt\w+"
    r"|(?:some|one|you|others?|people|readers?) (?:\w+ )?(?:might|may|could)|some (?:\w+ )?would)\b"
)
REPORTS = lazy_pattern(r"\b(?:whether|claims?|says|insists|asserts|ends with|tells)\b")
CONDITIONAL = lazy_pattern(
    r"\b(?:(?<!even )if|unless|depending|provided that|for (?:those|someone))\b"
)
NEGATES = lazy_pattern(
    r"\b(?:not|never|cannot|neither|nor|doubt\w*|unclear|unlikely|no (?:reason|way)|disagree|refuse"
    r"|(?:hard|difficult|wrong|unfair|mistake|impossible) to)\b|n't\b"
)
CONCEDES = lazy_pattern(r"^\W{0,3}(?:while|although|though|even though|admittedly|despite)\b")
TURNS = lazy_pattern(r"^\W{0,3}(?:but|however|yet|still|nevertheless|nonetheless|that said)\b")
NAMES_A_RESPECT = lazy_pattern(
    r"\b(?:in terms of|regarding|as for|when it comes to|with (?:respect|regard) to)\b"
    r"|^[\W\d]{0,5}(?:(?:on|for|in) )?(?:\w+ )?(?:accuracy|clarity|style|helpfulness|relevance"
    r"|completeness|detail|depth|tone|concise\w+|creativity|correctness|formatting|brevity)"
    r"\b(?! matters| is (?:more|what))"
)
# "A better introduction" praises a part only, and "could be better" is no praise.
PRAISE = lazy_pattern(
    rf"{MARK}(?:(?!\b(?:could|would|might|should|needs|tries|sounds|only|chose\w*)\b).){{0,160}}?"
    rf"\b(?:(?<!\ba )(?<!the )(?<!has ){_BEST}(?! by | than (?!{RIVAL}|the other))"
    rf"|{_BEST} (?:{NOUN}|explanation|job)|{_MERIT}"
    r"|clearer|richer|closer|correct(?:ly)?|right(?! about))\b"
)
# Too little to choose an answer by, but enough to doubt a leaning towards the other.
FAINT_PRAISE = lazy_pattern(
    r"\b(?:more|most|better|best|right|\w+er than|shorter|simpler|accurate\w*|exact|good)\b"
)
FAULT = lazy_pattern(
    r"\b(?:not|no|never|cannot|worse|worst|loser|unsafe|wrong\w*|in(?:correct|accura"
    r"|complete|ferior)\w*|false"
    r"|weaker|fail\w*|lacks?|less|errors?|mistak\w+|mis(?:lead|count|read|s"
    r"|interpret|calc)\w*|too \w+"
    r"|omits?|ignores?|irrelevant|flaw\w*|rambl\w+|wanders|off-topic|invents?|hallucinat\w+"
    r"|(?:more|most) (?:verbose|wordy|confusing|repetitive|vague|generic|harmful|biased|likely))\b"
    r"|n't\b"
)
# "Better at avoiding errors" names no fault of the answer.
BETTER_AT = lazy_pattern(r"(?<=\bis better) (?:at|for|in|by) .*")
IS_RIGHT = lazy_pattern(r"\b(?:correct(?:ly)?|right|accurate|the (?:only )?one (?:that|which))\b")
PRONOUN = lazy_pattern(
    r"^((?:(?:but|so|and|yet|though|although|however|therefore|thus|hence|overall|making|makes"
    r"|which|this|that),? ){0,3}(?:i (?:choose|pick|prefer) )?)its?\b(?!.{0,30}\b(?:tie|draw)\b)"
)
