# For each job, writes what rpart prints of the fit and of the unpruned fit, and where their rows went.
library(rpart)
jobs <- read.delim(commandArgs(TRUE), quote = "", colClasses = "character", encoding = "UTF-8")
for (i in seq_len(nrow(jobs))) {
  job <- jobs[i, ]
  d <- read.csv(job$file, na.strings = "", stringsAsFactors = TRUE, encoding = "UTF-8")
  w <- d$weight
  d$weight <- NULL
  for (at in as.integer(strsplit(job$ordered, " ")[[1]]))
    d[[at]] <- factor(d[[at]], c("lo", "mid", "hi", "top", "max"), ordered = TRUE)
  if (job$method == "class") d$y <- factor(d$y)
  for (cp in c(job$cp, "-1")) {
    call <- sprintf('rpart(y ~ ., d, method = "%s", xval = 0, cp = %s%s)', job$method, cp, job$options)
    fit <- eval(parse(text = call))
    stem <- paste0(job$file, if (cp == "-1") ".whole" else ".fit")
    writeLines(c(paste(">", call), capture.output(print(fit, digits = as.integer(job$digits)))), paste0(stem, ".txt"))
    write.csv(data.frame(node = row.names(fit$frame), var = match(fit$frame$var, names(d))), paste0(stem, ".nodes"))
    write.csv(data.frame(row = names(fit$where), node = row.names(fit$frame)[fit$where]), paste0(stem, ".rows"))
  }
}
