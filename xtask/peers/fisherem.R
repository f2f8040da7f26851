# The VIPERS sweep with R's FisherEM, which is on CRAN only.
source("harness.R")
library(FisherEM)

rows <- load_matrix("rows")
set.seed(1)
seconds <- seconds_of(fit <- fem(rows, K = 2:13, model = c("DBk", "DkBk"), maxit = 3000, nstart = 1))
report(seconds, sprintf("it chooses %s with K = %d", fit$model, fit$K))
