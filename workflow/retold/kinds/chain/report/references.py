"""The works that a chain's methods text may cite."""

from retold.report.references import Reference

ACERBI = Reference(
    "acerbi2023",
    ("Acerbi, A.", "Stubbersfield, J. M."),
    2023,
    "Large language models show human-like content biases in transmission chain experiments",
    "Proceedings of the National Academy of Sciences",
    *("120", "44", "e2313790120", "10.1073/pnas.2313790120"),
)
KAPPA = Reference(
    "cohen1960",
    ("Cohen, J.",),
    1960,
    "A coefficient of agreement for nominal scales",
    "Educational and Psychological Measurement",
    *("20", "1", "37–46", "10.1177/001316446002000104"),
)
STUDENTISED = Reference(
    "chung2013",
    ("Chung, E.", "Romano, J. P."),
    2013,
    "Exact and asymptotically robust permutation tests",
    *("The Annals of Statistics", "41", "2", "484–507", "10.1214/13-AOS1090"),
)
SAMPLED_CODES = Reference(
    "gligoric2025",
    ("Gligorić, K.", "Zrnic, T.", "Lee, C.", "Candès, E. J.", "Jurafsky, D."),
    2025,
    "Can unconfident LLM annotations be used for confident conclusions?",
    "Proceedings of the 2025 Conference of the Nations of the Americas Chapter of the Association "
    "for Computational Linguistics: Human Language Technologies",
    pages="3514–3533",
    doi="10.18653/v1/2025.naacl-long.179",
)
WORKS = (ACERBI, KAPPA, STUDENTISED, SAMPLED_CODES)
