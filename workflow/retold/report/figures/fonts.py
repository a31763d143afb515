"""The fonts of the figures."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib import get_data_path
from matplotlib.font_manager import fontManager

LEAN = "DejaVu Sans Lean"
# Western European letters, and the signs that the figures use.
COMMON = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "−–—‘’“”…†→ακβ"
# Used where they are installed, for scripts that DejaVu Sans lacks.
FALLBACKS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
)


def font_families() -> list[str]:
    lean_fonts()
    installed = {font.name for font in fontManager.ttflist}
    return [LEAN, "DejaVu Sans", *(name for name in FALLBACKS if name in installed), "sans-serif"]


@cache
def lean_fonts() -> TemporaryDirectory[str]:
    """DejaVu Sans cut down, once. Cutting the whole font for each PDF took most of its time."""
    # Windows deletes no font that is still open.
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    options = subset.Options(hinting=False)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM", "kern"]
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        with subset.load_font(str(Path(get_data_path(), "fonts/ttf", name)), options) as font:
            cutter = subset.Subsetter(options)
            cutter.populate(text=COMMON)
            cutter.subset(font)
            for record in font["name"].names:
                record.string = str(record).replace("DejaVu Sans", LEAN).replace("uSans", "uLean")
            font.save(path := Path(folder.name, name))
        fontManager.addfont(path)
    return folder
