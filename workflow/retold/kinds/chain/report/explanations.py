"""A chain's methods and terms, in plain words."""

from retold.report.kind import Method

METHODS = {
    "propositions": Method(
        "permutation test over propositions",
        "Is this kind of content favoured in these stories, beyond the luck of a few memorable "
        "sentences? The propositions are the evidence, so few of them give a wide interval.",
        permutes=True,
    ),
    "corrected": Method(
        "test on codes corrected by people's sample",
        "What is the effect once the automatic coder's errors, measured on the random sample that"
        " people coded, are taken out?",
        permutes=True,
    ),
    "stories": Method(
        "t test over stories",
        "Would the effect hold in other stories like these? Each story is one piece of evidence. "
        "Only this test supports a claim beyond the stories that were used.",
    ),
    "adjusted": Method(
        "regression with covariates held equal",
        "Does the effect remain among propositions that are alike in their place in the story, "
        "their length and any other covariates?",
    ),
    "chains": Method(
        "paired t test over chains",
        "Are these particular propositions favoured, in this story? The chains are the evidence, "
        "so the answer need not hold for other content of the kind.",
    ),
    "paper": Method(
        "mixed model of Acerbi and Stubbersfield (2023)",
        "What does the analysis of Acerbi and Stubbersfield (2023) give? Every step of every "
        "chain counts as evidence.",
        "often finds a bias where there is none",
        "The mixed model of Acerbi and Stubbersfield finds effects too readily. The steps of a "
        "chain are near copies, and it counts each as new evidence, so in simulations with no "
        "true bias it reports one far more often than it should. That is a fault of the method, "
        "and does not make the published findings false. Nor does a wide interval from the "
        "permutation test refute them: with few propositions, that test has little power.",
    ),
    "glmm": Method(
        "mixed logistic model",
        "Does a mixed logistic model agree? Its estimates are log odds, not percentage points.",
    ),
}
TERMS = {
    "proposition": "One small statement in the story, such as “the ferry sank”.",
    "coder": "The person or program that decides which propositions a retelling kept.",
    "chain": "One passing-on of the story, in which each version is made from the one before.",
    "step": "One link in a chain. Step 1 is made from the original story.",
    "tag": "The category that the researcher gave a proposition, such as “negative”.",
    "episode": "Propositions that belong to one event, and count as one piece of evidence. One "
    "that is in no episode counts by itself.",
    "permutation test": "It shuffles the tags among the propositions, or between a story's "
    "versions, many times, to see how often chance alone gives so large a difference.",
    "decision": "One person's answer to whether one retelling holds one proposition.",
    "covariate": "Something else in which propositions differ, such as their length.",
    "κ": "Cohen's kappa, the agreement of two coders: 0 is what chance gives, and 1 is perfect.",
    "sensitivity": "Of what a person coded as present, the share that the automatic coder found.",
    "specificity": "Of what a person coded as absent, the share that the automatic coder did too.",
}
