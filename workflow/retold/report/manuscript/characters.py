"""Any text as LaTeX that pdfLaTeX compiles with no further package."""

import re
import unicodedata

from pylatexenc.latexencode import get_builtin_uni2latex_dict

COMMANDS: dict[int, str] = get_builtin_uni2latex_dict()
# LaTeX knows these, but its default font encoding lacks them.
IN_T1 = {it: COMMANDS[ord(it)] for it in "«»‹›„‚ÐðÞþĐđŊŋĄąĘęĮįŲų˛"} | {"Ǫ": r"\k O", "ǫ": r"\k o"}
# The library's commands for these fail in running text.
BROKEN = "ɛΐϒ♭♮♯⊏⊐⟿"
SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {'"': r"\texttt{\char34}", "`": r"\texttt{\char18}"}
    # After a line break, LaTeX would take these as its arguments.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    # retold's own signs, which then need no stand-in.
    | {"−": "$-$", "–": "--", "→": r"$\rightarrow$", "κ": r"$\kappa$", "α": r"$\alpha$"}
    | {"β": r"$\beta$", "“": "``", "”": "''", "†": r"\dag{}", "·": r"$\cdot$"}
    | {"ä": r"{\"a}", "ć": r"{\'c}", "č": r"{\v c}", "è": r"{\`e}", "é": r"{\'e}"}
    | {it: rf"{{\fontencoding{{T1}}\selectfont{command}}}" for it, command in IN_T1.items()}
)
# Between two signs that TeX would set as one, as it sets -- as a dash.
LIGATURE = re.compile(r"(?<=[-–])(?=[-–])|(?<=['”])(?=['”])|(?<=[!?])(?=“)")
DECLARE = (
    "% For pdfLaTeX, a stand-in for each character that it may lack. LuaLaTeX ignores these.\n"
    r"\providecommand\standin[2]{\ifcsname u8:\detokenize{#1}\endcsname\else"
    r"\expandafter\gdef\csname u8:\detokenize{#1}\endcsname{#2}\fi}"
)


def escaped(text: str) -> str:
    parts = LIGATURE.split(unicodedata.normalize("NFC", text))
    return "{}".join(part.translate(SPECIAL) for part in parts)


def with_stand_ins(source: str) -> str:
    """Puts a line before the source for each of its characters outside ASCII."""
    unusual = sorted(it for it in set(source) if not it.isascii())
    lines = [rf"\standin{{{it}}}{{{stand_in(it)}}}" for it in unusual]
    return "\n".join([DECLARE, *lines, source]) if lines else source


def stand_in(character: str) -> str:
    """Its LaTeX command, if the document has it. Else a sign's name, or a letter's code point."""
    kind, code = unicodedata.category(character)[0], f"U+{ord(character):04X}"
    name = unicodedata.name(character, "").lower() if kind in "SPN" else ""
    text = rf"{{[{name or code}]}}\allowbreak{{}}"
    command = COMMANDS.get(ord(character), "") if kind != "M" and character not in BROKEN else ""
    if not command:
        return text
    for needed in dict.fromkeys(re.findall(r"\\(?!ensuremath)[a-zA-Z]+", command)):
        command = rf"\ifdefined{needed}{{{command}}}\else{text}\fi"
    return command
