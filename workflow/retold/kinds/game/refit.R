delayedAssign("game_values", read_table("game_values"))
one_model <- c("experiment", "contrast", "model", "condition")

fit_game <- function(row) {
  data <- rows_for(game_values, row, one_model)
  data <- data[data$value != "", ]
  data$chosen <- round(as.numeric(data$value) * as.numeric(data$moves))
  data$other <- as.numeric(data$moves) - data$chosen
  data$focal <- as.numeric(data$side == "focal")
  data$game <- seq_len(nrow(data))
  logistic(cbind(chosen, other) ~ focal + (1 | game), data)
}

list(one_model = one_model, fit = fit_game, weights = function(row) c(focal = 1))
