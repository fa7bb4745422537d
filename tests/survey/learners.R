# Adapters for R's learners: Rscript learners.R NAME answers a hunt that is run with --serve.
printed <- function(fit) encodeString(paste0(capture.output(print(fit)), "\n", collapse = ""), quote = '"')
cut <- function(name, at, low, high) sprintf('{"%s": {"<= %.17g": %s, "> %.17g": %s}}', name, at, low, at, high)
label <- function(text) sprintf('"%s"', text)

by_tree <- function(split) function(d) {
  fit <- tree::tree(y ~ ., d, split = split, mincut = 1, minsize = 2, mindev = 0)
  nested <- function(at) with(fit$frame[as.character(at), ], {
    if (var == "<leaf>") label(yval)
    else cut(var, as.numeric(sub("<", "", splits[1])), nested(2 * at), nested(2 * at + 1))
  })
  nested(1)
}

adapters <- list(
  rpart = function(d) printed(rpart::rpart(y ~ ., d, xval = 0)),
  tree = by_tree("deviance"),
  tree_gini = by_tree("gini"),
  randomForest = function(d) {
    fit <- randomForest::randomForest(y ~ ., d, ntree = 1, mtry = ncol(d) - 1, replace = FALSE, sampsize = nrow(d))
    t <- matrix(randomForest::getTree(fit), ncol = 6)
    nested <- function(n)
      if (t[n, 5] < 0) label(levels(d$y)[t[n, 6]]) else cut(names(d)[t[n, 3]], t[n, 4], nested(t[n, 1]), nested(t[n, 2]))
    nested(1)
  },
  ranger = function(d) {
    fit <- ranger::ranger(y ~ ., d, num.trees = 1, mtry = ncol(d) - 1, replace = FALSE, sample.fraction = 1, num.threads = 1)
    t <- ranger::treeInfo(fit)
    nested <- function(n) with(t[n + 1, ], {
      if (terminal) label(prediction) else cut(splitvarName, splitval, nested(leftChild), nested(rightChild))
    })
    nested(0)
  }
)

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  csv <- gsub("\\\\n", "\n", sub('^\\{"csv": "([^"]*)".*', "\\1", line))
  d <- read.csv(text = csv, na.strings = "", stringsAsFactors = TRUE)
  set.seed(0)
  cat(if (nlevels(d$y) < 2) "null" else adapters[[commandArgs(TRUE)]](d), "\n")
  flush(stdout())
}
