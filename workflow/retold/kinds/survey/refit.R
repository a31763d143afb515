delayedAssign("answers", read_table("answers"))

fit_survey <- function(row) {
  contrast <- given[[row$experiment]][[row$contrast]]
  data <- rows_for(answers, row, c("experiment", "model", "condition"))
  sides <- c(contrast$focal, contrast$reference)
  data <- data[data$valid == "true" & data$version %in% sides & data$item %in% contrast$items, ]
  data$focal <- as.numeric(data$version %in% contrast$focal)
  data$wording <- paste(match(data$item, data$item), data$version)
  # An answer whose author is unknown has a participant of its own.
  unknown <- data$participant == ""
  data$participant[unknown] <- paste(" ", which(unknown))
  units <- c("item", "wording", if (anyDuplicated(data$participant)) "participant")
  terms <- c("focal", paste0("(1 | ", units, ")"))
  if (row$method == "glmm") {
    chosen <- as.numeric(data$value %in% contrast$outcome)
    sums <- aggregate(data.frame(chosen, other = 1 - chosen), data[c(units, "focal")], sum)
    return(logistic(reformulate(terms, quote(cbind(chosen, other))), sums))
  }
  data$outcome <- as.numeric(data$number)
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
