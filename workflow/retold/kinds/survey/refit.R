delayedAssign("answers", read_table("answers"))

fit_survey <- function(row) {
  contrast <- given[[row$experiment]][[row$contrast]]
  key <- function(table, ...) do.call(paste, c(unname(table[c(...)]), sep = "\n"))
  data <- rows_for(answers, row, "experiment")
  cell <- key(data, "model", "condition")
  wording <- key(data, contrast$columns)
  value <- key(data, "turn", "measure")
  # An answer's cell, wording and turn each give a part of the number of its side.
  part <- function(parts, keys) as.numeric(unlist(parts)[match(keys, names(parts))])
  side <- 1 + part(contrast$cells, cell) + part(contrast$wordings, wording) +
    part(contrast$values, value)
  for (name in names(contrast$predictors)) {
    data[[name]] <- as.numeric(contrast$predictors[[name]])[side]
  }
  data$wording <- paste(cell, wording, value)
  data <- data[!is.na(side) & cell %in% contrast$places[[key(row, "model", "condition")]], ]
  # Each recorded table has its own people, and an answer with no known author has one of its own.
  unknown <- data$participant == ""
  data$participant <- paste(match(data$model, contrast$recorded), data$participant)
  data$participant[unknown] <- which(unknown)
  units <- c(
    "item",
    if (length(unique(data$wording)) > length(unique(data$item))) "wording",
    if (anyDuplicated(data$participant)) "participant"
  )
  data <- data[data$valid == "true" & data$value != "", ]
  fixed <- names(contrast$predictors)
  terms <- c(fixed, paste0("(1 | ", units, ")"))
  if (length(contrast$offset)) {
    data$base <- as.numeric(contrast$offset)
    fixed <- c(fixed, "base")
    terms <- c("0", terms, "offset(base)")
  }
  if (row$method == "glmm") {
    counts <- if (length(contrast$outcome)) data$value %in% contrast$outcome else data$correct == "true"
    sums <- aggregate(data.frame(chosen = 0 + counts, other = 1 - counts), data[c(units, fixed)], sum)
    return(logistic(reformulate(terms, quote(cbind(chosen, other))), sums))
  }
  data$outcome <- as.numeric(ifelse(data$score == "", data$number, data$score))
  if (row$scale == "proportion") {
    data$outcome <- ave(data$outcome, data$item, FUN = function(x) (rank(x) - 0.5) / length(x))
  }
  lmer(reformulate(terms, "outcome"), data)
}

list(
  one_model = c("experiment", "contrast", "model", "condition", "method"),
  fit = fit_survey,
  weights = function(row) c(focal = 1)
)
