resolutions <- c(
  resolved_negative = "negative", resolved_positive = "positive", still_ambiguous = "ambiguous"
)

delayedAssign("proportions", read_table("proportions"))
delayedAssign("propositions", read_table("propositions"))
delayedAssign("codes", read_table("codes"))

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

# One row for each code that a tag of the contrast counts, given its `overlap`.
codes_with_tag <- function(tag, coded, contrast) {
  resolves <- tag %in% names(resolutions)
  wanted <- if (resolves) "ambiguous" else tag
  tags <- strsplit(coded$tags, "|", fixed = TRUE)
  has <- function(some) vapply(tags, function(own) any(some %in% own), TRUE)
  side <- if (tag %in% contrast$focal) "focal" else "reference"
  dropped <- has(contrast$focal) & has(contrast$reference) & !contrast$overlap %in% c(side, "both")
  data <- coded[has(wanted) & !dropped, ]
  data$kept <- data$present == "true"
  if (resolves) {
    data <- data[!data$kept | data$resolution != "", ]
    data$kept <- data$resolution == resolutions[[tag]]
  }
  data$outcome <- rep(if (resolves) tag else "present", nrow(data))
  data$focal <- rep(side == "focal", nrow(data))
  data
}

# With `overlap` unset, a side takes the shared propositions if its tags lie within the other's.
settled <- function(contrast, experiment) {
  if (contrast$overlap != "unset") {
    return(contrast)
  }
  tags <- strsplit(propositions$tags[propositions$experiment == experiment], "|", fixed = TRUE)
  has <- function(some) vapply(tags, function(own) any(some %in% own), TRUE)
  shared <- has(contrast$focal) & has(contrast$reference)
  nested <- function(side) all(shared[has(intersect(contrast[[side]], unlist(tags[shared])))])
  narrower <- Filter(nested, c("focal", "reference"))
  contrast$overlap <- if (length(narrower) == 1) narrower else "both"
  contrast
}

# The last step. For a proposition with several tags, `focal` is the share that are focal.
fit_glmm <- function(row) {
  contrast <- settled(given[[row$experiment]][[row$contrast]], row$experiment)
  coded <- rows_for(codes, row, c("experiment", "model", "condition", "coder"))
  coded <- merge(coded[coded$present != "", ], propositions, c("experiment", "story", "proposition"))
  tags <- unique(c(contrast$focal, contrast$reference))
  data <- do.call(rbind, lapply(tags, codes_with_tag, coded, contrast))
  data <- data[as.integer(data$step) == max(as.integer(data$step)), ]
  data <- aggregate(focal ~ kept + outcome + family + story + proposition + chain, data, mean)
  data$proposition <- paste(match(data$family, data$family), data$outcome, data$proposition)
  logistic(kept ~ focal + (1 | proposition) + (1 | chain), data)
}

list(
  one_model = c("experiment", "contrast", "model", "condition", "coder", "method"),
  fit = function(row) if (row$method == "paper") fit_paper(row) else fit_glmm(row),
  weights = function(row) if (row$method == "paper") c(contentfocal = 1) else c(focal = 1)
)
