"""What a model says around a retelling: an opener, or a closing offer or remark on the task."""

import re
from functools import lru_cache

from retold.answers.refusal_wordings import SPEECH_TAG
from retold.text.patterns import lazy_pattern
from retold.text.words import stems, words

# A wrapper is short, so only a reply's two ends are searched.
LONGEST_WRAPPER = 800


def _pattern(text: str) -> re.Pattern[str]:
    return lazy_pattern(text.replace("'", "['’]"), re.IGNORECASE)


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
_EMOJI = "(?: ?[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]){0,4}"
PLEASANTRY = _pattern(rf"(?:(?:{_ASSENT}|{_WILLING})[,!.]{{1,3}}{_EMOJI}\s+){{1,3}}")
INTRODUCTION = _pattern(
    rf"[*_#]{{0,3}} ?(?P<said>(?:{_PRESENTS}\b[^\n:.!?]{{0,200}}|here you go|here it is))"
    r"(?::[*_]{0,3}\s+|[.!][*_]{0,3}[ \t]*\n\s*|(?<!\b\w)(?<!\b(?:Mr|Ms|Dr|St))(?<!Mrs)[.!] +)"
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
RULE = lazy_pattern(r"(?:[-*_] ?){3,}\s+")
TRAILING_RULE = lazy_pattern(r"\n(?:[-*_] ?){3,40}\Z")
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
PIECE_START = lazy_pattern(r"\n\s*|(?<=[.!?])[\"”’')]? +")
LIST_ITEM = lazy_pattern(r"(?:[-*•]|\d+[.)]) ")
# A line that is set apart may be a wrapper in any other words: it speaks of the text or to the
# reader, of nobody else, and mostly in the words of chat.
NAMES_TEXT = _pattern(rf"\b(?:{_PRODUCT}|stor(?:y|ies)|text|tale|passage|own words|here goes)\b")
CHATS = _pattern(
    rf"{_ASSENT}[,!]|enjoy!|.*\b(?:(?:let|want|tell) me|to help|thanks for"
    r"|hope (?:this|that|it|you)|just ask|anything else|great question)\b"
)
TO_THE_READER = _pattern(r"\byour?\b")
NARRATES = _pattern(r'\b(?:he|she|they|him|his|her|their|we|our)\b|["“”\n]')
CHAT_STEMS = TASK_STEMS.union(
    stems(
        """absolutely certainly course okay alright problem thing great good lovely wonderful nice
        fun funny funnier interesting love like glad delighted pleased pleasure thanks thank sharing
        please find following ask asked request question answer let know tell say think hope
        hoping enjoy enjoyed reading listening helpful useful assist assistance need needed want
        wanted wish prefer looking mind work works suits try take attempt goes another different
        style tone change edits adjust tweak revise rewrite rephrase summarize summarise longer
        anything else further feedback feel free day luck project end nutshell provided ai model"""
    )
)
LONGEST_LINE, MOST_LAYERS = 300, 200


@lru_cache(maxsize=10_000)
def unwrapped(reply: str, story: str) -> str:
    """The reply itself, byte for byte, unless it has a wrapper and something inside it.

    Wrappers that were passed on pile up, so they come off layer by layer. What `story` itself
    says always stays.
    """
    text = reply.strip()
    for _ in range(MOST_LAYERS):
        inner = _without_closing(_without_opener(text, story), story)
        if inner == text:
            inner = _without_lines_apart(text, story)
        if inner == text or not stems(inner):
            break
        text = inner
    return reply if text == reply.strip() else text


def _without_lines_apart(text: str, story: str) -> str:
    first, _, rest = text.partition("\n")
    if rest and _is_aside(first, rest, story):
        rule = RULE.match(rest := rest.lstrip())
        return rest[rule.end() :] if rule else rest
    rest, _, last = text.rpartition("\n\n")
    if rest and _is_aside(last, rest, story) and not (_in_speech(rest) or _makes_an_offer(story)):
        return TRAILING_RULE.sub("", rest.rstrip()).rstrip()
    return text


def _is_aside(line: str, rest: str, story: str) -> bool:
    """It may name the story's subject, but holds no word of the story that the rest lacks."""
    line = line.strip().strip("*_#>()[] ")
    if len(line) > LONGEST_LINE or NARRATES.search(line) or SPEECH_TAG.search(line):
        return False
    addresses = TO_THE_READER.search(line) and not TO_THE_READER.search(story)
    if not (NAMES_TEXT.search(line) or CHATS.match(line) or addresses) or _is_told(line, story):
        return False
    own = set(stems(line))
    others = own - CHAT_STEMS
    of_story = others.intersection(stems(story))
    if not of_story <= set(stems(rest)):
        return False
    hands_over = line.endswith(":") and NAMES_TEXT.search(line) and len(of_story) <= 2
    return bool(hands_over) or 3 * len(others) <= len(own)


def _makes_an_offer(story: str) -> bool:
    """A letter may itself end with "let me know if anything changes"."""
    return any(OFFER.match(piece) for piece in PIECE_START.split(story))


def _is_told(piece: str, story: str) -> bool:
    return f" {' '.join(words(piece))} " in f" {' '.join(words(story))} "


def _without_opener(text: str, story: str) -> str:
    pleasantry = PLEASANTRY.match(text, endpos=LONGEST_WRAPPER)
    rest = text[pleasantry.end() :] if pleasantry else text
    introduction = INTRODUCTION.match(rest, endpos=LONGEST_WRAPPER)
    if introduction and _only_introduces(introduction, bool(pleasantry), story):
        rest = rest[introduction.end() :]
    elif not (pleasantry and _stands_alone(pleasantry[0], story)):
        # "Of course, the fox came back" is the story's.
        rest = text
    if rest != text and (rule := RULE.match(rest)):
        rest = rest[rule.end() :]
    heading = HEADING.match(rest, endpos=LONGEST_WRAPPER)
    opens_story = heading and words(story)[: len(words(heading[0]))] == words(heading[0])
    return rest[heading.end() :] if heading and not opens_story else rest


def _stands_alone(pleasantry: str, story: str) -> bool:
    said = re.sub(_EMOJI, "", pleasantry).strip()
    ends_sentence = said.endswith("!") or (said.endswith(".") and "\n" in pleasantry)
    return ends_sentence and not story.lstrip().lower().startswith(said[:-1].lower())


def _only_introduces(introduction: re.Match[str], after_pleasantry: bool, story: str) -> bool:
    """An opener may name the story's subject, so long as the retelling names it again."""
    said, rest = introduction["said"], introduction.string[introduction.end() :]
    if _is_told(said, story):
        return False
    if not NAMES_PRODUCT.search(said):
        set_apart = ":" in introduction[0] and (after_pleasantry or "\n" in introduction[0])
        presents = NAMES_MATERIAL.search(said) or (set_apart and HANDS_OVER.match(said))
        if said.lower().startswith(("this", "i")) or not presents:
            return False
    of_story = set(stems(said)).intersection(stems(story)) - TASK_STEMS
    return of_story <= set(stems(rest))


def _without_closing(text: str, story: str) -> str:
    """Takes sentences off the end for as long as each is an offer or a remark."""
    breaks = PIECE_START.finditer(text, max(0, len(text) - LONGEST_WRAPPER))
    cut = end = len(text)
    for start in reversed([found.end() for found in breaks]):
        piece, end = text[start:end].strip(), start
        # A list goes with the remark that introduces it, if there is one.
        if LIST_ITEM.match(piece) or not re.search(r"[^\W\d]", piece):
            continue
        lists_more = LIST_ITEM.match(text[start:cut].strip().rpartition("\n")[2])
        if _in_speech(text[:start]) or not _closes(piece, story):
            break
        if lists_more and ":" not in piece:
            break
        cut = start
    return text if cut == len(text) else TRAILING_RULE.sub("", text[:cut].rstrip()).rstrip()


def _in_speech(before: str) -> bool:
    paragraph = before.rpartition("\n")[2]
    return paragraph.count('"') % 2 == 1 or paragraph.count("“") > paragraph.count("”")


def _closes(piece: str, story: str) -> bool:
    piece = piece.lstrip("([*_ ")
    if not (OFFER.match(piece) or REMARK.match(piece)) or SPEECH_TAG.search(piece):
        return False
    if NAMES_PRODUCT.search(piece):
        return not _is_told(piece, story)
    own = set(stems(piece))
    return not _makes_an_offer(story) and not any(
        2 * len(own.intersection(stems(original))) > len(own)
        for original in PIECE_START.split(story)
    )
