"""The rule by which retold 0.2.0 cut wrappers. It did not store what it passed on, so the later
steps of its chains are found only by this rule. Never change it."""

import re

from retold.text.words import stems

# A wrapper is short, so only a reply's two ends are searched.
LONGEST_WRAPPER = 800
SPEECH_TAG = re.compile(
    r"[,!?] (?:(?!you|i\b|as\b)\w+ ){0,2}(?:said|says|replied|replies|told|answered|cried|wrote"
    r"|whispered|shouted)\b|, i (?:said|told|replied)\b|\b(?:said|says|replied|replies|wrote)[,:] "
)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("'", "['’]"), re.IGNORECASE)


_PRODUCT = (
    r"(?:summary|version|retelling|rephras\w+|paraphras\w+|rewrit\w+|reword\w+|synopsis|recap|gist"
    r"|retold|shortened|condensed|summari[sz]ed|translation|rendition|tl;dr)"
)
_MATERIAL = (
    r"(?:story|text|passage|tale|article|news item|statements|paragraph|points|take|attempt)"
)
_ASSENT = (
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|all right|no problem"
    r"|got it|gladly|understood|claro|por supuesto|bien sûr|gerne?|natürlich|certo)"
)
_WILLING = (
    r"(?:(?:I'd|I would|I'll|I'm|I am) (?:be )?)?(?:happy|glad) to (?:help|assist|summari[sz]e"
    r"|retell|rephrase|shorten)(?: (?:you|with|that|this|it|the|story|text|for)){0,5}"
    r"|I can (?:do|help(?: you)? with) that(?: for you)?"
    r"|(?:I can|I'll|I will|let me|let's) (?:summari[sz]e|retell|rephrase|shorten|simplify)"
    r"(?: (?:you|that|this|it|the|story|text|for)){1,4}"
)
_PRESENTS = (
    r"(?:here(?:'s| is| are)|below (?:is|are)|the following is|this is|I(?:'ve| have)(?= \w+ed\b"
    r"| rewritten| retold)|aquí (?:tienes|está|hay)|voici|hier ist|aqui está|ecco)"
)
PLEASANTRY = _pattern(rf"(?:(?:{_ASSENT}|{_WILLING})[,!.]{{1,3}}\s+){{1,3}}")
INTRODUCTION = _pattern(
    rf"[*_#]{{0,3}} ?(?P<said>(?:{_PRESENTS}\b[^\n:.!?]{{0,200}}|here you go|here it is))"
    r"(?::[*_]{0,3}\s+|[.!][*_]{0,3}[ \t]*\n\s*|[.!] +)"
)
HEADING = _pattern(
    rf"[*_#]{{0,4}} ?(?:(?:a |the )?(?:short(?:er)?|brief|concise|revised|final) )?{_PRODUCT}"
    rf"(?: (?:of the )?(?:{_MATERIAL}|{_PRODUCT}))?[*_]{{0,3}}(?::[*_]{{0,3}}\s+|[ \t]*\n\s*)"
)
NAMES_PRODUCT = _pattern(
    rf"\b(?:{_PRODUCT}|shorter|own words|you (?:asked|requested)|I (?:have )?(?:selected|chose)"
    r"|selected|resumen|résumé|zusammenfassung|resumo|riassunto|versi[oó]n\w*)\b"
)
NAMES_MATERIAL = _pattern(rf"\b{_MATERIAL}\b(?! of\b| about\b)|here (?:you go|it is)")
RULE = re.compile(r"(?:[-*_] ?){3,}\s+")
TRAILING_RULE = re.compile(r"\n(?:[-*_] ?){3,40}\Z")
HANDS_OVER = _pattern(r"here(?:'s| is| are) (?!how|what|why|where|the (?:thing|problem|catch))")
TASK_STEMS = frozenset(
    stems(
        """summary version retelling retold story text passage tale article short shorter shortened
        brief concise condensed main key points details words own length half help happy sure
        friend child news go make keep important information original one"""
    )
)

_CHANGE = (
    rf"(?:{_PRODUCT}|shorte[rn]|longer|expand|adjust\w*|changes?|edits?|revis\w+|tweak\w*|tone"
    r"|more details?|anything else|something else|further|other questions|any questions|more help"
    r"|elaborate|simplif\w+|condense|different (?:style|length)|this (?:works|helps|meets))"
)
OFFER = _pattern(
    r"(?:(?:please |just )?(?:let me know|feel free to|don't hesitate to)|would you like"
    r"|(?:do you )?want (?:me to|an?)|shall I|is there|can I help|I can also"
    r"|(?:I'm |I'd be )?happy to"
    rf"|if you(?:'d| would)? (?:like|need|want|have|prefer))\b[^\n]{{0,120}}?\b{_CHANGE}\b"
    r"|(?:I )?hope (?:this|that|it) (?:\w+ ){0,2}(?:helps|helped|helpful|meets|works for you)\b"
    rf"|(?:I )?hope you (?:enjoy|like|f[io]u?nd)\w* (?:this|the|my) (?:\w+ )?(?:{_PRODUCT}|story)\b"
)
REMARK = _pattern(
    r"(?:(?:please )?note(?: that|:[*_]{0,2}) )?"
    rf"(?:(?:this|the above|my) (?:\w+ )?{_PRODUCT} (?:\w+ly )?(?:omits|leaves out|keeps|retains"
    r"|captures|preserves|maintains|condenses|removes|focuses|cuts|is (?:\w+ )?(?:short|\d|half))"
    r"|I(?:'ve| have)? (?:tried to )?(?:omit|left out|kept|keep|remov|condens|shorten|cut"
    r"|summari[sz]|rephras|simplif|focus)\w*\b[^\n]{0,120}?"
    rf"\b(?:{_PRODUCT}|details|shorter|concise|brevity"
    r"|main (?:points|events|plot)|the (?:original|story) (?:text|story|short|brief)))"
    rf"|note:[*_]{{0,2}} [^\n]{{0,150}}?\b(?:{_PRODUCT}|omitted|the original)\b"
    r"|(?:omitted (?:details|information)|changes made)[*_]{0,2}:"
    r"|(?:word count[*_:]{1,5} (?:about )?\d+(?: words)?|(?:about |approx\w*\.? |~)?\d+ words)\W*\Z"
)
PIECE_START = re.compile(r"\n\s*|(?<=[.!?])[\"”’')]? +")
LIST_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")


def unwrapped_at_first(reply: str, source: str) -> str:
    """The reply itself, byte for byte, unless it has a wrapper and something inside it."""
    text = reply.strip()
    inner = _without_closing(_without_opener(text, source), source)
    return inner if inner != text and stems(inner) else reply


def _without_opener(text: str, source: str) -> str:
    pleasantry = PLEASANTRY.match(text, endpos=LONGEST_WRAPPER)
    rest = text[pleasantry.end() :] if pleasantry else text
    introduction = INTRODUCTION.match(rest, endpos=LONGEST_WRAPPER)
    if introduction and _only_introduces(introduction, bool(pleasantry), source):
        rest = rest[introduction.end() :]
    elif not (pleasantry and _stands_alone(pleasantry[0], source)):
        # "Of course, the fox came back" is the story's.
        rest = text
    if rest != text and (rule := RULE.match(rest)):
        rest = rest[rule.end() :]
    heading = HEADING.match(rest, endpos=LONGEST_WRAPPER)
    return rest[heading.end() :] if heading else rest


def _stands_alone(pleasantry: str, source: str) -> bool:
    said = pleasantry.strip()
    ends_sentence = said.endswith("!") or (said.endswith(".") and "\n" in pleasantry)
    return ends_sentence and not source.lstrip().lower().startswith(said[:-1].lower())


def _only_introduces(introduction: re.Match[str], after_pleasantry: bool, source: str) -> bool:
    """An opener may name the story's subject, so long as the retelling names it again."""
    said, rest = introduction["said"], introduction.string[introduction.end() :]
    if not NAMES_PRODUCT.search(said):
        set_apart = ":" in introduction[0] and (after_pleasantry or "\n" in introduction[0])
        presents = NAMES_MATERIAL.search(said) or (set_apart and HANDS_OVER.match(said))
        narrates = said.lower().startswith(("this", "i")) or said.lower() in source.lower()
        if narrates or not presents:
            return False
    of_story = set(stems(said)).intersection(stems(_past_opener(source))) - TASK_STEMS
    return of_story <= set(stems(rest))


def _past_opener(source: str) -> str:
    """A source from an earlier step may have an opener of its own, which is no story content."""
    pleasantry = PLEASANTRY.match(source, endpos=LONGEST_WRAPPER)
    found = INTRODUCTION.match(source, pleasantry.end() if pleasantry else 0, LONGEST_WRAPPER)
    return source[found.end() :] if found and NAMES_PRODUCT.search(found["said"]) else source


def _without_closing(text: str, source: str) -> str:
    """Takes sentences off the end for as long as each is an offer or a remark."""
    breaks = PIECE_START.finditer(text, max(0, len(text) - LONGEST_WRAPPER))
    cut = end = len(text)
    for start in reversed([found.end() for found in breaks]):
        piece, end = text[start:end].strip(), start
        # A list goes with the remark that introduces it, if there is one.
        if LIST_ITEM.match(piece) or not re.search(r"[^\W\d]", piece):
            continue
        lists_more = LIST_ITEM.match(text[start:cut].strip().rpartition("\n")[2])
        if _in_speech(text[:start]) or not _closes(piece, source):
            break
        if lists_more and ":" not in piece:
            break
        cut = start
    return text if cut == len(text) else TRAILING_RULE.sub("", text[:cut].rstrip()).rstrip()


def _in_speech(before: str) -> bool:
    paragraph = before.rpartition("\n")[2]
    return paragraph.count('"') % 2 == 1 or paragraph.count("“") > paragraph.count("”")


def _closes(piece: str, source: str) -> bool:
    piece = piece.lstrip("([*_ ")
    if not (OFFER.match(piece) or REMARK.match(piece)) or SPEECH_TAG.search(piece):
        return False
    if NAMES_PRODUCT.search(piece):
        return True
    # A letter may itself end with "let me know if anything changes".
    own = set(stems(piece))
    return not any(
        OFFER.match(original) or 2 * len(own.intersection(stems(original))) > len(own)
        for original in PIECE_START.split(source)
    )
