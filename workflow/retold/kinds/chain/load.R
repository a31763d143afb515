# `codes` gains each proposition's text, its episode, and its tags joined by |.
# `codes_by_tag` has a row for each code and `tag`, so a proposition with two tags has two.
if ("codes" %in% names(tables)) tables <- local({
  key <- function(table) paste(table$experiment, table$story, table$proposition, sep = "\r")
  at <- match(key(tables$codes), key(tables$propositions))
  joined <- c("text", "tags", "episode")
  tables$codes[joined] <- lapply(tables$propositions[joined], function(column) column[at])

  tags <- strsplit(replace(tables$codes$tags, is.na(tables$codes$tags), ""), "|", fixed = TRUE)
  by_tag <- list2DF(lapply(tables$codes, rep, lengths(tags)))
  by_tag$tag <- factor(as.character(unlist(tags)))
  c(tables, list(codes_by_tag = by_tag))
})
