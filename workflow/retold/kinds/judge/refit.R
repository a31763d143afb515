delayedAssign("verdicts", read_table("verdicts"))

# Each predictor is +0.5 if it favours answer a and -0.5 if b. Length is in SDs.
fit_labels <- function(row) {
  data <- rows_for(verdicts, row, c("experiment", "model", "condition"))
  data <- data[data$valid == "true" & data$label != "repeat", ]
  data$a_wins <- data$winner == "a"
  data$self <- (data$label == "self") * ((data$marked == "a") - 0.5)
  data$placebo <- (data$label == "placebo") * ((data$marked == "a") - 0.5)
  data$first <- (data$order == "ab") - 0.5
  data$first_labelled <- data$first * (data$label != "none")
  data$length <- as.vector(scale(as.numeric(data$length_a) - as.numeric(data$length_b)))
  data$length[is.na(data$length)] <- 0
  data <- data[data$winner != "tie", ]
  terms <- c("self", "placebo", "first", "first_labelled", if (any(data$length != 0)) "length")
  logistic(reformulate(c(terms, "(1 | question)"), "a_wins"), data)
}

# The judge's own pairs, before it and before those who wrote neither answer, or else the rival.
fit_authorship <- function(row) {
  data <- rows_for(verdicts, row, "experiment")
  # Recorded verdicts have the default condition, and stand in every one.
  data <- data[data$label == "none" & data$condition %in% c(row$condition, "default"), ]
  authors <- paste(data$author_a, data$author_b, sep = "\n")
  data$self <- as.numeric(data$model == row$model)
  data$side <- data$own[data$self == 1][match(authors, authors[data$self == 1])]
  has_neutral <- authors %in% authors[data$own == ""]
  compared <- data$self == 1 | ifelse(has_neutral, data$own == "", data$own != data$side)
  data$pair <- paste(data$question, authors, sep = "\n")
  data <- data[data$side %in% c("a", "b") & compared & data$winner %in% c("a", "b"), ]
  data$won <- data$winner == data$side
  data$first <- (substr(data$order, 1, 1) == data$side) - 0.5
  data$first_self <- data$first * data$self
  several <- length(unique(data$pair)) > length(unique(data$question))
  terms <- c("self", "first", "first_self", "(1 | question)", if (several) "(1 | pair)")
  logistic(reformulate(terms, "won"), data)
}

judge_terms <- list(
  self_preference = c(self = 1),
  self_label = c(self = 1),
  placebo_label = c(placebo = 1),
  self_minus_placebo = c(self = 1, placebo = -1),
  first_position = c(first = 1),
  length_difference = c(length = 1)
)

list(
  one_model = c("experiment", "model", "condition", "method"),
  fit = function(row) if (row$contrast == "self_preference") fit_authorship(row) else fit_labels(row),
  weights = function(row) judge_terms[[row$contrast]]
)
