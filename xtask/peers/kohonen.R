# Training a 100x100 self-organising map with R's kohonen.
library(kohonen)
arguments <- commandArgs(trailingOnly = TRUE)

load_matrix <- function(name) {
  path <- file.path(arguments[2], name)
  numbers <- readBin(path, "double", file.size(path) / 8)
  matrix(numbers[-1], ncol = numbers[1], byrow = TRUE)
}

rows <- load_matrix("rows")
mode <- if (arguments[1] == "kohonen-online") "online" else "pbatch"
epochs <- if (mode == "online") 3 else 50
grid <- somgrid(100, 100, "rectangular")
set.seed(1)
start <- rows[sample(nrow(rows), 10000, replace = TRUE), ]
seconds <- system.time(
  map <- som(rows, grid, rlen = epochs, radius = c(25, 1), init = start, mode = mode, keep.data = FALSE)
)[["elapsed"]] / epochs

codebook <- t(map$codes[[1]])
errors <- rowMeans(apply(load_matrix("held"), 1, function(row) {
  squares <- colSums((codebook - row)^2)
  best <- order(squares)[1:2]
  c(sqrt(squares[best[1]]), max(abs(grid$pts[best[1], ] - grid$pts[best[2], ])) > 1)
}))
cat(sprintf(
  '{"seconds": %f, "quality": "held-out QE %.3f, TE %.3f after %d epochs", "peak_mb": null}\n',
  seconds, errors[1], errors[2], epochs
))
