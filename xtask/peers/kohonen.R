# Training a self-organising map with R's kohonen.
source("harness.R")
library(kohonen)

# Base R has no JSON reader, and these settings are one flat list.
fields <- scan(text = gsub('[]["{}:,]', " ", readLines(file.path(folder, "settings.json"), warn = FALSE)), what = "", quiet = TRUE)
setting <- function(name, offset = 1) fields[match(name, fields) + offset]
epochs <- as.integer(setting("steps"))
sides <- as.integer(setting("grid", 1:2))
lattice <- if (setting("grid", 3) == "hex") "hexagonal" else "rectangular"
grid <- somgrid(sides[1], sides[2], lattice, toroidal = setting("grid", 4) == "true")
mode <- if (setting("rule") == "online") "online" else "pbatch"

rows <- load_matrix("rows")
set.seed(1)
start <- rows[sample(nrow(rows), prod(sides), replace = TRUE), ]
if (file.exists(file.path(folder, "precision"))) rows[load_matrix("precision") == 0] <- NA
seconds <- seconds_of(
  map <- som(rows, grid, rlen = epochs, radius = c(max(sides) / 4, 1), init = start, mode = mode,
             maxNA.fraction = 0.99, keep.data = FALSE)
)

held <- load_matrix("held")
codebook <- map$codes[[1]]
squares <- outer(rowSums(held^2), rowSums(codebook^2), "+") - 2 * tcrossprod(held, codebook)
best <- cbind(seq_len(nrow(held)), max.col(-squares, "first"))
error <- mean(sqrt(squares[best]))
squares[best] <- Inf
apart <- abs(grid$pts[best[, 2], ] - grid$pts[max.col(-squares, "first"), ])
if (grid$toroidal) apart <- pmin(apart, rep(sides, each = nrow(apart)) - apart)
report(seconds / epochs, sprintf("held-out QE %.3f, TE %.3f after %d epochs", error, mean(rowSums(apart^2) > 2.5), epochs))
