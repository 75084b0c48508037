ra8_library(ra8_support)
