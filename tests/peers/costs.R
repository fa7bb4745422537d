# For each job, writes what rpart prints, its cp table under the given folds, and its predictions.
library(rpart)
jobs <- read.delim(commandArgs(TRUE), quote = "", colClasses = "character")
for (i in seq_len(nrow(jobs))) {
  file <- jobs$file[i]
  d <- read.csv(file, na.strings = "", stringsAsFactors = TRUE)
  w <- d$w
  d$w <- NULL
  fit <- eval(parse(text = sprintf("rpart(y ~ ., d, weights = w, xval = rep_len(1:5, nrow(d)), %s)", jobs$options[i])))
  writeLines(capture.output(print(fit)), paste0(file, ".txt"))
  write.csv(fit$cptable, paste0(file, ".cp"))
  if (fit$method == "class") write.csv(data.frame(predict(fit, d), y = predict(fit, d, type = "class")), paste0(file, ".p"))
}
