"""Works that a manuscript cites, in APA style and as BibTeX."""

from collections.abc import Iterable
from dataclasses import dataclass

SOFTWARE = "Computer software"
# Ends a list of authors that is too long to give.
OTHERS = "et al."


@dataclass(frozen=True)
class Reference:
    """In a sentence, f"{work}" gives "Holm, 1979", and `work.named` gives "Holm (1979)"."""

    key: str
    # Each is "Family, A. B.", or the name of a group.
    authors: tuple[str, ...]
    year: int | None
    title: str
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    # For what is in no journal: a book's publisher, or SOFTWARE.
    publisher: str = ""
    url: str = ""

    def _who(self, joint: str) -> str:
        names = [author.partition(",")[0] for author in self.authors]
        return f"{names[0]} et al." if len(names) > 2 else f" {joint} ".join(names)

    @property
    def in_proceedings(self) -> bool:
        return bool(self.journal) and not self.volume

    @property
    def date(self) -> str:
        return str(self.year or "n.d.")

    @property
    def named(self) -> str:
        return f"{self._who('and')} ({self.date})"

    def __str__(self) -> str:
        return f"{self._who('&')}, {self.date}"


def cited_in(text: str, works: Iterable[Reference]) -> list[Reference]:
    cited = {work.key: work for work in works if str(work) in text or work.named in text}
    return sorted(
        cited.values(), key=lambda work: (work.authors[0].lower().removeprefix("the "), work.date)
    )


HOLM = Reference(
    "holm1979",
    ("Holm, S.",),
    1979,
    "A simple sequentially rejective multiple test procedure",
    *("Scandinavian Journal of Statistics", "6", "2", "65–70"),
)
LME4 = Reference(
    "bates2015",
    ("Bates, D.", "Mächler, M.", "Bolker, B.", "Walker, S."),
    2015,
    "Fitting linear mixed-effects models using lme4",
    *("Journal of Statistical Software", "67", "1", "1–48", "10.18637/jss.v067.i01"),
)
LMERTEST = Reference(
    "kuznetsova2017",
    ("Kuznetsova, A.", "Brockhoff, P. B.", "Christensen, R. H. B."),
    2017,
    "lmerTest package: Tests in linear mixed effects models",
    *("Journal of Statistical Software", "82", "13", "1–26", "10.18637/jss.v082.i13"),
)
PYMER4 = Reference(
    "jolly2018",
    ("Jolly, E.",),
    2018,
    "Pymer4: Connecting R and Python for linear mixed modeling",
    *("Journal of Open Source Software", "3", "31", "862", "10.21105/joss.00862"),
)
STATSMODELS = Reference(
    "seabold2010",
    ("Seabold, S.", "Perktold, J."),
    2010,
    "Statsmodels: Econometric and statistical modeling with Python",
    "Proceedings of the 9th Python in Science Conference",
    pages="92–96",
    doi="10.25080/Majora-92bf1922-011",
)
EQUIVALENCE = Reference(
    "lakens2017",
    ("Lakens, D.",),
    2017,
    "Equivalence tests: A practical primer for t tests, correlations, and meta-analyses",
    "Social Psychological and Personality Science",
    *("8", "4", "355–362", "10.1177/1948550617697177"),
)
QUASI_F = Reference(
    "clark1973",
    ("Clark, H. H.",),
    1973,
    "The language-as-fixed-effect fallacy: A critique of language statistics in psychological "
    "research",
    "Journal of Verbal Learning and Verbal Behavior",
    *("12", "4", "335–359", "10.1016/S0022-5371(73)80014-3"),
)
BOUNDS = Reference(
    "imbens2004",
    ("Imbens, G. W.", "Manski, C. F."),
    2004,
    "Confidence intervals for partially identified parameters",
    *("Econometrica", "72", "6", "1845–1857", "10.1111/j.1468-0262.2004.00555.x"),
)
RETOLD = Reference(
    "retold",
    ("The retold contributors",),
    None,
    "retold: Preregistered behavioural experiments on language models",
    publisher=SOFTWARE,
)
COHEN = Reference(
    "cohen1988",
    ("Cohen, J.",),
    1988,
    "Statistical power analysis for the behavioral sciences",
    publisher="Erlbaum",
)
INTERVAL_OF_D = Reference(
    "donner2012",
    ("Donner, A.", "Zou, G. Y."),
    2012,
    "Closed-form confidence intervals for functions of the normal mean and standard deviation",
    "Statistical Methods in Medical Research",
    *("21", "4", "347–359", "10.1177/0962280210383082"),
)
GUIDE_LLM = Reference(
    "feuerriegel2026",
    ("Feuerriegel, S.", "Barrie, C.", "Crockett, M. J.", OTHERS),
    2026,
    "A reporting checklist for large language models in behavioural science",
    *("Nature Human Behaviour", "10", "7", "1182–1186", "10.1038/s41562-026-02492-7"),
)
SHARED = (
    *(HOLM, LME4, LMERTEST, PYMER4, STATSMODELS, EQUIVALENCE, QUASI_F, BOUNDS, RETOLD),
    *(COHEN, INTERVAL_OF_D, GUIDE_LLM),
)
