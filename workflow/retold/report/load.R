# Gives the list `tables`: every table of this study, with the right types. It needs no package.
#
#   source("results/load.R")
#   mean(tables$codes$present, na.rm = TRUE)
#
# dictionary.csv says what each column means.

tables <- local({
  types <- list(
    TYPES
  )

  # source() keeps this file's path in its frame, as `ofile`.
  sourced <- Filter(is.character, lapply(rev(sys.frames()), function(frame) frame$ofile))
  places <- file.path(c(dirname(as.character(sourced)), ".", "results"), "tables")
  folder <- Find(function(place) file.exists(file.path(place, "effects.csv")), places)
  if (is.null(folder)) stop("The folder tables/ must be beside load.R.", call. = FALSE)
  # A study has only the tables of its own kinds of experiment.
  types <- types[file.exists(file.path(folder, paste0(names(types), ".csv")))]

  # In the CSV files, an apostrophe guards text that a spreadsheet would run as a formula.
  text <- function(values) sub("^'([-=+@\t\r\n])", "\\1", values)
  convert <- list(
    str = text,
    category = function(values) factor(text(values)),
    Int64 = function(values) {
      numbers <- as.numeric(values)
      if (any(abs(numbers) > .Machine$integer.max, na.rm = TRUE)) numbers else as.integer(numbers)
    },
    float64 = as.numeric,
    boolean = function(values) values == "true"
  )

  read <- function(name, columns) {
    # Only an empty cell is missing: a model may well reply "NA".
    table <- utils::read.csv(
      file.path(folder, paste0(name, ".csv")),
      colClasses = "character", na.strings = "", encoding = "UTF-8", check.names = FALSE
    )
    for (column in intersect(names(columns), names(table))) {
      table[[column]] <- convert[[columns[[column]]]](table[[column]])
    }
    table
  }
  Map(read, names(types), types)
})
