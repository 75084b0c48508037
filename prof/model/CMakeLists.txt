ra8_library(ra8_model ra8_support)
