# What the R scripts share. The second argument is the folder of inputs.
folder <- commandArgs(trailingOnly = TRUE)[2]

load_matrix <- function(name) {
  path <- file.path(folder, name)
  numbers <- readBin(path, "double", file.size(path) / 8)
  matrix(numbers[-1], ncol = numbers[1], byrow = TRUE)
}

report <- function(seconds, quality) {
  cat(sprintf('{"seconds": %.9f, "quality": "%s", "peak_mb": null}\n', seconds, quality))
}

seconds_of <- function(work) {
  start <- Sys.time()
  force(work)
  as.numeric(Sys.time() - start, units = "secs")
}
