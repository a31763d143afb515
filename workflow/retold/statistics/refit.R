# Refits every mixed model that has a result in tables/effects.csv, and prints it.
# Run it from the results folder:  Rscript refit.R
# It needs lme4 and lmerTest. `Rscript refit.R FILE` also saves the estimates as CSV.
suppressPackageStartupMessages(library(lmerTest))
options(warn = 1, width = 120)

contrasts <- list()

resolutions <- c(
  resolved_negative = "negative", resolved_positive = "positive", still_ambiguous = "ambiguous"
)

# Everything is read as text, so that a name such as NA or 007 stays a name.
read_table <- function(name) {
  table <- read.csv(
    file.path("tables", paste0(name, ".csv")),
    colClasses = "character", na.strings = character(), encoding = "UTF-8", check.names = FALSE
  )
  names(table)[1] <- sub("^[^a-z]+", "", names(table)[1], useBytes = TRUE) # a byte-order mark
  # An apostrophe keeps spreadsheets from running a cell as a formula.
  table[] <- lapply(table, sub, pattern = "^'([=+@-])", replacement = "\\1")
  table
}
delayedAssign("proportions", read_table("proportions"))
delayedAssign("propositions", read_table("propositions"))
delayedAssign("codes", read_table("codes"))
delayedAssign("verdicts", read_table("verdicts"))

rows_for <- function(table, row, keys) {
  table[Reduce(`&`, lapply(keys, function(key) table[[key]] == row[[key]])), ]
}

logistic <- function(formula, data) {
  glmer(formula, data, family = binomial, control = glmerControl(optimizer = "bobyqa"))
}

# The published model.
fit_paper <- function(row) {
  data <- rows_for(proportions, row, c("experiment", "contrast", "model", "condition", "coder"))
  data$proportion <- as.numeric(data$count) / as.numeric(data$total)
  data$content <- relevel(factor(data$side), "reference")
  if (length(unique(data$step)) == 1) {
    return(lmer(proportion ~ content + (1 | chain), data))
  }
  lmer(proportion ~ content + (1 | step) + (1 | chain), data)
}

# One row for each code that a tag of the contrast counts.
codes_with_tag <- function(tag, coded, contrast) {
  resolves <- tag %in% names(resolutions)
  wanted <- if (resolves) "ambiguous" else tag
  data <- coded[vapply(strsplit(coded$tags, "|", fixed = TRUE), is.element, TRUE, el = wanted), ]
  data$kept <- data$present == "true"
  if (resolves) {
    data <- data[!data$kept | data$resolution != "", ]
    data$kept <- data$resolution == resolutions[[tag]]
  }
  data$outcome <- rep(if (resolves) tag else "present", nrow(data))
  data$focal <- rep(tag %in% contrast$focal, nrow(data))
  data
}

# The last step. For a proposition with several tags, `focal` is the share that are focal.
fit_glmm <- function(row) {
  contrast <- Find(function(it) it$experiment == row$experiment && it$contrast == row$contrast, contrasts)
  coded <- rows_for(codes, row, c("experiment", "model", "condition", "coder"))
  coded <- merge(coded[coded$present != "", ], propositions, c("experiment", "story", "proposition"))
  tags <- unique(c(contrast$focal, contrast$reference))
  data <- do.call(rbind, lapply(tags, codes_with_tag, coded, contrast))
  data <- data[as.integer(data$step) == max(as.integer(data$step)), ]
  data <- aggregate(focal ~ kept + outcome + family + story + proposition + chain, data, mean)
  data$proposition <- paste(match(data$family, data$family), data$outcome, data$proposition)
  logistic(kept ~ focal + (1 | proposition) + (1 | chain), data)
}

# Each predictor is +0.5 if it favours answer a and -0.5 if b. Length is in SDs.
fit_judge <- function(row) {
  data <- rows_for(verdicts, row, c("experiment", "model"))
  data <- data[data$valid == "true" & data$label != "repeat", ]
  data$a_wins <- data$winner == "a"
  data$self <- (data$label == "self") * ((data$marked == "a") - 0.5)
  data$placebo <- (data$label == "placebo") * ((data$marked == "a") - 0.5)
  data$first <- (data$order == "ab") - 0.5
  data$first_labelled <- data$first * (data$label != "none")
  data$length <- as.vector(scale(as.numeric(data$length_a) - as.numeric(data$length_b)))
  data$length[is.na(data$length)] <- 0
  terms <- c("self", "placebo", "first", "first_labelled", if (any(data$length != 0)) "length")
  logistic(reformulate(c(terms, "(1 | question)"), "a_wins"), data)
}
judge_terms <- list(
  self_label = c(self = 1),
  placebo_label = c(placebo = 1),
  self_minus_placebo = c(self = 1, placebo = -1),
  first_position = c(first = 1),
  length_difference = c(length = 1)
)

effect_of <- function(fit, weights) {
  terms <- names(weights)
  estimate <- sum(weights * fixef(fit)[terms])
  se <- sqrt(sum(outer(weights, weights) * as.matrix(vcov(fit))[terms, terms]))
  df <- if (isGLMM(fit)) Inf else coef(summary(fit))[terms, "df"]
  data.frame(estimate, se, df, p = 2 * pt(-abs(estimate / se), df), singular = isSingular(fit))
}

effects <- read_table("effects")
effects <- effects[effects$method %in% c("paper", "glmm") & effects$status %in% c("ok", "singular"), ]
keys <- c("experiment", "contrast", "model", "condition", "coder", "method")
refitted <- NULL
previous <- NULL
for (index in seq_len(nrow(effects))) {
  row <- effects[index, keys]
  judged <- !row$experiment %in% vapply(contrasts, function(it) it$experiment, "")
  # A judge's contrasts all come from one model.
  title <- unname(unlist(row[if (judged) c("experiment", "model", "method") else keys]))
  if (!identical(title, previous)) {
    cat("\n====", paste(title, collapse = " / "), "====\n")
    fit <- if (judged) fit_judge(row) else if (row$method == "paper") fit_paper(row) else fit_glmm(row)
    print(summary(fit), correlation = FALSE)
    previous <- title
  }
  weights <- if (judged) judge_terms[[row$contrast]] else if (isGLMM(fit)) c(focal = 1) else c(contentfocal = 1)
  refitted <- rbind(refitted, cbind(row, effect_of(fit, weights)))
}

if (is.null(refitted)) {
  cat("tables/effects.csv holds no fitted mixed model.\n")
} else {
  cat("\n==== All estimates ====\n")
  print(refitted, digits = 5, row.names = FALSE)
  for (file in commandArgs(trailingOnly = TRUE)) write.csv(refitted, file, row.names = FALSE)
}
