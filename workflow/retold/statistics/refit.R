# Refits every mixed model that has a result in tables/effects.csv, and prints it.
# Run it from the results folder:  Rscript refit.R
# It needs lme4 and lmerTest. `Rscript refit.R FILE` also saves the estimates as CSV.
suppressPackageStartupMessages(library(lmerTest))
options(warn = 1, width = 120)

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

rows_for <- function(table, row, keys) {
  table[Reduce(`&`, lapply(keys, function(key) table[[key]] == row[[key]])), ]
}

logistic <- function(formula, data) {
  glmer(formula, data, family = binomial, control = glmerControl(optimizer = "bobyqa"))
}

# By experiment: the columns that identify one model, how to fit it, and a contrast's terms.
fitters <- list()
# FITTERS

effect_of <- function(fit, weights) {
  terms <- names(weights)
  estimate <- sum(weights * fixef(fit)[terms])
  se <- sqrt(sum(outer(weights, weights) * as.matrix(vcov(fit))[terms, terms]))
  df <- if (isGLMM(fit)) Inf else coef(summary(fit))[terms, "df"]
  data.frame(estimate, se, df, p = 2 * pt(-abs(estimate / se), df), singular = isSingular(fit))
}

effects <- read_table("effects")
effects <- effects[effects$engine != "scipy" & effects$status %in% c("ok", "singular"), ]
keys <- c("experiment", "contrast", "model", "condition", "coder", "method")
refitted <- NULL
previous <- NULL
for (index in seq_len(nrow(effects))) {
  row <- effects[index, keys]
  fitter <- fitters[[row$experiment]]
  title <- unname(unlist(row[fitter$one_model]))
  if (!identical(title, previous)) {
    cat("\n====", paste(title, collapse = " / "), "====\n")
    fit <- fitter$fit(effects[index, ])
    print(summary(fit), correlation = FALSE)
    previous <- title
  }
  refitted <- rbind(refitted, cbind(row, effect_of(fit, fitter$weights(row))))
}

if (is.null(refitted)) {
  cat("tables/effects.csv holds no fitted mixed model.\n")
} else {
  cat("\n==== All estimates ====\n")
  print(refitted, digits = 5, row.names = FALSE)
  for (file in commandArgs(trailingOnly = TRUE)) write.csv(refitted, file, row.names = FALSE)
}
