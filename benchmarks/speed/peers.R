# Called by peers.py with: package, work, file of doubles, n, R, cores. Prints seconds, low, high.
args <- commandArgs(TRUE)
n <- as.integer(args[4]); R <- as.integer(args[5]); cores <- as.integer(args[6])
values <- readBin(args[3], "double", 2 * n)
x <- values[1:n]; y <- x == 1; second <- values[-(1:n)]; called <- second == 1
suppressMessages(library(args[1], character.only = TRUE))
statistic <- switch(args[2],
  "np.mean" = function(x, i) mean(x[i]),
  "np.median" = function(x, i) median(x[i]),
  "F1" = function(x, i) { a <- y[i]; b <- called[i]; 2 * sum(a & b) / (sum(a) + sum(b)) },
  "AUC" = function(x, i) { a <- y[i]; m <- as.double(sum(a)); (sum(rank(second[i])[a]) - m * (m + 1) / 2) / m / (n - m) })
set.seed(1)
start <- Sys.time()
limits <- if (args[1] == "boot") {
  quantile(boot(x, statistic, R, parallel = "multicore", ncpus = cores)$t, c(0.025, 0.975))
} else {
  curve <- roc(y, second, direction = "<", quiet = TRUE)
  ci.auc(curve, method = "bootstrap", boot.n = R, boot.stratified = FALSE, progress = "none")[c(1, 3)]
}
cat(format(c(as.double(Sys.time() - start, units = "secs"), limits), digits = 15))
